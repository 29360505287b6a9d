"""A rollout as its learners see it, and the arithmetic that they share."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.typing import ArrayLike

from leeway.core.network import Network
from leeway.core.spaces import Spaces
from leeway.maths.returns import v_trace

_FIRST_LOG_SPREAD = -0.5

type Diagnostics = dict[str, jax.Array]


class Experience(NamedTuple):
    """Fields lead with time and then copies. Observations are standardised."""

    observation: jax.Array
    draw: jax.Array
    log_probability: jax.Array  # Of the draw, under the policy that acted.
    signals: jax.Array  # Scaled, with a column for each of the learner's critics.
    next_observation: jax.Array
    terminated: jax.Array
    ended: jax.Array
    valid: jax.Array

    def next_values(self, values: jax.Array, value_of: Callable[[jax.Array], jax.Array]) -> jax.Array:
        """Most are the following step's `values`. Those after a termination are never read."""
        missing = (self.ended & ~self.terminated).any(1) | (np.arange(len(values)) == len(values) - 1)

        def at_time(step: tuple[jax.Array, ...]) -> jax.Array:
            is_missing, observation, following = step
            return jax.lax.cond(is_missing, lambda: value_of(observation), lambda: following)

        return jax.lax.map(at_time, (missing, self.next_observation, jnp.roll(values, -1, 0)))

    def advantages(
        self,
        values: jax.Array,
        next_values: jax.Array,
        discount: ArrayLike,
        trace: ArrayLike,
        ratios: ArrayLike = 1.0,
        clipping: ArrayLike = 1.0,
    ) -> jax.Array:
        """With a column for each of `values`. Adding those gives the critic's targets."""
        errors = self.signals + discount * ~self.terminated[..., None] * next_values - values
        onward = discount * (self.valid & ~self.ended)[..., None]
        return v_trace(jnp.where(self.valid[..., None], errors, 0), onward, trace, ratios, clipping)


class Standing(NamedTuple):
    """What the limits ask of an update."""

    excess: jax.Array  # Of each cost signal over its limit, per step.
    temperature: jax.Array | None  # The worth of entropy, in the signals' units. None leaves that to the learner.


class Learner(Protocol):
    """What `on_policy` needs. `order` has a row for each minibatch."""

    @property
    def longest_discount(self) -> float:
        """Of any value that it is expected to learn."""
        ...

    def draw_weights(self, rng: np.random.Generator, spaces: Spaces, signals: int) -> Any: ...

    def init(self, weights: Any, example: Experience) -> Any: ...

    def update(
        self, state: Any, experience: Experience, standing: Standing, order: jax.Array
    ) -> tuple[Any, Diagnostics]: ...

    def acting(self, state: Any) -> tuple[Network, jax.Array | None]:
        """The policy's network, and its log spread if actions are continuous."""
        ...


def first_log_spread(spaces: Spaces, *leading: int) -> Any:
    return None if spaces.discrete else np.full((*leading, spaces.action_width), _FIRST_LOG_SPREAD, np.float32)


def mean_over(valid: jax.Array, values: jax.Array) -> jax.Array:
    """The mean over the steps that happened. Trailing axes of `values` stay."""
    weights = valid / jnp.maximum(valid.sum(), 1)
    return jnp.tensordot(weights, values, valid.ndim)


def rows_of[Fields](samples: Fields) -> Fields:
    """With time and copies as one axis."""
    return jax.tree.map(lambda field: field.reshape(-1, *field.shape[2:]), samples)


def descend_minibatches(
    loss: Callable[[Any, Any], tuple[jax.Array, Diagnostics]],
    optimiser: optax.GradientTransformation,
    start: tuple[Any, optax.OptState],
    samples: Any,
    order: jax.Array,
) -> tuple[tuple[Any, optax.OptState], Diagnostics]:
    """Take the weights and optimiser state in `start` through a step for each row of `order`."""
    rows = rows_of(samples)

    def step(carry: tuple[Any, optax.OptState], chosen: jax.Array) -> tuple[tuple[Any, optax.OptState], Diagnostics]:
        weights, memory = carry
        gradient, diagnostics = jax.grad(loss, has_aux=True)(weights, jax.tree.map(lambda field: field[chosen], rows))
        change, memory = optimiser.update(gradient, memory)
        return (optax.apply_updates(weights, change), memory), diagnostics

    end, diagnostics = jax.lax.scan(step, start, order)
    return end, jax.tree.map(jnp.mean, diagnostics)
