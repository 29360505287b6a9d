"""The processor cores that this process may use."""

import os

from threadpoolctl import threadpool_limits

# What holds each numerical library to one thread. They read these when they are imported.
SINGLE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC"], "1")


def core_ids() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))


def usable_cores() -> int:
    return 1 if os.environ.get("PJRT_NPROC") == "1" else len(core_ids())


def one_blas_thread() -> threadpool_limits:
    """Between a policy's small products, NumPy's other threads spin on the cores that simulations need."""
    return threadpool_limits(1, "blas")


def pin(core: int) -> None:
    """Keep this process to one core, on systems that allow it."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {core})
