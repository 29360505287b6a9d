"""IMPALA's update (Espeholt et al. 2018), as a function of its hyperparameters, so that they can be tuned through it.

One network gives each head's policy outputs and then its value. Only the first head acts.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from leeway.agents.experience import Diagnostics, Experience, Standing, first_log_spread, mean_over
from leeway.agents.networks import clipped, init_observer, learning_rate, outputs_of
from leeway.core.network import Layer, Network
from leeway.core.settings import Settings
from leeway.core.spaces import Spaces
from leeway.maths.distributions import distribution

_MAX_GRADIENT_NORM, _EMBEDDING_WIDTH = 40.0, 16


class Hyperparameters(NamedTuple):
    """Each is one number, or one for each head."""

    discount: Any
    trace: Any
    clipping: Any
    value_weight: Any
    policy_weight: Any
    entropy_weight: Any


class Weights(NamedTuple):
    network: Network
    log_spread: jax.Array | None  # A row for each head.
    embedding: tuple[jax.Array, jax.Array] | None  # From the discount and trace to features, and on to the outputs.


class State(NamedTuple):
    weights: Weights
    optimiser: optax.OptState
    tuning: Any = ()


@dataclass(frozen=True)
class Impala:
    settings: Settings
    heads: int = 1
    conditioned: bool = False

    @property
    def longest_discount(self) -> float:
        return self.settings.discount

    @property
    def optimiser(self) -> optax.GradientTransformation:
        rmsprop = optax.rmsprop(learning_rate(self.settings), decay=0.99, eps=1e-10, bias_correction=True)
        return clipped(rmsprop, _MAX_GRADIENT_NORM)

    def hyperparameters(self, tuning: Any) -> Hyperparameters:
        return Hyperparameters(self.settings.discount, self.settings.trace, 1.0, 0.5, 1.0, self.settings.entropy_weight)

    def draw_weights(self, rng: np.random.Generator, spaces: Spaces, signals: int) -> Weights:
        outputs = self.heads * (spaces.action_width + 1)
        network = init_observer(rng, spaces, self.settings.actor_layers, outputs, last_scale=0.02)
        embedding: Any = (
            rng.standard_normal((2, _EMBEDDING_WIDTH), np.float32),
            np.zeros((_EMBEDDING_WIDTH, outputs), np.float32),
        )
        return Weights(network, first_log_spread(spaces, self.heads), embedding if self.conditioned else None)

    def init(self, weights: Weights, example: Experience) -> State:
        return State(weights, self.optimiser.init(weights))

    def update(
        self, state: State, experience: Experience, standing: Standing, order: jax.Array
    ) -> tuple[State, Diagnostics]:
        return self.descend(state, experience, self.hyperparameters(state.tuning))

    def acting(self, state: State) -> tuple[Network, jax.Array | None]:
        network, log_spread = self.network(state), state.weights.log_spread
        actions = len(network.layers[-1].bias) // self.heads - 1
        return network.first_outputs(actions), None if log_spread is None else log_spread[0]

    def network(self, state: State) -> Network:
        """Features appended to the last hidden layer only shift the outputs, so the embedding joins the bias."""
        network, _, embedding = state.weights
        if embedding is None:
            return network
        condition = jnp.stack([jnp.ravel(each)[0] for each in self.hyperparameters(state.tuning)[:2]])
        *hidden, last = network.layers
        return network._replace(
            layers=(*hidden, Layer(last.weight, last.bias + condition @ embedding[0] @ embedding[1]))
        )

    def predict(self, state: State, observation: jax.Array) -> tuple[Any, jax.Array]:
        """Each head's policy and value."""
        outputs = outputs_of(self.network(state), observation).reshape(*observation.shape[:-1], self.heads, -1)
        return distribution(outputs[..., :-1], state.weights.log_spread), outputs[..., -1]

    def losses(
        self, state: State, steps: Experience, hyper: Hyperparameters, frozen: State
    ) -> tuple[jax.Array, Diagnostics, Any]:
        """Each head's loss, and last its policy. Targets come from `frozen`, and stay live in `hyper`."""

        def log_probability(policy: Any) -> jax.Array:
            return policy.log_probability(steps.draw[..., None, :])

        policy, values = self.predict(state, steps.observation)
        frozen_policy, frozen_values = self.predict(frozen, steps.observation)
        log_ratios = log_probability(frozen_policy) - steps.log_probability[..., None]
        next_values = steps.next_values(frozen_values, lambda rows: self.predict(frozen, rows)[1])
        ratios = jnp.exp(log_ratios)
        advantages = steps.advantages(frozen_values, next_values, hyper.discount, hyper.trace, ratios, hyper.clipping)
        terms = (
            (frozen_values + advantages - values) ** 2,
            log_probability(policy) * advantages,
            policy.entropy(),
            ratios - 1 - log_ratios,
        )
        error, gain, entropy, kl = (mean_over(steps.valid, term) for term in terms)
        losses = hyper.value_weight * error - hyper.policy_weight * gain - hyper.entropy_weight * entropy
        diagnostics = {"critic_loss": error[0], "entropy": entropy[0], "kl": kl[0]}
        return losses, diagnostics, policy

    def descend(self, state: State, steps: Experience, hyper: Hyperparameters) -> tuple[State, Diagnostics]:
        def loss(weights: Weights) -> tuple[jax.Array, Diagnostics]:
            losses, diagnostics, policy = self.losses(state._replace(weights=weights), steps, hyper, frozen=state)
            return (losses + mean_over(steps.valid, policy.saturation())).mean(), diagnostics

        gradient, diagnostics = jax.grad(loss, has_aux=True)(state.weights)
        change, optimiser = self.optimiser.update(gradient, state.optimiser)
        return state._replace(weights=optax.apply_updates(state.weights, change), optimiser=optimiser), diagnostics
