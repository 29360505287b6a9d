"""Turning a 0-or-1 cost into one that grows with the distance past the bound.

Far outside a bound the flag is 1 whatever the policy tries, so it shows no way back.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

_SAMPLES, _RECENT_SAMPLES = 2_000, 10_000
_FARTHEST, _FLAG_SHARE = 8.0, 0.5


class Grader(NamedTuple):
    """Each field has an entry for each cost."""

    seen: jax.Array  # Violations.
    typical: jax.Array  # The mean of the first margins past the bound. Then it is fixed, as replay needs.
    recent_grade: jax.Array  # Of violations. Grades are divided by it, so that a price per violation holds.

    @classmethod
    def empty(cls, costs: int) -> Grader:
        return cls(jnp.zeros(costs), jnp.zeros(costs), jnp.ones(costs))

    def add(self, margins: jax.Array) -> Grader:
        past = margins > 0
        seen = self.seen + past.sum(0)

        def moved(mean: jax.Array, samples: jax.Array, count: jax.Array) -> jax.Array:
            return mean + jnp.where(past, samples - mean, 0).sum(0) / jnp.maximum(count, 1)

        typical = jnp.where(self.seen < _SAMPLES, moved(self.typical, margins, seen), self.typical)
        grades = self._replace(typical=typical).grade(1.0 * past, margins)
        return Grader(seen, typical, moved(self.recent_grade, grades, jnp.minimum(seen, _RECENT_SAMPLES + past.sum(0))))

    def grade(self, costs: jax.Array, margins: jax.Array) -> jax.Array:
        """It is steepest just past the bound, where a policy that is nearly there needs the slope."""
        distance = jnp.clip(margins / self.typical, 0, _FARTHEST) ** 0.5
        return jnp.where(margins > 0, _FLAG_SHARE + (1 - _FLAG_SHARE) * distance, costs)
