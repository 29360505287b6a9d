"""The meta-gradient step (Xu et al. 2018)."""

from collections.abc import Callable

import jax


def meta_gradient[Hyperparameters, Updated](
    inner_update: Callable[[Hyperparameters], Updated],
    outer_loss: Callable[[Updated], jax.Array],
    hyperparameters: Hyperparameters,
) -> tuple[Hyperparameters, Updated]:
    """Run a learner's own update. Return the outer loss's gradient through it, and its result."""

    def objective(values: Hyperparameters) -> tuple[jax.Array, Updated]:
        updated = inner_update(values)
        return outer_loss(updated), updated

    return jax.grad(objective, has_aux=True)(hyperparameters)
