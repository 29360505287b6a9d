"""Multi-step returns."""

import jax
import jax.numpy as jnp


def n_step_sums(
    signals: jax.Array, terminated: jax.Array, truncated: jax.Array, valid: jax.Array, discount: float
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Sum `signals` [n, columns] from the first step to the window's end, or the episode's if sooner.

    Returns the discounted sums, the discount on the value that follows them (0 after a termination),
    and the index of the last step used. An invalid step ends the sum just before it.
    """
    ended_before = jnp.concatenate([jnp.zeros(1, bool), (terminated | truncated)[:-1]])
    used = jnp.cumsum(ended_before | ~valid) == 0
    weights = discount ** jnp.arange(len(signals))
    sums = jnp.where(used[:, None], weights[:, None] * signals, 0).sum(0)
    last = jnp.maximum(used.sum() - 1, 0)
    return sums, jnp.where(terminated[last], 0, discount * weights[last]), last
