"""The record of training episodes that steers the multipliers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leeway.core.limits import Limit
from leeway.training.episodes import Episodes


class Ledger(NamedTuple):
    quiet: Episodes  # The latest without exploration noise: the policy as it would ship.
    noisy: Episodes
    return_range: np.ndarray  # The lowest and highest ever seen.
    cost_range: np.ndarray  # The same for each J_C.
    summed_cost: np.ndarray  # Over all episodes: the size of the step costs, and of J_C.
    finished: np.ndarray

    @classmethod
    def empty(cls, costs: int) -> Ledger:
        none, nothing = Episodes.none(costs), np.array([np.inf, -np.inf])
        return cls(none, none, nothing, np.outer(nothing, np.ones(costs)), np.zeros((2, costs)), np.zeros((), int))

    def add(self, episodes: Episodes, quiet: np.ndarray, keep: int) -> Ledger:
        latest = slice(-keep, None)
        return Ledger(
            Episodes.joined([self.quiet, episodes.select(quiet)]).select(latest),
            Episodes.joined([self.noisy, episodes.select(~quiet)]).select(latest),
            _widened(self.return_range, episodes.returns),
            _widened(self.cost_range, episodes.costs),
            self.summed_cost + np.array([episodes.cost_sizes.sum(0), np.abs(episodes.costs).sum(0)]),
            np.asarray(self.finished + len(quiet)),
        )

    def spreads(self, limits: Sequence[Limit]) -> np.ndarray:
        """The range of each J_C, with its limit counted in. 1 stands in for a range of 0."""
        spread = np.ptp(_widened(self.cost_range, np.array([[limit.amount for limit in limits]])), axis=0)
        return np.where(spread > 0, spread, 1)

    def natural_prices(self, limits: Sequence[Limit]) -> np.ndarray:
        """For each limit, the price at which the whole range of its cost is worth the whole range of returns."""
        return ((np.ptp(self.return_range) if self.finished else 0) or 1.0) / self.spreads(limits)

    def as_multipliers(self, prices: np.ndarray) -> np.ndarray:
        """From return per unit of J_C to reward per unit of step cost. 0 for a cost that has never occurred."""
        sizes, measures = self.summed_cost
        return prices * ratio(measures, sizes)


def ratio(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """0 where there is nothing to divide by."""
    return np.divide(numerators, denominators, out=np.zeros_like(numerators), where=denominators > 0)


def _widened(extremes: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.array([np.minimum(extremes[0], values.min(0)), np.maximum(extremes[1], values.max(0))])
