"""Constrained Policy Optimization (Achiam et al. 2017). Its signals are the reward and then each cost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from leeway.agents.experience import Diagnostics, Experience, Standing, descend_minibatches, mean_over, rows_of
from leeway.agents.ppo import ActorCritic, State, Weights, critic_loss
from leeway.core.network import Network
from leeway.maths.distributions import distribution
from leeway.maths.trust_region import blend

_DAMPING, _CONJUGATE_GRADIENT_STEPS = 0.1, 10
_BACKTRACK, _TRIES = 0.8, 10
_CURVATURE_SAMPLES = 512  # As in TRPO, a sample shapes the step. The line search then measures the whole rollout.

# From the policy's flat weights to each signal's surrogate, and to the mean KL from the old policy.
type Measure = Callable[[jax.Array], tuple[jax.Array, jax.Array]]


def proposal(measure: Measure, sampled: Measure, start: jax.Array, excess: jax.Array, radius: float) -> jax.Array:
    """The best step if the surrogates of `measure` were linear, and the KL of `sampled` quadratic."""
    pull_back = jax.vjp(lambda weights: measure(weights)[0], start)[1]
    (gradients,) = jax.lax.map(pull_back, jnp.eye(1 + len(excess), dtype=start.dtype))
    curvature = jax.linearize(jax.grad(lambda weights: sampled(weights)[1]), start)[1]

    def damped(vector: jax.Array) -> jax.Array:
        return curvature(vector) + _DAMPING * vector

    def solve(gradient: jax.Array) -> tuple[jax.Array, jax.Array]:
        direction = jax.scipy.sparse.linalg.cg(damped, gradient, maxiter=_CONJUGATE_GRADIENT_STEPS)[0]
        return direction, damped(direction)

    def on_host(gram: Any, excess: Any) -> np.ndarray:
        sound = np.isfinite(gram).all()  # If not, the loop names the cause.
        return (blend(np.array(gram), np.array(excess), radius) if sound else np.diagonal(gram) * np.nan).astype(
            gram.dtype
        )

    directions, curved = jax.lax.map(solve, gradients)
    gram = directions @ curved.T
    return jax.pure_callback(on_host, gram[0], (gram + gram.T) / 2, excess) @ directions


def line_search(measure: Measure, start: jax.Array, step: jax.Array, excess: jax.Array, radius: float) -> jax.Array:
    """The largest share of `step` that the real KL and surrogates allow, or 0."""
    before = measure(start)[0]

    def is_refused(tries: jax.Array) -> jax.Array:
        surrogates, kl = measure(start + _BACKTRACK**tries * step)
        gain, rises = surrogates[0] - before[0], surrogates[1:] - before[1:]
        good = (kl <= radius) & (rises <= jnp.maximum(-excess, 0)).all() & ((gain >= 0) | (excess >= 0).any())
        return ~good & (tries < _TRIES)

    tries = jax.lax.while_loop(is_refused, lambda tries: tries + 1, jnp.zeros((), start.dtype))
    return jnp.where(tries < _TRIES, _BACKTRACK**tries, 0)


@dataclass(frozen=True)
class CPO(ActorCritic):
    def init(self, weights: Weights, example: Experience) -> State:
        return State(weights, self.optimiser.init(weights.critic))

    def update(
        self, state: State, experience: Experience, standing: Standing, order: jax.Array
    ) -> tuple[State, Diagnostics]:
        weights, valid, radius = state.weights, experience.valid, self.settings.trust_region
        advantages, targets = self.estimate(weights.critic, experience)
        advantages -= mean_over(valid, advantages)  # The step does not depend on the reward's scale.
        start, unflatten = ravel_pytree(self.acting(state))
        samples, excess = rows_of((experience, advantages)), standing.excess
        bonus = 0 if standing.temperature is None else standing.temperature

        def measure_on(steps: Experience, advantages: jax.Array) -> Measure:
            old = weights.policy(steps.observation)

            def measure(flat: jax.Array) -> tuple[jax.Array, jax.Array]:
                actor, log_spread = unflatten(flat)
                new = distribution(actor(steps.observation), log_spread)  # Plain products have a forward derivative.
                ratios = jnp.exp(new.log_probability(steps.draw) - old.log_probability(steps.draw))
                gains = (ratios[:, None] * advantages).at[:, 0].add(bonus * new.entropy())
                return mean_over(steps.valid, gains), mean_over(steps.valid, old.divergence(new))

            return measure

        def loss(critic: Network, samples: tuple[Experience, jax.Array]) -> tuple[jax.Array, Diagnostics]:
            return (error := critic_loss(critic, *samples)), {"critic_loss": error}

        measure, chosen = measure_on(*samples), order.ravel()[:_CURVATURE_SAMPLES]
        step = proposal(measure, measure_on(*jax.tree.map(lambda field: field[chosen], samples)), start, excess, radius)
        share = line_search(measure, start, step, excess, radius)
        (critic, optimiser), diagnostics = descend_minibatches(
            loss, self.optimiser, (weights.critic, state.optimiser), (experience, targets), order
        )
        moved = start + share * step
        entropy = mean_over(valid, weights.policy(experience.observation).entropy())
        diagnostics |= {"entropy": entropy, "kl": measure(moved)[1], "step_share": share}
        actor, log_spread = unflatten(moved)
        return State(Weights(actor, log_spread, critic), optimiser), diagnostics
