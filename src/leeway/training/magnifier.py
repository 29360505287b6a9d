"""A bonus that lets a critic see faint rewards.

Far from its goal, a reward such as exp(-distance ** 2) still points the way, but by billionths of its range.
"""

from typing import NamedTuple

import numpy as np

from leeway.core.transition import Outcome
from leeway.training.episodes import Episodes

_POWER, _SAMPLES = 0.2, 4_000
_FAINT_SHARE, _FAINT_SPREAD = 1e-5, 100.0
_ENOUGH_EARNED, _LAST_STEP = 0.3, 2_000_000


class Magnifier(NamedTuple):
    """Its arrays change in place."""

    reward_range: np.ndarray
    first_rewards: np.ndarray
    seen: np.ndarray
    is_faint: np.ndarray
    earned: np.ndarray  # The best mean reward of recent episodes so far, as a share of the range.

    @classmethod
    def empty(cls, on: bool) -> Magnifier:
        """One that is off has seen all its samples already, and found them not faint."""
        seen = np.array(0 if on else _SAMPLES)
        return cls(np.array([np.inf, -np.inf]), np.zeros(_SAMPLES), seen, np.zeros((), bool), np.zeros(()))

    def bonus(self, outcome: Outcome) -> np.ndarray:
        """What raises each reward, within the range seen, to a root of its share of that range."""
        if self.seen < _SAMPLES or self.is_faint:
            self._take_in(outcome.reward[outcome.valid])
            if self.seen:
                shares = self._shares(outcome.reward)
                return np.ptp(self.reward_range) * (shares**_POWER - shares)
        return np.zeros_like(outcome.reward)

    def weight(self, recent: Episodes, steps: int) -> float:
        """It falls to 0 as the policy starts to earn, or else with time, so what is learned last is the true reward."""
        if not self.is_faint:
            return 0.0
        if recent.lengths.sum():
            self.earned[...] = max(self.earned, self._shares(recent.returns.sum() / recent.lengths.sum()))
        return max(1 - max(float(self.earned) / _ENOUGH_EARNED, steps / _LAST_STEP), 0)

    def _take_in(self, rewards: np.ndarray) -> None:
        low, high = self.reward_range
        self.reward_range[:] = rewards.min(initial=low), rewards.max(initial=high)
        fresh = rewards[: _SAMPLES - self.seen]
        self.first_rewards[self.seen : self.seen + len(fresh)] = fresh
        self.seen[...] += len(fresh)
        if len(fresh) and self.seen == _SAMPLES:
            # The spread tells a slope from the small running cost of a task with a large, rare prize.
            lower, upper = self._shares(np.quantile(self.first_rewards, [0.25, 0.9]))
            self.is_faint[...] = lower < _FAINT_SHARE and upper > _FAINT_SPREAD * lower > 0

    def _shares(self, rewards: np.ndarray) -> np.ndarray:
        return np.clip((rewards - self.reward_range[0]) / (np.ptp(self.reward_range) or 1.0), 0, 1)
