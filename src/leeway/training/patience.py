"""When to cut an exploring episode short. A poor policy spends most of a long one stuck, and learns to live there."""

from typing import NamedTuple

import numpy as np

from leeway.core.transition import Outcome

_LEAST_WAIT = 50
_BLANK_SHARE = 0.01  # Of the range of rewards.
_FIRST_LENGTH, _GROWTH = 100, 0.004


def longest_exploration(steps: int) -> float:
    return _FIRST_LENGTH + _GROWTH * steps


class Patience(NamedTuple):
    """Notices that an episode has stopped earning for good, as after a fall. Its arrays change in place."""

    reward_range: np.ndarray
    blank_steps: np.ndarray  # For each copy, since it last earned. -1 until it has, so a sparse reward is waited for.
    longest_gap: np.ndarray  # The most blank steps after which any copy has earned again.

    @classmethod
    def empty(cls, copies: int) -> "Patience":
        return cls(np.array([np.inf, -np.inf]), np.full(copies, -1), np.zeros((), int))

    def runs_out(self, outcome: Outcome) -> np.ndarray:
        """For each copy, whether it has now been blank for twice as long as any that recovered."""
        rewards, blank = outcome.reward[outcome.valid], self.blank_steps
        if not len(rewards):
            return outcome.valid
        low, high = self.reward_range[:] = (
            rewards.min(initial=self.reward_range[0]),
            rewards.max(initial=self.reward_range[1]),
        )
        earning = outcome.valid & (outcome.reward > low + _BLANK_SHARE * (high - low))
        self.longest_gap[...] = blank.max(where=earning, initial=int(self.longest_gap))
        blank[:] = np.where(earning, 0, blank + (blank >= 0))
        return blank >= max(_LEAST_WAIT, 2 * int(self.longest_gap))

    def start_again(self, which: np.ndarray) -> None:
        self.blank_steps[which] = -1
