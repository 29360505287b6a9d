"""The one interface that training and evaluation step."""

from typing import Protocol

import numpy as np

from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome


class Envs(Protocol):
    """Copies of one environment, stepped together. Observations are flat rows; nothing resets by itself."""

    count: int
    spaces: Spaces
    episode_steps: int | None  # The time limit, where one is declared.

    def seed(self, seeds: np.random.SeedSequence) -> None:
        """Fix the episodes that follow the next reset."""
        ...

    def reset(self, which: np.ndarray) -> np.ndarray:
        """Start a new episode in the copies where `which` is true, and return their observations."""
        ...

    def step(self, actions: np.ndarray) -> Outcome: ...

    def snapshot(self) -> dict[str, np.ndarray] | None:
        """All that `restore` needs to carry on exactly, or None if that cannot be had."""
        ...

    def restore(self, snapshot: dict[str, np.ndarray]) -> None: ...

    def close(self) -> None: ...
