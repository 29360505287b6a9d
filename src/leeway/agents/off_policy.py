"""The device side of training from replay: one function that stores steps and learns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from leeway.agents import d4pg, lagrangian, replay
from leeway.core.network import Network
from leeway.core.transition import Transition
from leeway.maths.grading import Grader
from leeway.maths.moments import Moments
from leeway.maths.multipliers import Signal

_HORIZON_UPDATES, _LONGEST_HORIZON = 40_000, 3.0

type Acting = tuple[Moments, Network]


class Feedback(NamedTuple):
    """What finished episodes tell the multipliers."""

    signal: Signal  # Its excess has a row for each recent episode.
    episodes: Any  # How many of those rows are filled.
    bonus_weight: Any = 0.0


class State(NamedTuple):
    agent: lagrangian.State
    moments: Moments
    grader: Grader
    replay: replay.Replay
    diagnostics: d4pg.Diagnostics

    @property
    def acting(self) -> Acting:
        return self.moments, self.agent.learner.actor


_Carry = tuple[lagrangian.State, d4pg.Diagnostics]


def lengthened(discount: jax.Array, updates: jax.Array) -> jax.Array:
    """A short horizon learns sooner, but will not pay a penalty now for a reward later."""
    return discount ** (1 / jnp.minimum(1 + updates / _HORIZON_UPDATES, _LONGEST_HORIZON))


@dataclass(frozen=True)
class OffPolicy:
    learner: d4pg.D4PG
    agent: lagrangian.Lagrangian
    grades_costs: bool
    lengthens_horizon: bool

    def init(self, weights: tuple[Network, Network], example: Transition, capacity: int) -> State:
        return State(
            self.agent.init(weights, example.outcome.cost.shape[1]),
            Moments.empty(example.observation.shape[1]).add(example.observation),
            Grader.empty(example.outcome.cost.shape[1]),
            replay.init(capacity, self.learner.settings.n_step, example),
            d4pg.Diagnostics(jnp.zeros(()), jnp.zeros(())),
        )

    @property
    def draws_per_update(self) -> int:
        """One picks an episode's cost, and the rest pick transitions."""
        settings = self.learner.settings
        return 1 + settings.batch_size + (settings.validation_size if self.agent.meta_optimiser else 0)

    def store(self, state: State, steps: Transition) -> State:
        """Take in a block of steps, whose fields lead with time and then copies."""
        grader, outcome = state.grader, steps.outcome
        if self.grades_costs:
            grader = grader.add(jax.lax.collapse(outcome.margin * outcome.valid[..., None], 0, 2))
            steps = steps._replace(outcome=outcome._replace(cost=grader.grade(outcome.cost, outcome.margin)))
        discount = self.learner.settings.discount
        stored, _ = jax.lax.scan(lambda stored, step: (replay.add(stored, step, discount), None), state.replay, steps)
        moments = state.moments.add(steps.observation)
        return state._replace(moments=moments, grader=grader, replay=stored)

    def learn(
        self, state: State, steps: Transition, feedback: Feedback, draws: jax.Array, due: jax.Array
    ) -> tuple[State, Acting]:
        """Store `steps`, and then, if they are `due`, make an update for each row of random `draws`.

        What acts is returned apart, so that it can still be read once the state has gone to the next call.
        """
        settings, state = self.learner.settings, self.store(state, steps)
        stored, scaler = state.replay, state.moments.scaler

        def update(carry: _Carry, row: jax.Array) -> tuple[_Carry, None]:
            agent = carry[0]
            batch = replay.sample(stored, row[1:], feedback.bonus_weight)
            batch = batch._replace(
                observation=scaler(batch.observation),
                cost=batch.cost / state.grader.recent_grade,
                next_observation=scaler(batch.next_observation),
            )
            if self.lengthens_horizon and batch.cost.size:
                batch = batch._replace(discount=lengthened(batch.discount, agent.learner.updates))
            training = jax.tree.map(lambda field: field[: settings.batch_size], batch)
            validation = jax.tree.map(lambda field: field[settings.batch_size :], batch)
            signal = feedback.signal._replace(excess=feedback.signal.excess[row[0] % feedback.episodes])
            learner = self.learner.fit_support(agent.learner, training, agent.multipliers.value)
            return self.agent.update(agent._replace(learner=learner), training, validation, signal), None

        # A GPU runs a loop of fixed length alone. For any other, the host is asked after each turn.
        agent, diagnostics = jax.lax.cond(
            due & (stored.size > 0),
            lambda carry: jax.lax.scan(update, carry, draws)[0],
            lambda carry: carry,
            (state.agent, state.diagnostics),
        )
        state = state._replace(agent=agent, diagnostics=diagnostics)
        return state, state.acting
