"""How learners are compiled, and kept compiled between runs."""

from functools import partial

import jax
import platformdirs

# Other devices ignore these.
_CPU_OPTIONS = {
    # XLA leaves AVX-512 unused unless asked.
    "xla_cpu_prefer_vector_width": 512,
    # jaxlib 0.10.2 silently gets some fused sums wrong (github.com/jax-ml/jax/issues/39103). This is as fast.
    "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT",
}

jit = partial(jax.jit, compiler_options=_CPU_OPTIONS)


def use_cache() -> None:
    """Cache in the user's own cache folder, unless they have told JAX where."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(platformdirs.user_cache_path("leeway") / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        jax.config.update("jax_compilation_cache_max_size", 2**29)
