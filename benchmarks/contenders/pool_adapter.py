"""An EnvPool as Stable-Baselines3 takes it."""

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv


def _flat(observation):
    parts = observation.values() if isinstance(observation, dict) else [observation]
    return np.column_stack(list(parts)).astype(np.float32)


class PoolAdapter(DummyVecEnv):
    def __init__(self, pool, count):
        self._pool = pool
        observations = Box(-np.inf, np.inf, self.reset().shape[1:])
        VecEnv.__init__(self, count, observations, Box(-1, 1, pool.action_space.shape))

    def reset(self):
        return _flat(self._pool.reset()[0])

    def step_wait(self):
        observation, reward, terminated, truncated, _ = self._pool.step(self.actions.astype(float))
        rows, ended, infos = _flat(observation), terminated | truncated, [{} for _ in reward]
        for copy in np.flatnonzero(ended):
            infos[copy] = {"terminal_observation": rows[copy].copy(), "TimeLimit.truncated": not terminated[copy]}
        if ended.any():
            rows[ended] = _flat(self._pool.reset(np.flatnonzero(ended).astype(np.int32))[0])
        return rows, reward.astype(np.float32), ended, infos

    def get_attr(self, name, indices=None):
        return [None] * self.num_envs

    def env_is_wrapped(self, wrapper, indices=None):
        return [False] * self.num_envs
