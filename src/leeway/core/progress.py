"""What training reports as it goes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from leeway.core.policy import Policy


class Progress(NamedTuple):
    """A callback gets one with each row of metrics.csv."""

    path: Path
    steps: int
    total_steps: int
    metrics: dict[str, Any]
    policy: Policy


type Callback = Callable[[Progress], object]
