"""A run on a made-up plant of any size, so that Leeway's own share of the work shows."""

import resource

import gymnasium
import numpy as np
from course import serve

import leeway


class Drift(gymnasium.Env):
    def __init__(self, width, costs):
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (width,))
        self.action_space, self._names = gymnasium.spaces.Box(-1, 1, (1,)), [f"cost{index}" for index in range(costs)]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._state = self.np_random.standard_normal(self.observation_space.shape, np.float32)
        return self._state, {}

    def step(self, action):
        self._state = 0.9 * self._state + 0.1 * action
        return self._state, -abs(float(self._state[0])), False, False, dict.fromkeys(self._names, float(action[0] > 0))


def run(seed, width=32, costs=2, **settings):
    """Seconds of training, and the peak memory when half of the steps were done."""
    peaks = []
    result = leeway.train(
        Drift,
        env_args={"width": width, "costs": costs},
        limits={f"cost{index}": "0.4/step" for index in range(costs)},
        max_episode_steps=200,
        seed=seed,
        select_from=0,
        callback=lambda _: peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9),
        **settings,
    ).result
    return {"value": result["seconds"], "steps": result["steps"], "halfway_gb": round(peaks[len(peaks) // 2], 2)}


if __name__ == "__main__":
    serve(run)
