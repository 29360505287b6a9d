"""What environments hand to learners. Fields hold NumPy or JAX arrays, with one row per copy."""

from typing import Any, NamedTuple

import numpy as np


class Outcome(NamedTuple):
    """The result of one step."""

    observation: Any  # The true next one, also when the episode has ended.
    reward: Any
    cost: Any  # One column per limit.
    margin: Any  # For a cost that flags a bound, how far past it the signal is. Else 0 or less.
    terminated: Any
    truncated: Any
    valid: Any  # False where the step did not really happen, as when a simulation diverges.

    @classmethod
    def blank(cls, observation: np.ndarray, costs: int) -> Outcome:
        """A step that did not happen."""
        zeros, no = np.zeros((len(observation), costs)), np.zeros(len(observation), bool)
        return cls(observation, np.zeros(len(observation)), zeros, zeros, no, no, no)

    def for_device(self) -> Outcome:
        return Outcome(*(field if field.dtype == bool else field.astype(np.float32) for field in self))


class Transition(NamedTuple):
    """A step, with what led to it. Actions span -1 to 1."""

    observation: Any
    action: Any
    outcome: Outcome
    bonus: Any  # An aid to learning, which a sample adds to the reward at the weight of the time.
