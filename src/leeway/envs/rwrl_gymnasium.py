"""A built-in task as a plain Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from leeway.core.errors import InputError
from leeway.envs.rwrl import RwrlEnvs
from leeway.envs.rwrl_domains import DOMAINS

_ONLY_COPY = np.ones(1, bool)


class RwrlEnv(gymnasium.Env):
    """`info[NAME]` is 1.0 on a step that violates NAME, and `info[NAME + "_margin"]` says by how much.

    If the simulation diverges, the episode is truncated at its last real observation, with a reward of
    0 and `info["diverged"]` true.
    """

    def __init__(self, task: str, safety: float) -> None:
        self._envs = RwrlEnvs(DOMAINS[task], safety, costs=(), count=1)
        self.observation_space = self._envs.spaces.observations
        self.action_space = self._envs.spaces.actions

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            # The original's generator, so that a seed gives the original's starts. It takes 32 bits.
            self._envs.rng.seed(seed % 2**32)
        return self._envs.reset(_ONLY_COPY, options)[0], self._envs.info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if np.size(action) != self._envs.spaces.action_width:
            raise InputError(f"The action has shape {np.shape(action)}; give one from {self.action_space}.")
        outcome = self._envs.step(np.reshape(action, (1, -1)))
        info = {**self._envs.info(), "diverged": not outcome.valid[0]}
        return outcome.observation[0], float(outcome.reward[0]), False, bool(outcome.truncated[0]), info
