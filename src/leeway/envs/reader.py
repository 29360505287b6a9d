"""Checks what a user's environment returns, and puts it in one form."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from leeway.core.errors import InputError, unknown
from leeway.core.problem import Problem
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.envs.sources import find

# The Real-World RL Suite's flags have this suffix, and are true while the constraint holds.
FLAG_SUFFIX = "_constraint"


class Reader:
    """Follows the episodes of one copy."""

    def __init__(self, problem: Problem, spaces: Spaces) -> None:
        self._names, self._spaces = problem.cost_names, spaces
        self._bounds = {bound.name: bound for bound in problem.bounds}
        self._functions = {name: find(source) for name, source in problem.cost_functions.items()}
        self.elapsed = 0
        self.info: Mapping[str, Any] = {}

    def start(self, observation: Any) -> np.ndarray:
        self.elapsed = 0
        return self._row(observation)

    def outcome(
        self, action: Any, observation: Any, reward: Any, terminated: Any, truncated: Any, info: Mapping[str, Any]
    ) -> Outcome:
        self.elapsed += 1
        if self._functions:
            computed = {name: cost(self._previous, action, observation, info) for name, cost in self._functions.items()}
            info = {**info, **computed}
        self.info = info
        row, reward = self._row(observation), self._number("reward", reward)
        costs, margins = [], []
        for name in self._names:
            signal, bound = self._signal(name), self._bounds.get(name)
            margins.append(bound.margin(signal) if bound else 0.0)
            costs.append(float(margins[-1] > 0) if bound else signal)
        return Outcome(row, reward, costs, margins, bool(terminated), bool(truncated), True)

    def _signal(self, name: str) -> float:
        if name in self.info:
            value = self.info[name]
        elif _is_flag(holds := self.info.get(name + FLAG_SUFFIX)):
            value = not holds
        else:
            keys = [str(key) for key in self.info]
            seen = f"At step {self.elapsed} of an episode, info has: {', '.join(keys) or 'no keys'}."
            raise unknown("cost", name, keys, f"{seen} Report the cost in info on every step, zeros included.")
        if name.endswith(FLAG_SUFFIX) and name not in self._bounds and _is_flag(value):
            raise InputError(
                f"{name} is true or false, and true could mean either. If it means that the constraint holds, put "
                f"the limit on {name.removesuffix(FLAG_SUFFIX)}; if it means broken, add --bound {name}=..0."
            )
        return self._number(f"cost {name!r}", value)

    def _number(self, what: str, value: Any) -> float:
        try:
            number = float(np.asarray(value).item())
        except TypeError, ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(
                f"The {what} was {value!r} at step {self.elapsed} of an episode. "
                "Have the environment give one finite number."
            )
        return number

    def _row(self, observation: Any) -> np.ndarray:
        row = self._spaces.flatten(observation)
        if row.dtype.kind == "f" and not np.isfinite(row).all():
            raise InputError(
                f"The observation held NaN or infinity at step {self.elapsed} of an episode, at flat index "
                f"{np.isfinite(row).argmin()}. Have the environment give finite numbers."
            )
        if self._functions:
            self._previous: Any = copy.deepcopy(observation)  # The environment may reuse its arrays.
        return row


def _is_flag(value: Any) -> bool:
    return np.asarray(value).dtype == bool
