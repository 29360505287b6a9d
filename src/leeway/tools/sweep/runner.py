"""`leeway.sweep`: do what a sweep file still needs, and keep results.csv up to date."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from leeway.core.errors import InputError, require_extra
from leeway.core.settings import checked_number
from leeway.storage.files import write_text
from leeway.storage.run_folder import RunFolder, sole_writer
from leeway.storage.tables import csv_text, read_csv
from leeway.tools.rows import RESULTS, request_columns, result_columns
from leeway.tools.sweep.grid import Job, read_jobs
from leeway.tools.sweep.jobs import Endings, in_pool

SUPERSEDED = "superseded.csv"
_WRITING_SHARE = 0.02


class SweepProgress(NamedTuple):
    ended: int
    total: int
    seconds_left: float | None
    row: dict[str, Any] | None  # The run that has just ended.


def sweep(
    file: str | Path,
    out: str | Path,
    *,
    workers: int | None = None,
    ray: str | None = None,
    keep_checkpoints: bool = False,
    callback: Callable[[SweepProgress], object] | None = None,
) -> list[dict[str, str]]:
    """Run the grid in `file`, skipping what `out` has already finished. Returns the rows of results.csv."""
    if workers is not None:
        checked_number("workers", workers, int, 1, 1_024)
    if ray is not None:
        require_extra("ray", "ray")
    jobs, out = read_jobs(Path(file).expanduser()), Path(out).expanduser().resolve()
    report = callback or (lambda progress: None)
    with sole_writer(out):
        table = _Table(out, jobs)
        todo = [job for job in jobs if table.rows[job.name]["status"] != "done"]
        ended, steps_left = len(jobs) - len(todo), sum(job.settings.steps for job in todo)
        report(SweepProgress(ended, len(jobs), None, None))
        started, steps_done = time.monotonic(), 0
        try:
            with closing(_start(todo, out / "runs", keep_checkpoints, workers, ray)) as endings:
                for job, error in endings:
                    table.record(job, error)
                    ended, steps_left = ended + 1, steps_left - job.settings.steps
                    steps_done += 0 if error else job.settings.steps
                    left = (time.monotonic() - started) * steps_left / steps_done if steps_done else None
                    report(SweepProgress(ended, len(jobs), left, table.rows[job.name]))
        finally:
            table.write()
    return read_csv(out / RESULTS)


def _start(jobs: Sequence[Job], runs: Path, keep_checkpoints: bool, workers: int | None, ray: str | None) -> Endings:
    if ray is None or not jobs:
        return in_pool(jobs, runs, keep_checkpoints, workers)
    from leeway.tools.sweep.cluster import on_ray

    return on_ray(jobs, runs, keep_checkpoints, workers, ray)


class _Table:
    """A finished row counts even without its run folder, so committed rows are never run again."""

    def __init__(self, out: Path, jobs: Sequence[Job]) -> None:
        self._out, self.rows = out, dict[str, dict[str, Any]]()
        earlier = [read_csv(out / name) for name in (SUPERSEDED, RESULTS) if (out / name).exists()]
        if not all(rows and {"run", "label", "status", "error"} <= rows[0].keys() for rows in earlier):
            raise InputError(f"{out} holds a {RESULTS} that no sweep wrote, or that was changed. Choose another --out.")
        finished = {row["run"]: row for rows in earlier for row in rows if row["status"] == "done"}
        if finished.keys() - {job.name for job in jobs}:
            # Written first, and whole: these rows may be all that is left of their runs.
            write_text(out / SUPERSEDED, csv_text(list(finished.values())))
        for job in jobs:
            if job.name in finished:
                self.rows[job.name] = {**finished[job.name], "label": job.label}
            else:
                self._fill(job, "done" if self._folder(job).result.exists() else "missing")
        self.write()

    def record(self, job: Job, error: str | None) -> None:
        self._fill(job, "failed" if error else "done", error)
        if error:
            self._folder(job).path.mkdir(parents=True, exist_ok=True)
            write_text(self._folder(job).path / "error.txt", f"{error}\n")
        else:
            (self._folder(job).path / "error.txt").unlink(missing_ok=True)
        if time.monotonic() >= self._next_write:
            self.write()

    def write(self) -> None:
        began = time.monotonic()
        write_text(self._out / RESULTS, csv_text(list(self.rows.values())))
        self._next_write = began + (time.monotonic() - began) / _WRITING_SHARE

    def _folder(self, job: Job) -> RunFolder:
        return RunFolder(self._out / "runs" / job.name)

    def _fill(self, job: Job, status: str, error: str | None = None) -> None:
        request = {**request_columns(job.problem, job.settings), "task": job.task_as_written}
        figures = result_columns(self._folder(job)) if status == "done" else {}
        summary = error.splitlines()[-1] if error else None
        self.rows[job.name] = {
            "run": job.name,
            "label": job.label,
            "status": status,
            **request,
            "error": summary,
            **figures,
        }
