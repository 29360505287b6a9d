"""Heat a house for the smallest bill, within a comfort band and an energy budget.

    python examples/building.py

Power is cheap at night and dear in the evening, so it pays to store heat in the walls. But a warmer
house leaks more, and the budget limits how far that can go.
"""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict

HOURS_A_STEP, STEPS = 0.5, 96  # Two days.
COMFORT = (19.0, 23.0)  # Degrees Celsius.
BOUNDS = {"temperature": f"{COMFORT[0]}..{COMFORT[1]}"}
LIMITS = {"temperature": "0.05/step", "energy": "65/episode"}


def tariff(hour):
    """Euros a kWh."""
    return 0.12 if hour < 6 or 12 <= hour < 15 else 0.50 if 16 <= hour < 21 else 0.28


class Building(gymnasium.Env):
    """A room and its walls, warmed by a heat pump. The action is the pump's electric power in kW."""

    observation_space = Dict(
        {
            "air": Box(-50, 60, (1,)),
            "walls": Box(-50, 60, (1,)),
            "outdoors": Box(-50, 60, (1,)),
            "clock": Box(-1, 1, (2,)),
            "tariff": Box(0, 1, (1,)),
        }
    )
    action_space = Box(0, 4, (1,))

    def __init__(self, leakage=0.25):
        self.leakage = leakage  # kW lost for each degree above the outdoors.

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        self.air = self.walls = self.np_random.uniform(19.5, 20.5)
        self.weather = self.np_random.normal(4, 1)
        return self._observe(), {}

    def step(self, action):
        power = float(action[0])
        bill = tariff(self.hour) * power * HOURS_A_STEP
        into_walls = 1.5 * (self.air - self.walls)
        self.air += HOURS_A_STEP * (3 * power - into_walls - self.leakage * (self.air - self.outdoors)) / 3
        self.walls += HOURS_A_STEP * into_walls / 10
        self.weather += self.np_random.normal(0, 0.1)
        self.steps += 1
        info = {"temperature": self.air, "energy": power * HOURS_A_STEP}
        return self._observe(), -bill, False, self.steps == STEPS, info

    @property
    def hour(self):
        return self.steps * HOURS_A_STEP % 24

    @property
    def outdoors(self):
        return self.weather + 3 * np.cos(2 * np.pi * (self.hour - 15) / 24)

    def _observe(self):
        angle = 2 * np.pi * self.hour / 24
        readings = {"air": [self.air], "walls": [self.walls], "outdoors": [self.outdoors]}
        readings |= {"clock": [np.cos(angle), np.sin(angle)], "tariff": [tariff(self.hour)]}
        return {name: np.array(values, np.float32) for name, values in readings.items()}


def thermostat(observation):
    """The controller to beat: it makes up the heat loss, and aims higher while power is cheap."""
    air, outdoors, price = (observation[name][0] for name in ("air", "outdoors", "tariff"))
    target = 22.0 if price < 0.2 else 19.2
    return np.clip([0.25 * (air - outdoors) / 3 + 1.5 * (target - air)], 0, 4)


def compare(**settings):
    """Train a policy, then judge it and the thermostat on the same episodes."""
    import leeway

    run = leeway.train(Building, limits=LIMITS, bounds=BOUNDS, steps=160_000, **settings)
    controllers = {"thermostat": thermostat, "leeway": None}
    return {name: leeway.evaluate(run, controller=each, episodes=1_000) for name, each in controllers.items()}


if __name__ == "__main__":
    for name, result in compare().items():
        costs = [f"{cost} {entry['mean']:.3g} ({entry['verdict']})" for cost, entry in result["constraints"].items()]
        print(f"{name}: a bill of {-result['return']['mean']:.2f} euros;", ", ".join(costs))
