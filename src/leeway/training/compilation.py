"""How learners are compiled, and kept compiled between runs."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import jax
import platformdirs

_OPTIONS = {
    # So that a seed repeats on a GPU. It also compiles sooner.
    "xla_gpu_exclude_nondeterministic_ops": True,
    # XLA leaves AVX-512 unused unless asked.
    "xla_cpu_prefer_vector_width": 512,
}


def jit(function: Callable[..., Any], **options: Any) -> Any:
    @wraps(function)
    def exact(*arguments: Any, **keywords: Any) -> Any:
        # A GPU would round products to 3 digits, and the policy that acts and ships would not be the one trained.
        with jax.default_matmul_precision(None if jax.default_backend() == "cpu" else "float32"):
            return function(*arguments, **keywords)

    return jax.jit(exact, compiler_options=_OPTIONS, **options)


def prepare(threads: int) -> None:
    """Set JAX up, wherever the user has not."""
    # Otherwise the first run takes most of a GPU's memory, and a second cannot start.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if "PJRT_NPROC" not in os.environ:
        os.environ["PJRT_NPROC"] = str(threads)
        try:
            jax.devices()  # Starts the threads, if this is JAX's first use.
        finally:
            del os.environ["PJRT_NPROC"]
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(platformdirs.user_cache_path("leeway") / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        jax.config.update("jax_compilation_cache_max_size", 2**29)
