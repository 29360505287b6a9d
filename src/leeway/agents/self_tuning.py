"""IMPALA with hyperparameters tuned by meta-gradients: Xu et al. 2018, and STAC (Zahavy et al. 2020)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.lax import stop_gradient

from leeway.agents.experience import Diagnostics, Experience, Standing, mean_over
from leeway.agents.impala import Hyperparameters, Impala, State, Weights
from leeway.core.settings import tuned_names
from leeway.maths.meta import meta_gradient

_NEARLY_ONE = 0.99  # A sigmoid that starts closer to 1 could hardly move.
_LONGEST = 0.999  # A reference discount may be 1.


class Tuning(NamedTuple):
    logits: dict[str, jax.Array]  # By hyperparameter, with one for each head.
    optimiser: optax.OptState
    held_back: Experience | None = None


@dataclass(frozen=True)
class SelfTuning(Impala, ABC):
    @abstractmethod
    def tuned(self) -> Sequence[str]:
        """The names of the hyperparameters."""

    @abstractmethod
    def outer_loss(self, before: State, after: State, steps: Experience, frozen: State) -> jax.Array:
        """Its targets come from `frozen`."""

    @property
    def longest_discount(self) -> float:
        return max(self.settings.discount, min(self.settings.reference_discount, _LONGEST))

    @property
    def meta_optimiser(self) -> optax.GradientTransformation:
        return optax.adam(self.settings.meta_rate, eps=1e-12)

    def init(self, weights: Weights, example: Experience) -> State:
        first = {"discount": self.settings.discount, "trace": min(self.settings.trace, _NEARLY_ONE)}
        shares = {name: jnp.zeros(self.heads) + first.get(name, _NEARLY_ONE) for name in self.tuned()}
        logits = {name: jax.scipy.special.logit(share.clip(1e-3, 1 - 1e-5)) for name, share in shares.items()}
        return super().init(weights, example)._replace(tuning=Tuning(logits, self.meta_optimiser.init(logits)))

    def inner_update(self, state: State, logits: dict[str, jax.Array], steps: Experience) -> tuple[State, Diagnostics]:
        return self.descend(state, steps, self.hyperparameters(state.tuning._replace(logits=logits)))

    def tune(self, state: State, training: Experience, validation: Experience) -> tuple[State, Diagnostics]:
        logits, memory, _ = state.tuning
        gradient, updated = meta_gradient(
            lambda logits: self.inner_update(state, logits, training),
            lambda updated: self.outer_loss(state, updated[0], validation, frozen=stop_gradient(updated[0])),
            logits,
        )
        after, diagnostics = updated
        change, memory = self.meta_optimiser.update(gradient, memory)
        tuning = state.tuning._replace(logits=optax.apply_updates(logits, change), optimiser=memory)
        tuned = {name: getattr(self.hyperparameters(tuning), name)[0] for name in logits}
        return after._replace(tuning=tuning), diagnostics | tuned


@dataclass(frozen=True)
class MetaImpala(SelfTuning):
    """Each rollout first validates the update made from the one before, and is then trained on.

    A second head learns only a value, at the reference discount, so that the outer advantage is unbiased.
    """

    heads: int = 2
    conditioned: bool = True

    def tuned(self) -> Sequence[str]:
        return tuned_names(self.settings.tune)

    def hyperparameters(self, tuning: Any) -> Hyperparameters:
        shares = {name: jax.nn.sigmoid(logit[0]) for name, logit in tuning.logits.items()}
        own = super().hyperparameters(tuning)._replace(**shares)
        reference = own._replace(
            discount=self.settings.reference_discount, trace=1.0, policy_weight=0.0, entropy_weight=0.0
        )
        return Hyperparameters(*(jnp.array(pair) for pair in zip(own, reference, strict=True)))

    def descend(self, state: State, steps: Experience, hyper: Hyperparameters) -> tuple[State, Diagnostics]:
        """A short horizon has small advantages, which the entropy and the second head would otherwise swamp."""
        discounts = jnp.minimum(self.hyperparameters(state.tuning).discount, self.longest_discount)
        gains = jnp.sqrt((1 - discounts) / (1 - self.longest_discount))
        weighted = hyper._replace(value_weight=gains * hyper.value_weight, policy_weight=gains * hyper.policy_weight)
        return super().descend(state, steps, weighted)

    def predict(self, state: State, observation: jax.Array) -> tuple[Any, jax.Array]:
        """Both values are those of the first head's policy."""
        policy, values = super().predict(state, observation)
        return jax.tree.map(lambda field: field[..., [0, 0], :], policy), values

    def init(self, weights: Weights, example: Experience) -> State:
        state = super().init(weights, example)
        return state._replace(tuning=state.tuning._replace(held_back=jax.tree.map(jnp.zeros_like, example)))

    def update(
        self, state: State, experience: Experience, standing: Standing, order: jax.Array
    ) -> tuple[State, Diagnostics]:
        state, diagnostics = self.tune(state, state.tuning.held_back, experience)
        return state._replace(tuning=state.tuning._replace(held_back=experience)), diagnostics

    def outer_loss(self, before: State, after: State, steps: Experience, frozen: State) -> jax.Array:
        policy_gradient = Hyperparameters(self.settings.reference_discount, 1.0, 1.0, 0.0, 1.0, 0.0)
        return self.losses(after, steps, policy_gradient, frozen)[0][1]


@dataclass(frozen=True)
class Stac(SelfTuning):
    """With three heads it is STACX."""

    @property
    def outer(self) -> Hyperparameters:
        return Hyperparameters(self.settings.reference_discount, 1.0, 1.0, 0.25, 1.0, self.settings.entropy_weight)

    def tuned(self) -> Sequence[str]:
        return Hyperparameters._fields

    def hyperparameters(self, tuning: Any) -> Hyperparameters:
        most = self.outer._replace(discount=1.0)._asdict()
        return Hyperparameters(**{name: most[name] * jax.nn.sigmoid(logit) for name, logit in tuning.logits.items()})

    def update(
        self, state: State, experience: Experience, standing: Standing, order: jax.Array
    ) -> tuple[State, Diagnostics]:
        return self.tune(state, experience, experience)

    def outer_loss(self, before: State, after: State, steps: Experience, frozen: State) -> jax.Array:
        losses, _, new = self.losses(after, steps, self.outer, frozen)
        old, _ = self.predict(before, steps.observation)
        return (losses + mean_over(steps.valid, new.divergence(old)))[0]
