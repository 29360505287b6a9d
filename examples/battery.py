"""Trade power with a home battery for the most profit, within a limit on wear.

    python examples/battery.py

Wear grows with the square of the power, so the limit rules out chasing every price swing flat out.
"""

import gymnasium
import numpy as np
from gymnasium.spaces import Box

HOURS, CAPACITY, EFFICIENCY = 96, 10.0, 0.95  # Four days; kWh; each way.
LIMITS = {"wear": "2/episode"}


def usual_price(hour):
    """Euros a kWh: lowest at night and at noon, highest in the evening."""
    return 0.25 + 0.07 * np.cos(4 * np.pi * (hour - 7.5) / 24) + 0.05 * np.cos(2 * np.pi * (hour - 18) / 24)


class Battery(gymnasium.Env):
    """It sees its charge, the price and the clock. The action is in kW: up to 3 in, or 5 out."""

    observation_space = Box(-np.inf, np.inf, (4,))
    action_space = Box(-5, 3, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.hour, self.charge, self.surprise = 0, 0.0, 0.0
        return self._observe(), {}

    def step(self, action):
        power = min(max(float(action[0]), -self.charge), CAPACITY - self.charge)
        profit = -self.price * (power / EFFICIENCY if power > 0 else power * EFFICIENCY)
        wear = 0.01 * power**2
        self.charge += power
        self.hour += 1
        self.surprise = 0.7 * self.surprise + self.np_random.normal(0, 0.03)
        return self._observe(), profit, False, self.hour == HOURS, {"wear": wear}

    @property
    def price(self):
        return usual_price(self.hour) + self.surprise

    def _observe(self):
        angle = 2 * np.pi * self.hour / 24
        return np.array([self.charge, self.price, np.cos(angle), np.sin(angle)], np.float32)


def price_rule(observation):
    """The controller to beat: it buys below the average price and sells above, harder the further from it."""
    return np.clip([GAIN * (0.25 - observation[1])], -5, 3)


GAIN = 28  # The largest whole number at which the verdict on the rule is "met".


def compare(**settings):
    """Train a policy, then judge it and the price rule on the same episodes."""
    import leeway

    run = leeway.train(Battery, limits=LIMITS, steps=140_000, **settings)
    controllers = {"price rule": price_rule, "leeway": None}
    return {name: leeway.evaluate(run, controller=each, episodes=1_000) for name, each in controllers.items()}


if __name__ == "__main__":
    for name, result in compare().items():
        wear = result["constraints"]["wear"]
        print(f"{name}: a profit of {result['return']['mean']:.2f} euros; wear {wear['mean']:.3g} ({wear['verdict']})")
