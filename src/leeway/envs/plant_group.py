"""Copies of a user's environment, stepped one after another in this process."""

from collections.abc import Callable
from typing import Any

import numpy as np

from leeway.core.errors import InputError
from leeway.core.problem import Problem
from leeway.core.transition import Outcome
from leeway.envs.plant import Plant


class PlantGroup:
    """`Envs` for a user's environment."""

    def __init__(self, make: Callable[[], Any], problem: Problem, count: int) -> None:
        self._plants = [Plant(make, problem) for _ in range(count)]
        self.count = count
        self.spaces, self.episode_steps = self._plants[0].spaces, self._plants[0].episode_steps
        if len({id(getattr(plant.env, "unwrapped", plant.env)) for plant in self._plants}) < self.count:
            raise InputError(f"{problem.task} gave the same environment twice. Have it make a new one each call.")

    def seed(self, seeds: np.random.SeedSequence) -> None:
        for plant, seed in zip(self._plants, seeds.generate_state(self.count).tolist(), strict=True):
            plant.next_seed = seed

    def reset(self, which: np.ndarray) -> np.ndarray:
        return np.array([self._plants[index].reset() for index in np.flatnonzero(which)])

    def step(self, actions: np.ndarray) -> Outcome:
        outcomes = [plant.step(action) for plant, action in zip(self._plants, actions, strict=True)]
        return Outcome(*map(np.array, zip(*outcomes, strict=True)))

    def snapshot(self) -> None:
        """Gymnasium has no way to save an environment's state."""

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        raise InputError("The checkpoint is from a built-in task. Resume it on that task.")

    def close(self) -> None:
        for plant in self._plants:
            getattr(plant.env, "close", lambda: None)()
