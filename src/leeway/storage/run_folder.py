"""The folder that holds one run."""

import itertools
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock

from leeway.core.errors import InputError, RunError
from leeway.core.policy import Policy
from leeway.core.problem import Problem
from leeway.core.settings import Settings
from leeway.storage import files, tables
from leeway.storage.policy_file import Origin, read_policy

_PACKAGES = ("leeway-rl", "jax", "optax", "numpy", "mujoco", "gymnasium")


@dataclass(frozen=True)
class Run:
    """A trained policy, with what it was trained on and how it fared."""

    path: Path
    problem: Problem
    settings: Settings
    policy: Policy
    origin: Origin
    result: dict[str, Any] | None  # As in result.json; None until training has finished.


def load(path: str | Path) -> Run:
    """Open a run folder. No code runs, and the environment is not needed."""
    folder = RunFolder(path)
    problem, settings = folder.read_setup()
    if not folder.policy.exists():
        raise InputError(f"{folder.path} has no policy yet. Finish the run with `leeway resume {folder.path}`.")
    return Run(folder.path, problem, settings, *read_policy(folder.policy), folder.read_result())


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Make `folder` if need be, and hold it against other processes. A process that dies lets go."""
    lock = filelock.FileLock(files.make_folder(folder) / ".lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another process is writing {folder}. Wait for it, or stop it.") from None
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


def short_name(problem: Problem, settings: Settings) -> str:
    task = re.sub(r"[^\w.-]+", "-", problem.task.rpartition(":")[2]).strip("-.")
    return f"{task}-{settings.algo}-seed{settings.seed}"


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.setup = self.path / "run.json"
        self.metrics = self.path / "metrics.csv"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.policy = self.path / "policy.safetensors"
        self.result = self.path / "result.json"
        self.files = (self.setup, self.metrics, self.checkpoint, self.policy, self.result)  # In the order written.

    @classmethod
    def unused(cls, problem: Problem, settings: Settings) -> RunFolder:
        """A new folder under runs/, named after the run."""
        name = short_name(problem, settings)
        paths = (Path("runs", f"{name}-{copy}" if copy > 1 else name) for copy in itertools.count(1))
        return cls(next(path for path in paths if not path.exists()))

    def check_free(self) -> None:
        if self.setup.exists():
            raise InputError(
                f"{self.path} already holds a run, and training never overwrites one. "
                f"Choose another --out, or continue it with `leeway resume {self.path}`."
            )
        for file in self.files:
            if file.exists():
                raise InputError(f"{self.path} already holds a {file.name}. Choose another --out.")

    def write_setup(self, problem: Problem, settings: Settings, device: str) -> None:
        versions = {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}
        record = {"problem": problem.to_record(), "settings": asdict(settings), "versions": versions}
        files.write_json(self.setup, {"format": files.FORMAT, **record, "device": device})

    def read_setup(self) -> tuple[Problem, Settings]:
        if not self.setup.is_file():
            raise InputError(f"{self.path} is not a run: it has no run.json. Give a folder that training wrote.")
        record = files.read_json(self.setup)
        with files.reading(self.setup):
            files.check_format(self.setup, record)
            return Problem.from_record(record["problem"]), Settings.of(**record["settings"])

    def read_result(self) -> dict[str, Any] | None:
        return files.read_json(self.result) if self.result.exists() else None

    def append_metrics(self, row: tables.Row) -> None:
        try:
            with self.metrics.open("a", encoding="utf-8", newline="") as file:
                file.write(tables.csv_text([row], header=file.tell() == 0))
        except OSError as error:
            raise RunError(f"Could not write {self.metrics}: {error}. Check the disk's space.") from None

    def keep_metrics(self, rows: int) -> None:
        """Drop what was logged after the checkpoint, which a resumed run logs again."""
        if self.metrics.exists():
            lines = self.metrics.read_text(encoding="utf-8").splitlines(keepends=True)
            files.write_text(self.metrics, "".join(lines[: rows + 1]) if rows else "")
