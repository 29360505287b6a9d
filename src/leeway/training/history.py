"""Past policies, spread evenly over a run of any length."""

from typing import NamedTuple

import jax
import numpy as np

from leeway.core.network import Actor

_FIRST_SPACING, _MOST = 250, 100


class History(NamedTuple):
    steps: np.ndarray
    actors: Actor  # Each array has a leading row for each entry.
    spacing: np.ndarray

    @classmethod
    def empty(cls, like: Actor) -> History:
        return cls(np.zeros(0, int), jax.tree.map(lambda array: array[None][:0], like), np.array(_FIRST_SPACING))

    def wants(self, steps: int) -> bool:
        return steps >= (len(self.steps) + 1) * int(self.spacing)

    def add(self, steps: int, actor: Actor) -> History:
        """When full, drop every other entry. The result never depends on the step budget."""
        entries = jax.tree.map(lambda old, new: np.concatenate([old, [new]]), self[:2], (steps, actor))
        if len(self.steps) + 1 < _MOST:
            return self._replace(steps=entries[0], actors=entries[1])
        kept = jax.tree.map(lambda array: array[1::2], entries)
        return History(kept[0], kept[1], np.asarray(2 * self.spacing))

    def actor(self, index: int) -> Actor:
        return jax.tree.map(lambda array: array[index], self.actors)
