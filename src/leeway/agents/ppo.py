"""PPO (Schulman et al. 2017). With one pass over a rollout its ratios are 1, and it is A2C."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from leeway.agents.experience import (
    Diagnostics,
    Experience,
    Standing,
    descend_minibatches,
    first_log_spread,
    mean_over,
)
from leeway.agents.networks import adam, init_observer, outputs_of
from leeway.core.network import Network
from leeway.core.settings import Settings
from leeway.core.spaces import Spaces
from leeway.maths.distributions import distribution

_MAX_GRADIENT_NORM, _VALUE_WEIGHT = 0.5, 0.5


class Weights(NamedTuple):
    actor: Network
    log_spread: jax.Array | None
    critic: Network

    def policy(self, observation: jax.Array) -> Any:
        return distribution(outputs_of(self.actor, observation), self.log_spread)


class State(NamedTuple):
    weights: Weights
    optimiser: optax.OptState


def critic_loss(critic: Network, steps: Experience, targets: jax.Array) -> jax.Array:
    return mean_over(steps.valid, (outputs_of(critic, steps.observation) - targets) ** 2).sum()


@dataclass(frozen=True)
class ActorCritic:
    """What PPO and CPO share: separate networks, and GAE."""

    settings: Settings

    @property
    def longest_discount(self) -> float:
        return self.settings.discount

    @property
    def optimiser(self) -> optax.GradientTransformation:
        return adam(self.settings, _MAX_GRADIENT_NORM)

    def draw_weights(self, rng: np.random.Generator, spaces: Spaces, signals: int) -> Weights:
        actor = init_observer(rng, spaces, self.settings.actor_layers, spaces.action_width, last_scale=0.02)
        critic = init_observer(rng, spaces, self.settings.critic_layers, signals, last_scale=0.1)
        return Weights(actor, first_log_spread(spaces), critic)

    def acting(self, state: State) -> tuple[Network, jax.Array | None]:
        return state.weights.actor, state.weights.log_spread

    def estimate(self, critic: Network, experience: Experience) -> tuple[jax.Array, jax.Array]:
        """The advantages, and the critic's targets."""
        values = outputs_of(critic, experience.observation)
        following = experience.next_values(values, partial(outputs_of, critic))
        advantages = experience.advantages(values, following, self.settings.discount, self.settings.trace)
        return advantages, advantages + values


@dataclass(frozen=True)
class PPO(ActorCritic):
    standardises: bool = True

    def init(self, weights: Weights, example: Experience) -> State:
        return State(weights, self.optimiser.init(weights))

    def update(
        self, state: State, experience: Experience, standing: Standing, order: jax.Array
    ) -> tuple[State, Diagnostics]:
        advantages, targets = self.estimate(state.weights.critic, experience)
        advantages, unit = advantages[..., 0], jnp.ones(())
        if self.standardises:
            advantages -= mean_over(experience.valid, advantages)
            unit = jnp.sqrt(mean_over(experience.valid, advantages**2) + 1e-12)
        bonus = self.settings.entropy_weight if standing.temperature is None else standing.temperature / unit
        samples = experience, advantages / unit, targets
        end, diagnostics = descend_minibatches(
            partial(self.loss, bonus), self.optimiser, (state.weights, state.optimiser), samples, order
        )
        return State(*end), diagnostics

    def loss(
        self, bonus: Any, weights: Weights, samples: tuple[Experience, jax.Array, jax.Array]
    ) -> tuple[jax.Array, Diagnostics]:
        steps, advantages, targets = samples
        policy, clip = weights.policy(steps.observation), self.settings.ratio_clip
        log_ratios = policy.log_probability(steps.draw) - steps.log_probability
        ratios = jnp.exp(log_ratios)
        gain = jnp.minimum(ratios * advantages, ratios.clip(1 - clip, 1 + clip) * advantages)
        gain, entropy, kl = (mean_over(steps.valid, each) for each in (gain, policy.entropy(), ratios - 1 - log_ratios))
        error = critic_loss(weights.critic, steps, targets)
        loss = _VALUE_WEIGHT * error - gain - bonus * entropy
        loss += mean_over(steps.valid, policy.saturation())
        return loss, {"critic_loss": error, "entropy": entropy, "kl": kl}
