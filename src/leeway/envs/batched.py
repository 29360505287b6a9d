"""The one interface that training and evaluation step."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from leeway.core.errors import InputError
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome


class Envs(Protocol):
    """Copies of one environment, stepped together. Observations are flat rows; nothing resets by itself."""

    count: int
    spaces: Spaces
    episode_steps: int | None  # The time limit, where one is declared.
    step_seconds: float | None  # The simulated time in a step, where that is declared.

    def seed(self, seeds: np.ndarray) -> None:
        """Fix the episodes that follow, with a number for each copy. A reset of every copy comes next."""
        ...

    def reset(self, which: np.ndarray) -> np.ndarray:
        """Start a new episode in the copies where `which` is true, and return their observations."""
        ...

    def step(self, actions: np.ndarray) -> Outcome: ...

    def info(self) -> Mapping[str, Any]:
        """What the first copy reported on its last step."""
        ...

    def frame(self) -> np.ndarray:
        """An RGB picture of the first copy."""
        ...

    def snapshot(self) -> dict[str, np.ndarray]:
        """All that `restore` needs to carry on exactly, or nothing if that cannot be had."""
        ...

    def restore(self, snapshot: dict[str, np.ndarray]) -> None: ...

    def close(self) -> None: ...


class Unrestorable:
    """Gymnasium and dm_env have no way to save an environment's state."""

    def snapshot(self) -> dict[str, np.ndarray]:
        return {}

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        raise InputError("The checkpoint is from a built-in task. Resume it on that task.")


def stacked(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(*map(np.array, zip(*outcomes, strict=True)))


def random_state(rng: np.random.RandomState) -> dict[str, np.ndarray]:
    _, keys, *position = rng.get_state()
    return {"rng_keys": np.asarray(keys), "rng_position": np.array(position, float)}


def restore_random_state(rng: np.random.RandomState, snapshot: Mapping[str, np.ndarray]) -> None:
    position, has_gaussian, gaussian = snapshot["rng_position"]
    rng.set_state(("MT19937", snapshot["rng_keys"], int(position), int(has_gaussian), gaussian))
