"""Steps gathered on the host, to go to the learner together."""

from typing import Any, NamedTuple

import jax
import numpy as np


class Block(NamedTuple):
    steps: Any  # Each array leads with time.
    filled: np.ndarray

    @classmethod
    def empty(cls, like: Any, length: int) -> Block:
        return cls(jax.tree.map(lambda field: np.repeat(field[None], length, 0), like), np.zeros((), int))

    def add(self, step: Any) -> bool:
        """True if that filled the block, which the next step then starts to overwrite."""
        for rows, row in zip(jax.tree.leaves(self.steps), jax.tree.leaves(step), strict=True):
            rows[self.filled] = row
        self.filled[...] = (self.filled + 1) % len(rows)
        return not self.filled
