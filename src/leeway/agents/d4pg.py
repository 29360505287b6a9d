"""D4PG (Barth-Maron et al. 2018) on the reward r - lambda.c. Batches hold standardised observations."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from leeway.agents import stochastic
from leeway.agents.networks import adam, init_network, matmul
from leeway.agents.replay import Batch
from leeway.core.network import Network
from leeway.core.settings import Settings, widths
from leeway.maths.categorical import Support, project
from leeway.maths.distributions import drive_saturation

_MAX_GRADIENT_NORM = 40.0
# dQ/da is clipped as if values spanned this much, as they do for rewards of 0 to 1 at discount 0.99.
_NOMINAL_VALUE_SPAN = 100.0


class Critic(NamedTuple):
    network: Network
    support: Support

    @property
    def atoms(self) -> jax.Array:
        return self.support.atoms(len(self.network.layers[-1].bias))

    def logits(self, observation: jax.Array, action: jax.Array) -> jax.Array:
        return self.network(jnp.concatenate([observation, action], -1), matmul)

    def value(self, observation: jax.Array, action: jax.Array) -> jax.Array:
        return jax.nn.softmax(self.logits(observation, action)) @ self.atoms


class State(NamedTuple):
    actor: Network
    critic: Critic
    target_actor: Network
    target_critic: Critic
    actor_optimiser: optax.OptState
    critic_optimiser: optax.OptState
    updates: jax.Array
    log_temperature: jax.Array  # The weight on a stochastic actor's entropy.


class Diagnostics(NamedTuple):
    critic_loss: jax.Array
    clipped_mass: jax.Array  # The share of the targets that fell outside the support.


def penalised(batch: Batch, multipliers: jax.Array) -> jax.Array:
    return batch.reward - (batch.cost * multipliers).sum(-1)


def target_distribution(state: State, batch: Batch, multipliers: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Each sample's possible returns and their probabilities. The returns are live in `multipliers`."""
    next_action = jnp.tanh(state.target_actor(batch.next_observation)[:, : batch.action.shape[1]])
    probabilities = jax.nn.softmax(state.target_critic.logits(batch.next_observation, next_action))
    returns = penalised(batch, multipliers)[:, None] + batch.discount[:, None] * state.target_critic.atoms
    return returns, probabilities


def critic_loss(network: Network, support: Support, batch: Batch, target: jax.Array) -> jax.Array:
    logits = Critic(network, support).logits(batch.observation, batch.action)
    return optax.softmax_cross_entropy(logits, target).mean()


def actor_loss(actor: Network, critic: Critic, observation: jax.Array) -> jax.Array:
    """Its gradient moves each action along dQ/da, clipped to length 1."""
    drive = actor(observation, matmul)
    return _ascent(critic, observation, drive, jnp.tanh(drive))


def stochastic_actor_loss(
    actor: Network, critic: Critic, observation: jax.Array, noise: jax.Array, temperature: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """The same for sampled actions, with a bonus for their entropy, which is also returned."""
    drive, spread = stochastic.split(actor(observation, matmul))
    sampled = drive + spread * noise
    entropy = stochastic.entropy(sampled, spread)
    return _ascent(critic, observation, drive, jnp.tanh(sampled)) - temperature * entropy, entropy


def _ascent(critic: Critic, observation: jax.Array, drive: jax.Array, action: jax.Array) -> jax.Array:
    slope = jax.grad(lambda chosen: critic.value(observation, chosen).sum())(jax.lax.stop_gradient(action))
    slope *= _NOMINAL_VALUE_SPAN / (critic.atoms[-1] - critic.atoms[0])
    slope /= jnp.maximum(1, jnp.linalg.norm(slope, axis=-1, keepdims=True))
    return drive_saturation(drive).mean() - jnp.mean(slope * action)


@dataclass(frozen=True)
class D4PG:
    settings: Settings
    learns_noise: bool = False

    @property
    def optimiser(self) -> optax.GradientTransformation:
        return adam(self.settings, _MAX_GRADIENT_NORM)

    def draw_weights(self, rng: np.random.Generator, observed: int, acted: int) -> tuple[Network, Network]:
        """The actor's and the critic's first weights."""
        actor = [observed, *widths(self.settings.actor_layers), acted * (1 + self.learns_noise)]
        critic = [observed + acted, *widths(self.settings.critic_layers), self.settings.atoms]
        return init_network(rng, actor, last_scale=0.02), init_network(rng, critic, last_scale=0.1)

    def init(self, weights: tuple[Network, Network]) -> State:
        actor, critic = weights[0], Critic(weights[1], Support(jnp.zeros(()), jnp.ones(())))
        optimisers = map(self.optimiser.init, weights)
        counters = jnp.zeros((), jnp.int32), jnp.zeros(()) + stochastic.FIRST_LOG_TEMPERATURE
        return State(actor, critic, actor, critic, *optimisers, *counters)  # type: ignore[call-arg]

    def fit_support(self, state: State, batch: Batch, multipliers: jax.Array) -> State:
        """Apart from `update`, so that a meta-gradient sees fixed atoms."""
        support = state.critic.support.follow(penalised(batch, multipliers), batch.discount, state.updates)
        lagged = optax.tree.where(state.updates == 0, support, state.target_critic.support)
        return state._replace(
            critic=state.critic._replace(support=support), target_critic=state.target_critic._replace(support=lagged)
        )

    def update(self, state: State, batch: Batch, multipliers: jax.Array) -> tuple[State, Diagnostics]:
        returns, probabilities = target_distribution(state, batch, multipliers)
        atoms = state.critic.atoms
        target = jax.vmap(project, (0, 0, None))(returns, probabilities, atoms)
        loss, critic_gradient = jax.value_and_grad(critic_loss)(*state.critic, batch, target)
        actor_gradient, log_temperature = self._actor_gradient(state, batch)

        network, critic_optimiser = self._descend(state.critic.network, critic_gradient, state.critic_optimiser)
        actor, actor_optimiser = self._descend(state.actor, actor_gradient, state.actor_optimiser)
        critic, updates = state.critic._replace(network=network), state.updates + 1
        rate = self.settings.target_rate * (updates % self.settings.target_period == 0)
        target_actor, target_critic = optax.incremental_update(
            (actor, critic), (state.target_actor, state.target_critic), rate
        )
        clipped = jnp.where((returns < atoms[0]) | (returns > atoms[-1]), probabilities, 0).sum(-1).mean()
        state = State(
            actor, critic, target_actor, target_critic, actor_optimiser, critic_optimiser, updates, log_temperature
        )
        return state, Diagnostics(loss, clipped)

    def squared_td_error(self, before: State, after: State, batch: Batch, multipliers: jax.Array) -> jax.Array:
        """MetaL's outer loss: the updated critic's mean against the targets it was trained towards."""
        returns, probabilities = target_distribution(before, batch, multipliers)
        errors = (returns * probabilities).sum(-1) - after.critic.value(batch.observation, batch.action)
        return jnp.mean(errors**2)

    def _actor_gradient(self, state: State, batch: Batch) -> tuple[Network, jax.Array]:
        """With the next log temperature."""
        if not self.learns_noise:
            return jax.grad(actor_loss)(state.actor, state.critic, batch.observation), state.log_temperature
        noise, temperature = stochastic.unit_noise(state.updates, *batch.action.shape), jnp.exp(state.log_temperature)
        gradient, entropy = jax.grad(stochastic_actor_loss, has_aux=True)(
            state.actor, state.critic, batch.observation, noise, temperature
        )
        return gradient, stochastic.tuned(state.log_temperature, entropy, state.updates, noise.shape[1])

    def _descend(
        self, network: Network, gradient: Network, optimiser: optax.OptState
    ) -> tuple[Network, optax.OptState]:
        change, optimiser = self.optimiser.update(gradient, optimiser)
        return optax.apply_updates(network, change), optimiser
