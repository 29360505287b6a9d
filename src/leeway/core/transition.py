"""What environments hand to learners. Fields hold NumPy or JAX arrays, with one row per copy."""

from typing import Any, NamedTuple


class Outcome(NamedTuple):
    """The result of one step."""

    observation: Any  # The true next one, also when the episode has ended.
    reward: Any
    cost: Any  # One column per limit.
    terminated: Any
    truncated: Any
    valid: Any  # False where the step did not really happen, as when a simulation diverges.


class Transition(NamedTuple):
    """A step, with what led to it. Actions span -1 to 1."""

    observation: Any
    action: Any
    outcome: Outcome
