"""One copy of a user's environment, with what it returns checked and put in one form."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from leeway.core.errors import InputError, unknown
from leeway.core.problem import Problem
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome


class Plant:
    def __init__(self, make: Callable[[], Any], problem: Problem) -> None:
        self.env, self._problem = make(), problem
        self.next_seed: int | None = None
        missing = [
            name for name in ("observation_space", "action_space", "reset", "step") if not hasattr(self.env, name)
        ]
        if missing:
            raise InputError(
                f"{problem.task} gave a {type(self.env).__name__} with no {' or '.join(missing)}. "
                "It must make a Gymnasium environment."
            )
        self.spaces = Spaces(self.env.observation_space, self.env.action_space)
        declared = getattr(getattr(self.env, "spec", None), "max_episode_steps", None)
        self.episode_steps = min(filter(None, [declared, problem.max_episode_steps]), default=None)
        self._bounds = {bound.name: bound for bound in problem.bounds}
        self._elapsed = 0

    def reset(self) -> np.ndarray:
        result = self.env.reset(seed=self.next_seed)
        if not (isinstance(result, tuple) and len(result) == 2):
            raise InputError("reset() must return (observation, info), as Gymnasium's does.")
        self.next_seed, self._elapsed = None, 0
        return self._row(result[0])

    def step(self, action: np.ndarray) -> Outcome:
        result = self.env.step(action)
        self._elapsed += 1
        if len(result) == 6:  # Safety-Gymnasium puts the cost third.
            result = (*result[:2], *result[3:5], {**result[5], "cost": result[2]})
        if len(result) != 5:
            raise InputError(
                f"step() returned {len(result)} values. "
                "Return (observation, reward, terminated, truncated, info), as Gymnasium's does."
            )
        observation, reward, terminated, truncated, info = result
        costs = [self._cost(name, info) for name in self._problem.cost_names]
        truncated = bool(truncated) or self._elapsed == self.episode_steps
        return Outcome(self._row(observation), self._number("reward", reward), costs, bool(terminated), truncated, True)

    def _cost(self, name: str, info: Mapping[str, Any]) -> float:
        if name not in info:
            keys = [str(key) for key in info]
            remedy = f"At step {self._elapsed} of an episode, info has: {', '.join(keys) or 'no keys'}."
            raise unknown("cost", name, keys, f"{remedy} Report the cost in info on every step, zeros included.")
        signal = self._number(f"cost {name!r}", info[name])
        return self._bounds[name].cost(signal) if name in self._bounds else signal

    def _number(self, what: str, value: Any) -> float:
        try:
            number = float(np.asarray(value).item())
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number):
            raise InputError(
                f"The {what} was {value!r} at step {self._elapsed} of an episode. "
                "Have the environment give one finite number."
            )
        return number

    def _row(self, observation: Any) -> np.ndarray:
        row = self.spaces.flatten(observation)
        if not np.isfinite(row).all():
            raise InputError(
                f"The observation held NaN or infinity at step {self._elapsed} of an episode, at flat index "
                f"{np.isfinite(row).argmin()}. Have the environment give finite numbers."
            )
        return row
