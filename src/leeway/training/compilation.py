"""How learners are compiled, and kept compiled between runs."""

import jax
import platformdirs

# XLA leaves AVX-512 unused unless asked. Other processors and devices ignore this.
OPTIONS = {"xla_cpu_prefer_vector_width": 512}


def use_cache() -> None:
    """Cache in the user's own cache folder, unless they have told JAX where."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(platformdirs.user_cache_path("leeway") / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        jax.config.update("jax_compilation_cache_max_size", 2**29)
