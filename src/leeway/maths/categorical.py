"""Value distributions on evenly spaced atoms (Bellemare et al. 2017)."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp

_WIDENING_RATE = 0.05
_NARROWING_RATE = 2e-4
_PADDING = 0.02


class Support(NamedTuple):
    """The range of returns that a critic can express."""

    low: jax.Array
    high: jax.Array

    def atoms(self, count: int) -> jax.Array:
        # The floor keeps atoms apart in float32 when every return is the same.
        padding = _PADDING * (self.high - self.low) + 1e-3 * jnp.abs(self.high) + 1e-12
        return jnp.linspace(self.low - padding, self.high + padding, count)

    def follow(self, rewards: jax.Array, discounts: jax.Array, updates: jax.Array) -> Support:
        """Move towards the range that a batch of n-step rewards and discounts calls for.

        Any return is a weighted mean of terms reward / (1 - discount), so their extremes bound it,
        whatever the scale, offset or penalty, and whether or not episodes terminate.
        """
        levels = rewards / (1 - discounts)

        def move(edge: jax.Array, goal: jax.Array, widening: jax.Array) -> jax.Array:
            rate = jnp.maximum(jnp.where(widening, _WIDENING_RATE, _NARROWING_RATE), updates == 0)
            return edge + rate * (goal - edge)

        low, high = levels.min(), levels.max()
        return Support(move(self.low, low, low < self.low), move(self.high, high, high > self.high))


def project(values: jax.Array, probabilities: jax.Array, atoms: jax.Array) -> jax.Array:
    """Share each value's probability between its two nearest atoms. Differentiable in `values`."""
    count = atoms.shape[0]
    position = jnp.clip((values - atoms[0]) / (atoms[-1] - atoms[0]), 0, 1) * (count - 1)
    return jax.lax.platform_dependent(
        position, probabilities, cpu=partial(_scatter, count), default=partial(_weigh, count)
    )


def _scatter(count: int, position: jax.Array, probabilities: jax.Array) -> jax.Array:
    below = jnp.clip(jnp.floor(position), 0, count - 2)
    upper_share = probabilities * (position - below)
    index = below.astype(jnp.int32)
    mass = jnp.zeros(count, probabilities.dtype)
    return mass.at[index].add(probabilities - upper_share).at[index + 1].add(upper_share)


def _weigh(count: int, position: jax.Array, probabilities: jax.Array) -> jax.Array:
    """The same, for a GPU, where a scatter adds in no fixed order."""
    return (jnp.maximum(1 - jnp.abs(position - jnp.arange(count)[:, None]), 0) * probabilities).sum(-1)
