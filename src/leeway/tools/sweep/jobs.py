"""Doing a sweep's jobs on this machine, one to a core."""

import warnings
from collections.abc import Generator, Sequence
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from leeway.core.errors import InputError, RunError
from leeway.core.machine import core_ids
from leeway.core.worker import Worker
from leeway.envs.tasks import Task
from leeway.storage.run_folder import RunFolder
from leeway.tools.sweep.grid import Job
from leeway.training.api import carry_on

# Each job as it ends, with why it failed if it did.
type Endings = Generator[tuple[Job, str | None]]


def do_job(job: Job, path: Path, keep_checkpoint: bool) -> None:
    """Start the job's run, or continue it."""
    folder = RunFolder(path)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: print(f"warning: {job.name}: {message}")
        carry_on(Task(job.problem), job.settings, folder)
    if not keep_checkpoint:
        folder.checkpoint.unlink(missing_ok=True)


def in_pool(jobs: Sequence[Job], runs: Path, keep_checkpoints: bool, workers: int | None) -> Endings:
    cores, waiting = core_ids(), list(reversed(jobs))
    busy: dict[Any, tuple[Worker, int, Job]] = {}

    def hand_out(worker: Worker | None, core: int) -> None:
        if waiting:
            worker, job = worker or Worker(core), waiting.pop()
            busy[worker.connection] = worker, core, job
            worker.send(do_job, job, runs / job.name, keep_checkpoints)
        elif worker:
            worker.stop()

    try:
        for slot in range(workers or len(cores)):
            hand_out(None, cores[slot % len(cores)])
        while busy:
            worker, core, job = busy.pop(wait(list(busy))[0])
            try:
                worker.receive()
            except (InputError, RunError) as error:
                worker.stop()  # Whatever went wrong may have left the process in a bad state.
                hand_out(None, core)
                yield job, str(error)
            else:
                hand_out(worker, core)
                yield job, None
    finally:
        for worker, _, _ in busy.values():
            worker.stop()
