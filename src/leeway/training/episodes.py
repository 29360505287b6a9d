"""Episode totals, with each cost in its limit's own unit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leeway.core.limits import Limit
from leeway.core.transition import Outcome


class Episodes(NamedTuple):
    """Finished episodes, a row each."""

    returns: np.ndarray
    lengths: np.ndarray
    costs: np.ndarray  # J_C, a column for each limit.
    cost_sizes: np.ndarray  # The summed magnitudes of the step costs.
    terminated: np.ndarray
    diverged: np.ndarray

    @classmethod
    def none(cls, costs: int) -> Episodes:
        numbers, table, flags = np.zeros(0), np.zeros((0, costs)), np.zeros(0, bool)
        return cls(numbers, numbers, table, table, flags, flags)

    @classmethod
    def joined(cls, parts: Sequence[Episodes]) -> Episodes:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def select(self, which: np.ndarray | slice) -> Episodes:
        return Episodes(*(field[which] for field in self))


class Totals(NamedTuple):
    """Sums over the episodes in progress, a row for each copy."""

    returns: np.ndarray
    lengths: np.ndarray
    costs: np.ndarray
    cost_sizes: np.ndarray


class Tally:
    def __init__(self, limits: Sequence[Limit], count: int) -> None:
        self._discounts = np.array([limit.discount for limit in limits])
        self._units = np.array([limit.unit for limit in limits], str)
        self.totals = Totals(*np.zeros((2, count)), *np.zeros((2, count, len(limits))))

    def add(self, outcome: Outcome) -> None:
        returns, lengths, costs, sizes = self.totals
        cost = outcome.cost * outcome.valid[:, None]
        returns += outcome.reward * outcome.valid
        costs += cost * self._discounts ** lengths[:, None]
        sizes += np.abs(cost)
        lengths += outcome.valid

    def costs(self) -> np.ndarray:
        """J_C of each episode so far."""
        _, lengths, costs, sizes = self.totals
        costs = np.where(self._units == "step", costs / np.maximum(lengths, 1)[:, None], costs)
        return np.where(self._units == "chance", sizes > 0, costs)

    def finish(self, which: np.ndarray, outcome: Outcome) -> Episodes:
        """Close the episodes that `outcome` ended in the copies `which`."""
        returns, lengths, costs, sizes = (total[which] for total in self.totals._replace(costs=self.costs()))
        for total in self.totals:
            total[which] = 0
        return Episodes(returns, lengths, costs, sizes, outcome.terminated[which], ~outcome.valid[which])
