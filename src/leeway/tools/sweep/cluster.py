"""Doing a sweep's jobs on a Ray cluster. Code goes out with each job and files come back: no disk is shared."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import ray

from leeway.core.errors import InputError
from leeway.core.machine import SINGLE_THREAD
from leeway.core.problem import Source
from leeway.envs.sources import file_of, find, local_code
from leeway.storage.files import replacing
from leeway.storage.run_folder import RunFolder
from leeway.tools.sweep.grid import Job
from leeway.tools.sweep.jobs import Endings, do_job

_RETRIES = 3  # After a worker or its machine is lost. A run that raises is not tried again.


def on_ray(jobs: Sequence[Job], runs: Path, keep_checkpoints: bool, workers: int | None, address: str) -> Endings:
    ours = not ray.is_initialized()
    try:
        ray.init(address, ignore_reinit_error=True, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"Cannot join the Ray cluster at {address}: {error} Check `ray status`.") from None
    # A process for each job, so that one job's modules are never another's.
    remote = ray.remote(num_cpus=1, max_retries=_RETRIES, max_calls=1, runtime_env={"env_vars": SINGLE_THREAD})(
        _do_here
    )
    waiting, code_of = list(reversed(jobs)), cache(local_code)
    busy: dict[object, Job] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < (workers or len(jobs)):
                job = waiting.pop()
                busy[remote.remote(job, code_of(job.problem.task), keep_checkpoints)] = job
            reference = ray.wait(list(busy))[0][0]
            job = busy.pop(reference)
            try:
                files = ray.get(reference)
            except ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                yield job, f"{type(cause).__name__}: {cause}"
            else:
                _unpack(files, runs / job.name)
                yield job, None
    finally:
        for reference in busy:
            ray.cancel(reference, force=True)
        if ours:
            ray.shutdown()


def _do_here(job: Job, code: Mapping[str, bytes], keep_checkpoint: bool) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        if file := file_of(job.problem.task):
            _unpack(code, Path(scratch))
            sys.path.insert(0, scratch)
            found = find(Source(f"{Path(scratch, file.name)}:{job.problem.task.rpartition(':')[2]}"))
            job = replace(job, problem=replace(job.problem, source=Source(job.problem.task, found)))
        folder = RunFolder(Path(scratch, job.name))
        do_job(job, folder.path, keep_checkpoint)
        # The result comes last, since it is what marks a run as finished.
        return {path.name: path.read_bytes() for path in folder.files if path.exists()}


def _unpack(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
