"""The processor cores and memory that this process uses."""

import ctypes
import os
import platform

from threadpoolctl import threadpool_limits

# What holds each numerical library to one thread. They read these when they are imported.
SINGLE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC"], "1")
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # From glibc's malloc.h.


def core_ids() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))


def usable_cores() -> int:
    return 1 if os.environ.get("PJRT_NPROC") == "1" else len(core_ids())


def one_blas_thread() -> threadpool_limits:
    """Between a policy's small products, NumPy's other threads spin on the cores that simulations need."""
    return threadpool_limits(1, "blas")


def keep_freed_memory() -> None:
    """glibc hands blocks over 32 MB back to the system, so each update on images would fault its pages in afresh.

    Call this before starting threads: one that has a heap of its own goes on doing so.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in (_M_ARENA_MAX, 1), (_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, 2**30):
            ctypes.CDLL(None).mallopt(option, value)


def pin(core: int) -> None:
    """Keep this process to one core, on systems that allow it."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {core})
