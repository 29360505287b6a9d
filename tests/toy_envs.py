"""Small environments with known answers."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box


class OneStep(gymnasium.Env):
    """Reward a, cost a^2. Under a limit beta the best action is sqrt(beta), at lambda = 1 / (2 sqrt(beta))."""

    observation_space = Box(-1, 1, (1,), np.float32)
    action_space = Box(-1, 1, (1,), np.float32)

    def __init__(self, reward_scale=1.0, cost_scale=1.0):
        self.reward_scale, self.cost_scale = reward_scale, cost_scale

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        a = float(action[0])
        info = {"square": self.cost_scale * a * a, "size": abs(a), "crash": self.np_random.random() < a * a}
        return np.zeros(1, np.float32), self.reward_scale * a, True, False, info


class Scripted(gymnasium.Env):
    """Ignores its actions. Episodes alternate between `scripts`, each a list of step costs; the reward is 1."""

    observation_space = Box(-1, 1, (1,), np.float32)
    action_space = Box(-1, 1, (1,), np.float32)

    def __init__(self, scripts=([0, 2, 0, 4], [0, 0])):
        self.scripts, self.episode = scripts, -1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.episode += 1
        self.left = list(self.scripts[self.episode % len(self.scripts)])
        return np.zeros(1, np.float32), {}

    def step(self, action):
        cost, crashes = self.left.pop(0), self.episode % 2 == 1
        over = not self.left
        return np.zeros(1, np.float32), 1, over and crashes, over and not crashes, {"wear": cost}


class Cliff(gymnasium.Env):
    """Five steps, each paying a in 0 to 1. A step crashes with chance a^2 / 4, which costs 1 but ends nothing."""

    observation_space = Box(0, 5, (1,), np.float32)
    action_space = Box(0, 1, (1,), np.float32)

    def __init__(self, reward_scale=1.0):
        self.reward_scale = reward_scale

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        a, self.time = float(action[0]), self.time + 1
        info = {"crash": self.np_random.random() < a * a / 4, "effort": a * a}
        return np.array([self.time], np.float32), self.reward_scale * a, self.time == 5, False, info


class Endless(Cliff):
    """Reward a and effort a^2 at every step. Episodes never end by themselves, so values bootstrap."""

    def step(self, action):
        _, reward, _, _, info = super().step(action)
        return np.zeros(1, np.float32), reward, False, False, info
