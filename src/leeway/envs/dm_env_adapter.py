"""A dm_env environment behind Gymnasium's interface."""

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Tuple

from leeway.envs.reader import FLAG_SUFFIX


class DmEnvAdapter:
    """dm_env has no `info`, so the entries of its observation stand in.

    The Real-World RL Suite's `constraints` array becomes one flag for each of the task's constraints.
    """

    def __init__(self, env: Any) -> None:
        self._env = env
        self.observation_space, self.action_space = _space(env.observation_spec()), _space(env.action_spec())

    def reset(self, seed: int | None) -> tuple[Any, dict[str, Any]]:
        # dm_env has no seeding; this is where dm_control keeps its generator.
        generator = getattr(getattr(self._env, "task", None), "random", None)
        if seed is not None and isinstance(generator, np.random.RandomState):
            generator.seed(seed)
        return self._env.reset().observation, {}

    def step(self, action: np.ndarray) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        step = self._env.step(action)
        info = dict(step.observation) if isinstance(step.observation, Mapping) else {}
        if "constraints" in info:
            flags = np.ravel(info["constraints"]).astype(bool)
            named = getattr(getattr(self._env, "task", None), "constraints", None)
            names = named or [f"constraints_{index}" for index in range(len(flags))]
            for name, holds in zip(names, flags, strict=True):
                info[name.removesuffix(FLAG_SUFFIX) + FLAG_SUFFIX] = holds
        terminated = step.last() and step.discount == 0
        return step.observation, step.reward, terminated, step.last() and not terminated, info

    def render(self) -> Any:
        return self._env.physics.render() if hasattr(self._env, "physics") else None

    def close(self) -> None:
        self._env.close()


def _space(spec: Any) -> gymnasium.Space:
    if isinstance(spec, Mapping):
        return Dict(OrderedDict((key, _space(part)) for key, part in spec.items()))
    if isinstance(spec, tuple | list):
        return Tuple(map(_space, spec))
    if hasattr(spec, "num_values"):
        return Discrete(spec.num_values)
    dtype = spec.dtype if spec.dtype.kind == "f" else np.dtype(np.float32)
    ends = getattr(spec, "minimum", -np.inf), getattr(spec, "maximum", np.inf)
    low, high = (np.full(spec.shape, end, dtype) for end in ends)
    return Box(low, high, spec.shape, dtype.type)
