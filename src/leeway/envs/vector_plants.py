"""A Gymnasium vector environment that the user built, in any of its autoreset modes."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import iterate

from leeway.core.errors import InputError
from leeway.core.problem import Problem
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.envs.batched import Unrestorable, stacked
from leeway.envs.reader import FLAG_SUFFIX, Reader


class Borrowed:
    """The factory for a vector environment that the user made and goes on owning."""

    def __init__(self, env: VectorEnv) -> None:
        if env.num_envs < 2:
            raise InputError("One copy cannot both explore and measure the policy. Give num_envs of 2 or more.")
        self.env = env

    def __call__(self) -> VectorEnv:
        return self.env


class VectorPlants(Unrestorable):
    episode_steps: int | None = None
    step_seconds: float | None = None

    def __init__(self, env: VectorEnv, problem: Problem) -> None:
        mode = env.metadata.get("autoreset_mode")
        if mode not in [*AutoresetMode, *(known.value for known in AutoresetMode)]:
            raise InputError(
                f"The vector environment's autoreset mode is {mode!r}. "
                'Set metadata["autoreset_mode"] to the gymnasium.vector.AutoresetMode that it follows.'
            )
        if problem.max_episode_steps is not None:
            raise InputError("A vector environment ends its own episodes. Wrap each copy in a TimeLimit.")
        self._env, self._mode, self._problem = env, AutoresetMode(mode), problem
        self.count, self.spaces = env.num_envs, Spaces(env.single_observation_space, env.single_action_space)
        self._readers = [Reader(problem, self.spaces) for _ in range(self.count)]
        self._seed: int | None = None
        self._resetting = np.zeros(self.count, bool)
        self._observations: list[Any] = []
        self._unchecked = set(problem.cost_names) - set(problem.cost_functions)

    def seed(self, seeds: np.ndarray) -> None:
        self._seed = int(seeds[0]) // 2  # One number is all that every vector environment takes.

    def reset(self, which: np.ndarray) -> np.ndarray:
        if self._seed is not None:
            self._keep(self._env.reset(seed=self._seed)[0])
            self._seed, self._resetting[:] = None, False
        elif self._mode == AutoresetMode.DISABLED:
            self._keep(self._env.reset(options={"reset_mask": which.copy()})[0])
        elif self._mode == AutoresetMode.NEXT_STEP:
            # The real reset comes with the next step, which is then not valid. These rows only stand in.
            self._resetting |= which
        return np.array([self._readers[index].start(self._observations[index]) for index in np.flatnonzero(which)])

    def step(self, actions: np.ndarray) -> Outcome:
        observations, rewards, terminated, truncated, infos = self._env.step(actions)
        self._keep(observations)
        self._warn_of_truncated_costs(infos)
        outcomes = []
        for index, reader in enumerate(self._readers):
            observation, info = self._observations[index], _unbatched(infos, index)
            if self._resetting[index]:
                no_costs = [0.0] * len(self._problem.limits)
                outcomes.append(Outcome(reader.start(observation), 0.0, no_costs, no_costs, False, False, False))
                continue
            if self._mode == AutoresetMode.SAME_STEP and (terminated[index] or truncated[index]):
                observation, info = info["final_obs"], info.get("final_info", {})
            ends = terminated[index], truncated[index]
            outcomes.append(reader.outcome(actions[index], observation, rewards[index], *ends, info))
        self._resetting[:] = False
        return stacked(outcomes)

    def info(self) -> Mapping[str, Any]:
        return self._readers[0].info

    def frame(self) -> np.ndarray:
        raise InputError("A video needs a single environment. Give one with --task.")

    def close(self) -> None:
        if not isinstance(self._problem.source.found, Borrowed):
            self._env.close()

    def _keep(self, observations: Any) -> None:
        self._observations = list(iterate(self._env.observation_space, observations))

    def _warn_of_truncated_costs(self, infos: Mapping[str, Any]) -> None:
        for name in [name for name in self._unchecked if name in infos and not name.endswith(FLAG_SUFFIX)]:
            if (dtype := np.asarray(infos[name]).dtype).kind in "iub":
                self._unchecked.remove(name)
                warnings.warn(
                    f"The vector environment batched the cost {name!r} as {dtype}. Gymnasium takes the type from "
                    "the first copy, so fractions from the others are lost. Report the cost as a float.",
                    stacklevel=2,
                )


def _unbatched(infos: Mapping[str, Any], index: int) -> dict[str, Any]:
    """One copy's info. Batching fills absent entries with zeros, and `_key` says which are real."""
    return {
        key: _unbatched(values, index) if isinstance(values, Mapping) else values[index]
        for key, values in infos.items()
        if not key.startswith("_") and (f"_{key}" not in infos or infos[f"_{key}"][index])
    }
