"""A rollout as its learners see it, and the arithmetic that they share."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.typing import ArrayLike

from leeway.core.network import Network
from leeway.core.spaces import Spaces
from leeway.maths.returns import v_trace

_FIRST_LOG_SPREAD = -0.5

type Diagnostics = dict[str, jax.Array]


class Experience(NamedTuple):
    """Fields lead with time and then copies. Observations are standardised."""

    observation: jax.Array
    draw: jax.Array
    log_probability: jax.Array  # Of the draw, under the policy that acted.
    signals: jax.Array  # Scaled, with a column for each of the learner's critics.
    next_observation: jax.Array
    terminated: jax.Array
    ended: jax.Array
    valid: jax.Array

    def advantages(
        self,
        values: jax.Array,
        next_values: jax.Array,
        discount: ArrayLike,
        trace: ArrayLike,
        ratios: ArrayLike = 1.0,
        clipping: ArrayLike = 1.0,
    ) -> jax.Array:
        """With a column for each of `values`. Adding those gives the critic's targets."""
        errors = self.signals + discount * ~self.terminated[..., None] * next_values - values
        onward = discount * (self.valid & ~self.ended)[..., None]
        return v_trace(jnp.where(self.valid[..., None], errors, 0), onward, trace, ratios, clipping)


class Learner(Protocol):
    """What `on_policy` needs.

    `excess` has each cost signal's excess over its limit, per step. `order` has a row for each minibatch.
    """

    def draw_weights(self, rng: np.random.Generator, spaces: Spaces, signals: int) -> Any: ...

    def init(self, weights: Any, example: Experience) -> Any: ...

    def update(
        self, state: Any, experience: Experience, excess: jax.Array, order: jax.Array
    ) -> tuple[Any, Diagnostics]: ...

    def acting(self, state: Any) -> tuple[Network, jax.Array | None]:
        """The policy's network, and its log spread if actions are continuous."""
        ...


def first_log_spread(spaces: Spaces, *leading: int) -> Any:
    return None if spaces.discrete else np.full((*leading, spaces.action_width), _FIRST_LOG_SPREAD, np.float32)


def mean_over(valid: jax.Array, values: jax.Array) -> jax.Array:
    """The mean over the steps that happened. Trailing axes of `values` stay."""
    weights = valid / jnp.maximum(valid.sum(), 1)
    return jnp.tensordot(weights, values, valid.ndim)


def standardised(valid: jax.Array, values: jax.Array) -> jax.Array:
    centred = values - mean_over(valid, values)
    return centred * jax.lax.rsqrt(mean_over(valid, centred**2) + 1e-12)


def descend_minibatches(
    loss: Callable[[Any, Any], tuple[jax.Array, Diagnostics]],
    optimiser: optax.GradientTransformation,
    start: tuple[Any, optax.OptState],
    samples: Any,
    order: jax.Array,
) -> tuple[tuple[Any, optax.OptState], Diagnostics]:
    """Take the weights and optimiser state in `start` through a step for each row of `order`."""
    rows = jax.tree.map(lambda field: field.reshape(-1, *field.shape[2:]), samples)

    def step(carry: tuple[Any, optax.OptState], chosen: jax.Array) -> tuple[tuple[Any, optax.OptState], Diagnostics]:
        weights, memory = carry
        gradient, diagnostics = jax.grad(loss, has_aux=True)(weights, jax.tree.map(lambda field: field[chosen], rows))
        change, memory = optimiser.update(gradient, memory)
        return (optax.apply_updates(weights, change), memory), diagnostics

    end, diagnostics = jax.lax.scan(step, start, order)
    return end, jax.tree.map(jnp.mean, diagnostics)
