"""The record of training episodes that steers the multipliers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leeway.agents.off_policy import Feedback
from leeway.core.limits import Limit
from leeway.training.episodes import Episodes


class Ledger(NamedTuple):
    quiet: Episodes  # The latest without exploration noise: the policy as it would ship.
    noisy: Episodes
    return_range: np.ndarray  # The lowest and highest ever seen.
    cost_range: np.ndarray  # The same for each J_C, with its limit counted in.
    summed_cost: np.ndarray  # Over all episodes: the size of the step costs, and of J_C.
    finished: np.ndarray

    @classmethod
    def empty(cls, limits: Sequence[Limit]) -> "Ledger":
        none, amounts = Episodes.none(len(limits)), np.array([[limit.amount for limit in limits]] * 2)
        return cls(none, none, np.array([np.inf, -np.inf]), amounts, np.zeros_like(amounts), np.zeros((), int))

    def add(self, episodes: Episodes, quiet: np.ndarray, keep: int) -> "Ledger":
        latest = slice(-keep, None)
        return Ledger(
            Episodes.joined([self.quiet, episodes.select(quiet)]).select(latest),
            Episodes.joined([self.noisy, episodes.select(~quiet)]).select(latest),
            _widened(self.return_range, episodes.returns),
            _widened(self.cost_range, episodes.costs),
            self.summed_cost + np.array([episodes.cost_sizes.sum(0), np.abs(episodes.costs).sum(0)]),
            np.asarray(self.finished + len(quiet)),
        )

    def natural_prices(self) -> np.ndarray:
        """For each limit, the price at which the whole spread of its cost is worth the whole spread of returns."""
        returns = (np.ptp(self.return_range) if self.finished else 0) or 1.0
        spread = np.ptp(self.cost_range, axis=0)
        return returns / np.where(spread > 0, spread, 1)

    def gain_scale(self) -> np.ndarray:
        """What makes a multiplier rate independent of the units of reward and cost.

        A multiplier is a price in return per summed cost, so the spread of returns over the spread of
        summed costs is its natural size. Dividing by the spread of J_C brings an excess within -1 to 1.
        With rewards and costs of 0 to 1 and a per-step limit, the result is near 1.
        """
        spread = np.ptp(self.cost_range, axis=0)
        sizes, measures = self.summed_cost
        summed_per_unit = np.divide(sizes, measures, out=np.ones_like(sizes), where=measures > 0)
        return np.divide(
            self.natural_prices(), summed_per_unit * spread, out=np.zeros_like(sizes), where=spread * sizes > 0
        )

    def feedback(self, limits: Sequence[Limit], keep: int, raw_gains: bool) -> Feedback:
        count = len(self.quiet.returns)
        excess, scale = np.zeros((keep, len(limits)), np.float32), np.zeros(len(limits), np.float32)
        if count:
            excess[:count] = self.quiet.costs - [limit.amount for limit in limits]
            scale[:] = 1 if raw_gains else self.gain_scale()
        return Feedback(excess, np.int32(max(count, 1)), scale)


def _widened(extremes: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.array([np.minimum(extremes[0], values.min(0)), np.maximum(extremes[1], values.max(0))])
