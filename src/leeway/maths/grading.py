"""Turning a 0-or-1 cost into one that grows with the distance past the bound.

Far outside a bound the flag is 1 whatever the policy tries, so it shows no way back.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

_SAMPLES = 2_000
_STEEPEST = 8.0
_FLAG_SHARE = 0.5


class Grader(NamedTuple):
    """For each cost, the mean of its first margins past the bound. Then it is fixed, as replay needs."""

    seen: jax.Array
    typical: jax.Array

    @classmethod
    def empty(cls, costs: int) -> "Grader":
        return cls(jnp.zeros(costs), jnp.zeros(costs))

    def add(self, margins: jax.Array) -> "Grader":
        counted = (margins > 0) & (self.seen < _SAMPLES)
        seen = self.seen + counted.sum(0)
        return Grader(seen, self.typical + jnp.where(counted, margins - self.typical, 0).sum(0) / jnp.maximum(seen, 1))

    def grade(self, costs: jax.Array, margins: jax.Array) -> jax.Array:
        """A typical violation still costs 1."""
        distance = jnp.minimum(margins / self.typical, _STEEPEST)
        return jnp.where(margins > 0, _FLAG_SHARE + (1 - _FLAG_SHARE) * distance, costs)
