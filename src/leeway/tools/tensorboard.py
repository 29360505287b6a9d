"""Live curves in TensorBoard."""

from typing import Any

from leeway.core.errors import require_extra
from leeway.core.progress import Progress


class TensorBoard:
    """A callback that writes each row of metrics to RUN/tensorboard. Close it when training ends."""

    def __init__(self) -> None:
        require_extra("tensorboard", "tensorboard")
        self._writers: dict[Any, Any] = {}

    def __call__(self, progress: Progress) -> None:
        from tensorboard.summary import Writer

        if progress.path not in self._writers:
            self._writers[progress.path] = Writer(str(progress.path / "tensorboard"))
        writer = self._writers[progress.path]
        for name, value in progress.metrics.items():
            if value is not None and name != "steps":
                writer.add_scalar(name, value, progress.steps)
        writer.flush()

    def close(self) -> None:
        while self._writers:
            self._writers.popitem()[1].close()
