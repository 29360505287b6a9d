"""An actor that learns its own exploration noise, state by state (Haarnoja et al. 2018).

Its outputs are the drives, which tanh turns into actions, and then a raw spread for each.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

FIRST_LOG_TEMPERATURE = math.log(0.03)
_TEMPERATURE_RATE = 2e-3
_LOG_SPREADS = -5.0, 0.5
_FIRST_ENTROPY, _LEAST_ENTROPY, _WIDTH_FALL = 0.4, -3.5, 0.2
_ENTROPY_FALL, _FALL_UPDATES = 0.9, 20_000
_NOISE_ROWS, _NOISE_STRIDE = 4096, 257


def split(outputs: Any) -> tuple[Any, Any]:
    """The drives, and the standard deviations of their noise."""
    xp, (low, high) = outputs.__array_namespace__(), _LOG_SPREADS
    width = outputs.shape[-1] // 2
    share = (1 + xp.tanh((outputs[..., width:] + 1.2) / 2)) / 2
    return outputs[..., :width], xp.exp(low + (high - low) * share)


def entropy(sampled_drive: jax.Array, spread: jax.Array) -> jax.Array:
    """Of the action after tanh, for each dimension on average."""
    log_slope = 2 * (math.log(2) - sampled_drive - jax.nn.softplus(-2 * sampled_drive))
    return jnp.mean(jnp.log(spread) + math.log(2 * math.pi * math.e) / 2 + log_slope)


def tuned(log_temperature: jax.Array, measured_entropy: jax.Array, updates: jax.Array, width: int) -> jax.Array:
    """The first goal gives the noise the same length for any width of action.

    It then falls, since noise breaks a tight limit, and n-step returns charge the policy for that.
    """
    fallen = _ENTROPY_FALL * jnp.log1p(updates / _FALL_UPDATES)
    goal = jnp.maximum(_FIRST_ENTROPY - _WIDTH_FALL * math.log(width) - fallen, _LEAST_ENTROPY)
    return log_temperature + _TEMPERATURE_RATE * jnp.clip(goal - measured_entropy, -1, 1)


def unit_noise(updates: jax.Array, rows: int, width: int) -> jax.Array:
    """A window on a fixed table. Batches are random, so that is as good as fresh draws, which are slow on a CPU."""
    table = np.random.default_rng(0).standard_normal((_NOISE_ROWS + rows, width), np.float32)
    return jax.lax.dynamic_slice_in_dim(table, updates % _NOISE_ROWS * _NOISE_STRIDE % _NOISE_ROWS, rows)
