"""The device side of training from rollouts: one function that learns from each."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from leeway.agents.experience import Diagnostics, Experience, Learner, Standing, mean_over
from leeway.core.network import Actor, Scaler
from leeway.core.settings import Settings
from leeway.core.transition import Outcome
from leeway.maths.distributions import distribution
from leeway.maths.moments import Moments
from leeway.maths.multipliers import Multipliers, Rule, Signal

_SIZE_UPDATES = 200
_PLENTY = 1e6
_FIRST_WARMTH, _LAST_WARMTH, _COOLING_STEPS = 3.4, 0.35, 700_000
_FIRST_LENIENCE, _LENIENT_UPDATES = 0.9, 22  # The share of an excess that a step of CPO need not close.
_MOST_PENALISED = 4.0  # The size of the penalised reward, over the reward's, that a temperature keeps up with.


class Rollout(NamedTuple):
    """Fields lead with time and then copies."""

    observation: Any
    outputs: Any  # Of the network that acted.
    draw: Any
    outcome: Outcome


class State(NamedTuple):
    learner: Any
    multipliers: Multipliers
    moments: Moments
    mean_squares: jax.Array  # Of each signal, lately.
    updates: jax.Array
    actors: tuple[Actor, ...]  # The latest few, oldest first. The oldest acts.


@dataclass(frozen=True)
class OnPolicy:
    settings: Settings
    learner: Learner
    rule: Rule
    prices_costs: bool = True  # If not, the learner gets each cost as a signal of its own.
    heeds_limits: bool = True
    sees_images: bool = False

    def signals(self, costs: int) -> int:
        return 1 if self.prices_costs else 1 + costs

    def init(self, weights: Any, example: Rollout) -> State:
        costs, width = example.outcome.cost.shape[-1], example.observation.shape[-1]
        moments = Moments.empty(width).add(example.observation[0])
        scaler = self._scaler(moments)
        shaped = _experience(example, scaler, None, jnp.zeros((*example.draw.shape[:2], self.signals(costs))))
        learner = self.learner.init(weights, shaped)
        actors = (Actor(scaler, *self.learner.acting(learner)),) * (1 + self.settings.lag)
        return State(learner, self.rule.init(costs), moments, jnp.zeros(self.signals(costs)), jnp.zeros(()), actors)

    def learn(self, state: State, rollout: Rollout, signal: Signal, order: jax.Array) -> tuple[State, Diagnostics]:
        outcome, multipliers = rollout.outcome, self.rule.update(state.multipliers, signal)
        signals = jnp.concatenate([outcome.reward[..., None], outcome.cost], -1)
        if self.prices_costs:
            signals = signals[..., :1] - (outcome.cost @ multipliers.value)[..., None]
        updates, seen = state.updates + 1, mean_over(outcome.valid, signals**2)
        mean_squares = state.mean_squares + (seen - state.mean_squares) / jnp.minimum(updates, _SIZE_UPDATES)
        # Values then come to between about 0.1 and 10, in any units and for any density of reward.
        scales = jnp.sqrt(jnp.where(mean_squares > 0, mean_squares, 1) / (1 - self.learner.longest_discount))

        moments = state.moments.add(rollout.observation)
        # The statistics that acted, except at first, when they were of one observation from each copy.
        scaler = self._scaler(optax.tree.where(state.updates == 0, moments, state.moments))
        experience = _experience(rollout, scaler, state.actors[0].log_spread, signals / scales)
        excess = jnp.zeros(0) if self.prices_costs else _scaled_excess(signal, scales[1:])
        standing = self._standing(state, outcome, excess, seen[0])
        learner, diagnostics = self.learner.update(state.learner, experience, standing, order)
        actors = *state.actors[1:], Actor(self._scaler(moments), *self.learner.acting(learner))
        return State(learner, multipliers, moments, mean_squares, updates, actors), diagnostics

    def _scaler(self, moments: Moments) -> Scaler:
        """Each pixel loses its own mean, or a still background would drown what moves. All are scaled alike."""
        pooled = jnp.broadcast_to(moments.variance.mean(), moments.variance.shape)
        return moments._replace(variance=pooled).scaler if self.sees_images else moments.scaler

    def _standing(self, state: State, outcome: Outcome, excess: jax.Array, mean_square: jax.Array) -> Standing:
        """Under limits, discrete choices are kept in play at first. Else the first safe habit ends the search."""
        if not (self.heeds_limits and outcome.cost.size and state.actors[0].log_spread is None):
            return Standing(excess, None)
        halfway = _COOLING_STEPS / outcome.valid.size, _LENIENT_UPDATES
        heat, lenience = (1 / (1 + (state.updates / updates) ** 4) for updates in halfway)
        # If entropy's worth grew with the penalty, so would the cost of acting at random, and so the multiplier.
        earned = mean_over(outcome.valid, outcome.reward**2)
        share = jnp.where(earned > 0, jnp.minimum(_MOST_PENALISED * jnp.sqrt(earned / mean_square), 1), 1)
        warmth = share * (_LAST_WARMTH + (_FIRST_WARMTH - _LAST_WARMTH) * heat)
        return Standing(excess * (1 - _FIRST_LENIENCE * lenience), self.settings.entropy_weight * warmth)


def _scaled_excess(signal: Signal, scales: jax.Array) -> jax.Array:
    """A cost that has never occurred says nothing yet, so it is given plenty of room."""
    return jnp.where(signal.scale > 0, jnp.maximum(signal.excess * signal.scale / scales, -_PLENTY), -_PLENTY)


def _experience(rollout: Rollout, scaler: Scaler, log_spread: jax.Array | None, signals: jax.Array) -> Experience:
    observation, outputs, draw, outcome = rollout
    log_probability = distribution(outputs, log_spread).log_probability(draw)
    ends = outcome.terminated, outcome.terminated | outcome.truncated, outcome.valid
    return Experience(scaler(observation), draw, log_probability, signals, scaler(outcome.observation), *ends)
