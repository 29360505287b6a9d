"""A ring of n-step transitions that lives on the device."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp

from leeway.core.transition import Outcome, Transition
from leeway.maths.returns import n_step_sums


class Batch(NamedTuple):
    """N-step transitions. Reward and cost stay apart, so that replay holds no stale multiplier."""

    observation: jax.Array
    action: jax.Array
    reward: jax.Array
    cost: jax.Array
    discount: jax.Array
    next_observation: jax.Array


class Replay(NamedTuple):
    rows: jax.Array  # A transition's fields side by side, so that a sample is one gather.
    added: jax.Array
    window: Transition  # The last n steps of each copy, oldest first.

    @property
    def size(self) -> jax.Array:
        return jnp.minimum(self.added, len(self.rows))


def init(capacity: int, n_step: int, example: Transition) -> Replay:
    window = jax.tree.map(lambda field: jnp.zeros_like(field, shape=(n_step, *field.shape)), example)
    width = jax.eval_shape(partial(_rows, discount=1.0), window).shape[1]
    return Replay(jnp.zeros((capacity, width)), jnp.zeros((), jnp.int32), window)


def add(replay: Replay, step: Transition, discount: float) -> Replay:
    """Take in one step of every copy, and store the n-step transitions that it completes."""
    window = jax.tree.map(lambda old, new: jnp.concatenate([old[1:], new[None]]), replay.window, step)
    rows = _rows(window, discount)
    keep = window.outcome.valid[0]
    capacity = len(replay.rows)
    slots = jnp.where(keep, (replay.added + jnp.cumsum(keep) - 1) % capacity, capacity)
    return Replay(replay.rows.at[slots].set(rows, mode="drop"), replay.added + keep.sum(), window)


def sample(replay: Replay, draws: jax.Array, bonus_weight: float = 0.0) -> Batch:
    """A transition for each of `draws`, which are random non-negative integers."""
    rows = replay.rows[draws % replay.size]
    observed, acted = replay.window.observation.shape[-1], replay.window.action.shape[-1]
    reward_at, discount_at = observed + acted, -observed - 1
    return Batch(
        observation=rows[:, :observed],
        action=rows[:, observed:reward_at],
        reward=rows[:, reward_at] + bonus_weight * rows[:, reward_at + 1],
        cost=rows[:, reward_at + 2 : discount_at],
        discount=rows[:, discount_at],
        next_observation=rows[:, -observed:],
    )


def _rows(window: Transition, discount: float) -> jax.Array:
    return jax.vmap(partial(_row, discount=discount), in_axes=1)(window)


def _row(steps: Transition, discount: float) -> jax.Array:
    outcome: Outcome = steps.outcome
    signals = jnp.column_stack([outcome.reward, steps.bonus, outcome.cost])
    sums, onward, last = n_step_sums(signals, outcome.terminated, outcome.truncated, outcome.valid, discount)
    fields = [steps.observation[0], steps.action[0], sums, onward[None], outcome.observation[last]]
    return jnp.concatenate(fields)
