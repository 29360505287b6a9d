"""Multi-step returns."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike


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


def v_trace(
    errors: jax.Array, onward: ArrayLike, trace: ArrayLike, ratios: ArrayLike = 1.0, clipping: ArrayLike = 1.0
) -> jax.Array:
    """Leaky V-trace (Zahavy et al. 2020), with time on the first axis: v - V, which is also the advantage.

    `errors` are one-step TD errors, and `onward` the discount into the next step, or 0 where that is in
    another episode. `clipping` 1 is V-trace and 0 plain importance sampling. With `ratios` of 1, this is GAE.
    """
    weights = clipping * jnp.minimum(ratios, 1) + (1 - clipping) * jnp.asarray(ratios)
    decays = jnp.broadcast_to(jnp.multiply(onward, trace), errors.shape)

    def back(later: jax.Array, step: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
        error, decay, weight = step
        return (total := weight * (error + decay * later)), total

    steps = errors, decays, jnp.broadcast_to(weights, errors.shape)
    return jax.lax.scan(back, jnp.zeros_like(errors[0]), steps, reverse=True)[1]
