"""Small environments with known answers."""

import os
import signal
import time
from collections import OrderedDict
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Tuple

if TYPE_CHECKING:
    from numbers import Real


class OneStep(gymnasium.Env):
    """Reward a, cost a^2. Under a limit beta the best action is sqrt(beta), at lambda = 1 / (2 sqrt(beta))."""

    observation_space = Box(-1, 1, (1,), np.float32)
    action_space = Box(-1, 1, (1,), np.float32)

    def __init__(self, reward_scale=1.0, cost_scale=1.0, reward_shift=0.0):
        self.reward_scale, self.cost_scale, self.reward_shift = reward_scale, cost_scale, reward_shift

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        a = float(action[0])
        info = {"square": self.cost_scale * a * a, "size": abs(a), "crash": self.np_random.random() < a * a}
        return np.zeros(1, np.float32), self.reward_scale * a + self.reward_shift, True, False, info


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


class Tank(gymnasium.Env):
    """Readings near 1000 in a nested Dict, a lopsided action box, and episodes that end either way."""

    observation_space = Dict(
        OrderedDict(valve=Discrete(3, start=1), gauges=Tuple([Box(0, 2000, (2,), np.float64), Discrete(2)]))
    )
    action_space = Box(np.float32([0, -5]), np.float32([1, 2000]))
    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 10}

    # `Real` is never imported, so this annotation must not be evaluated.
    def __init__(self, drain: Real = 1.0, render_mode=None):
        self.drain, self.render_mode = drain, render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.level, self.time = self.np_random.uniform(995, 1005), 0
        return self._observe(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.level += action[0] - self.drain * self.np_random.random()
        self.time += 1
        info = {"level": self.level, "pump": float(action[0])}
        return self._observe(), action[1] / 2000, self.np_random.random() < 0.15, self.time == 6, info

    def render(self):
        return np.full((45, 61, 3), 40 * self.time, np.uint8) if self.render_mode else None

    def _observe(self):
        return {"gauges": (np.array([self.level, self.time], float), self.time % 2), "valve": 1 + self.time % 3}


class Troubled(OneStep):
    """From its step number `after` on, it is slow, raises, kills its process or gives a bad number."""

    def __init__(self, trouble=None, after=0, delay=0.0, log=None):
        super().__init__()
        self.trouble, self.after, self.delay, self.log, self.steps = trouble, after, delay, log, 0

    def step(self, action):
        observation, reward, *ends, info = super().step(action)
        self.steps += 1
        if self.delay:  # Even a sleep of 0 gives up the core, which on a busy machine looks like a slow step.
            time.sleep(self.delay)
        if self.log and self.steps == 1:
            with Path(self.log).open("a") as file:
                print(os.getpid(), file=file)
        trouble = self.trouble if self.steps > self.after else None
        if trouble == "raise":
            raise ZeroDivisionError("the pump seized")
        if trouble == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        info = {"absent": {"other": 1}, "cost": {"square": np.inf}, "wide": {"square": [1, 2]}}.get(trouble, info)
        observation += np.nan if trouble == "observation" else 0
        return observation, {"reward": np.nan, "huge": 1e39}.get(trouble, reward), *ends, info
