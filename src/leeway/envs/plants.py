"""Copies of a user's Gymnasium environment, stepped one after another in this process."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from leeway.core.errors import InputError
from leeway.core.problem import Problem
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.envs.batched import Unrestorable, stacked
from leeway.envs.dm_env_adapter import DmEnvAdapter
from leeway.envs.reader import Reader


class Plants(Unrestorable):
    def __init__(self, envs: Sequence[Any], problem: Problem) -> None:
        if len({id(getattr(env, "unwrapped", env)) for env in envs}) < len(envs):
            raise InputError(f"{problem.task} gave the same environment twice. Have it make a new one each call.")
        self._envs = [DmEnvAdapter(env) if hasattr(env, "action_spec") else env for env in envs]
        first = self._envs[0]
        missing = [name for name in ("observation_space", "action_space", "reset", "step") if not hasattr(first, name)]
        if missing:
            raise InputError(
                f"{problem.task} gave a {type(first).__name__} with no {' or '.join(missing)}. "
                "It must make a Gymnasium or dm_env environment."
            )
        self.count, self.spaces = len(envs), Spaces(first.observation_space, first.action_space)
        declared = getattr(getattr(first, "spec", None), "max_episode_steps", None)
        self.episode_steps = problem.max_episode_steps or declared
        frames_a_second = getattr(first, "metadata", {}).get("render_fps")
        self.step_seconds = 1 / frames_a_second if frames_a_second else None
        self._readers = [Reader(problem, self.spaces) for _ in envs]
        self._seeds: dict[int, int] = {}

    def seed(self, seeds: np.ndarray) -> None:
        self._seeds = dict(enumerate(seeds.tolist()))

    def reset(self, which: np.ndarray) -> np.ndarray:
        return np.array([self._reset(index) for index in np.flatnonzero(which).tolist()])

    def step(self, actions: np.ndarray) -> Outcome:
        return stacked([self._step(*parts) for parts in zip(self._envs, self._readers, actions, strict=True)])

    def info(self) -> Mapping[str, Any]:
        return self._readers[0].info

    def frame(self) -> Any:
        with suppress(NotImplementedError):
            return self._envs[0].render()

    def close(self) -> None:
        for env in self._envs:
            getattr(env, "close", lambda: None)()

    def _reset(self, index: int) -> np.ndarray:
        result = self._envs[index].reset(seed=self._seeds.pop(index, None))
        if not (isinstance(result, tuple) and len(result) == 2):
            raise InputError("reset() must return (observation, info), as Gymnasium's does.")
        return self._readers[index].start(result[0])

    def _step(self, env: Any, reader: Reader, action: np.ndarray) -> Outcome:
        result = env.step(action)
        if len(result) == 6:  # Safety-Gymnasium puts the cost third.
            result = (*result[:2], *result[3:5], {**result[5], "cost": result[2]})
        if len(result) != 5:
            raise InputError(
                f"step() returned {len(result)} values. "
                "Return (observation, reward, terminated, truncated, info), as Gymnasium's does."
            )
        outcome = reader.outcome(action, *result)
        return outcome._replace(truncated=True) if reader.elapsed == self.episode_steps else outcome
