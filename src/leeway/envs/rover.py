"""The Mars rover of Tessler et al. 2018, on a map of our own: a short way between rocks, and a long way round."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from leeway.core.errors import InputError
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.envs.batched import random_state, restore_random_state

NAME, CONSTRAINT = "mars-rover", "crash"
MAP = (
    "S.#####.G",
    ".........",
    "..#####..",
    ".........",
    ".........",
)
MOVES = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # Up, right, down, left.
SLIP, STEP_REWARD = 0.05, -0.01

_SHAPE, _CELLS = (len(MAP), len(MAP[0])), np.array(list("".join(MAP)))
_PLACES = np.argwhere(np.ones(_SHAPE))
_DESTINATIONS = np.ravel_multi_index(tuple((_PLACES[:, None] + MOVES).T), _SHAPE, mode="clip").T
_ROCKS, _GOAL, _ONE_HOT = _CELLS == "#", _CELLS == "G", np.eye(len(_CELLS))
_COLOURS = {"S": (222, 184, 135), ".": (222, 184, 135), "#": (90, 60, 50), "G": (60, 160, 90)}


class RoverEnvs:
    """`Envs` for the rover. It sees its cell, counted row by row."""

    episode_steps: int | None = 200
    step_seconds: float | None = 0.25
    spaces = Spaces(Discrete(len(_CELLS)), Discrete(len(MOVES)))

    def __init__(self, costs: Sequence[str], count: int) -> None:
        self.count, self._costs = count, len(costs)
        self._state = np.zeros((2, count), int)  # Each copy's cell, and the steps that it has taken.
        self.rng = np.random.RandomState()

    def seed(self, seeds: np.ndarray) -> None:
        self.rng.seed(seeds)

    def reset(self, which: np.ndarray, start: Mapping[str, Any] | None = None) -> np.ndarray:
        if start:
            raise InputError(f"{NAME} always starts in the top left cell. Leave out the reset options.")
        self._state[:, which] = 0
        return _ONE_HOT[self._state[0, which]]

    def step(self, actions: np.ndarray) -> Outcome:
        cells, elapsed = self._state
        luck = self.rng.random_sample(self.count)
        cells[:] = _DESTINATIONS[cells, np.where(luck < SLIP, (luck / SLIP * len(MOVES)).astype(int), actions)]
        elapsed += 1
        crashed, arrived = _ROCKS[cells], _GOAL[cells]
        cost = np.repeat(crashed[:, None], self._costs, 1).astype(float)
        ends = crashed | arrived, elapsed == self.episode_steps, np.ones(self.count, bool)
        return Outcome(_ONE_HOT[cells], np.where(arrived, 0, STEP_REWARD), cost, 0 * cost, *ends)

    def info(self) -> dict[str, Any]:
        return {CONSTRAINT: float(_ROCKS[self._state[0, 0]])}

    def frame(self) -> np.ndarray:
        colours = np.array([_COLOURS[cell] for cell in _CELLS], np.uint8)
        colours[self._state[0, 0]] = 40, 90, 200
        return colours.reshape(*_SHAPE, 3).repeat(54, 0).repeat(54, 1)

    def snapshot(self) -> dict[str, np.ndarray]:
        return {"state": self._state.copy(), **random_state(self.rng)}

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        self._state[:] = snapshot["state"]
        restore_random_state(self.rng, snapshot)

    def close(self) -> None:
        pass
