"""The device side of training from replay: one function that acts, and one that stores and learns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from leeway.agents import d4pg, lagrangian, replay
from leeway.core.network import Actor, Network, Scaler
from leeway.core.transition import Transition
from leeway.maths.moments import Moments


class Feedback(NamedTuple):
    """What finished episodes tell the multipliers."""

    excess: Any  # J_C - beta, a row for each recent episode.
    episodes: Any  # How many of those rows are filled.
    scale: Any  # The factor on the rule's gains; 0 holds the multipliers still.


class State(NamedTuple):
    agent: lagrangian.State
    moments: Moments
    replay: replay.Replay
    diagnostics: d4pg.Diagnostics


def actor_of(network: Network, moments: Moments) -> Actor:
    return Actor(Scaler(moments.mean, moments.deviation), network)


def act(network: Network, moments: Moments, observation: jax.Array) -> jax.Array:
    return actor_of(network, moments)(observation)


@dataclass(frozen=True)
class OffPolicy:
    learner: d4pg.D4PG
    agent: lagrangian.Lagrangian

    def init(self, weights: tuple[Network, Network], example: Transition, capacity: int) -> State:
        return State(
            self.agent.init(weights, example.outcome.cost.shape[1]),
            Moments.empty(example.observation.shape[1]).add(example.observation),
            replay.init(capacity, self.learner.settings.n_step, example),
            d4pg.Diagnostics(jnp.zeros(()), jnp.zeros(())),
        )

    @property
    def draws_per_update(self) -> int:
        """One picks an episode's cost, and the rest pick transitions."""
        settings = self.learner.settings
        return 1 + settings.batch_size + (settings.validation_size if self.agent.meta_optimiser else 0)

    def learn(self, state: State, step: Transition, feedback: Feedback, draws: jax.Array, updates: jax.Array) -> State:
        """Store one step of every copy, then make `updates` updates, each with a row of random `draws`."""
        settings = self.learner.settings
        stored = replay.add(state.replay, step, settings.discount)
        moments = state.moments.add(step.observation)
        scaler = Scaler(moments.mean, moments.deviation)

        def update(
            index: int, carry: tuple[lagrangian.State, d4pg.Diagnostics]
        ) -> tuple[lagrangian.State, d4pg.Diagnostics]:
            agent = carry[0]
            batch = replay.sample(stored, draws[index, 1:])
            batch = batch._replace(
                observation=scaler(batch.observation), next_observation=scaler(batch.next_observation)
            )
            training = jax.tree.map(lambda field: field[: settings.batch_size], batch)
            validation = jax.tree.map(lambda field: field[settings.batch_size :], batch)
            excess = feedback.excess[draws[index, 0] % feedback.episodes]
            learner = self.learner.fit_support(agent.learner, training, agent.multipliers.value)
            return self.agent.update(agent._replace(learner=learner), training, validation, excess, feedback.scale)

        count = jnp.where(stored.size > 0, updates, 0)
        agent, diagnostics = jax.lax.fori_loop(0, count, update, (state.agent, state.diagnostics))
        return State(agent, moments, stored, diagnostics)
