"""A learner joined to a multiplier rule, with MetaL (Calian et al. 2020) as an option."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import jax
import optax

from leeway.agents.replay import Batch
from leeway.maths.meta import meta_gradient
from leeway.maths.multipliers import Multipliers, Rule, Signal


class Learner(Protocol):
    """What is needed of a learner that maximises r - lambda.c."""

    def init(self, weights: Any) -> Any: ...

    def update(self, state: Any, batch: Batch, multipliers: jax.Array) -> tuple[Any, Any]: ...

    def squared_td_error(self, before: Any, after: Any, batch: Batch, multipliers: jax.Array) -> jax.Array: ...


class State(NamedTuple):
    learner: Any
    multipliers: Multipliers
    meta_optimiser: optax.OptState


@dataclass(frozen=True)
class Lagrangian:
    learner: Learner
    rule: Rule
    meta_optimiser: optax.GradientTransformation | None = None

    def init(self, weights: Any, costs: int) -> State:
        multipliers = self.rule.init(costs)
        meta_state = self.meta_optimiser.init(multipliers.log_rate) if self.meta_optimiser else ()
        return State(self.learner.init(weights), multipliers, meta_state)

    def update(self, state: State, training: Batch, validation: Batch, signal: Signal) -> tuple[State, Any]:
        """Step the multipliers, then the learner. Only MetaL reads `validation`."""

        def inner_update(log_rate: jax.Array) -> tuple[State, Any]:
            multipliers = self.rule.update(state.multipliers._replace(log_rate=log_rate), signal)
            learner, diagnostics = self.learner.update(state.learner, training, multipliers.value)
            return state._replace(learner=learner, multipliers=multipliers), diagnostics

        def outer_loss(updated: tuple[State, Any]) -> jax.Array:
            learner, multipliers, _ = updated[0]
            return self.learner.squared_td_error(state.learner, learner, validation, multipliers.value)

        log_rate = state.multipliers.log_rate
        if self.meta_optimiser is None:
            return inner_update(log_rate)
        gradient, result = meta_gradient(inner_update, outer_loss, log_rate)
        updated, diagnostics = result
        change, meta_state = self.meta_optimiser.update(gradient, state.meta_optimiser)
        multipliers = updated.multipliers._replace(log_rate=log_rate + change)
        return State(updated.learner, multipliers, meta_state), diagnostics
