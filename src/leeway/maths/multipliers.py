"""Rules that set the Lagrange multipliers, one per limit. Each is an init and update pair."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp


class Multipliers(NamedTuple):
    value: jax.Array  # lambda
    log_rate: jax.Array  # MetaL's alpha_lambda; 0 under every other rule.
    memory: Any = ()


class Signal(NamedTuple):
    """What a rule is told about each limit."""

    excess: Any  # J_C - beta
    scale: Any = 1.0  # A factor on the rule's gains; 0 holds the multiplier still.
    cap: Any = jnp.inf
    caution: Any = jnp.inf  # Above this the penalty outweighs much of the reward. Only `relative` heeds it.
    lag: Any = 0.0  # The updates that an episode lasts. Only `relative` heeds this too.


class Rule(NamedTuple):
    init: Callable[[int], Multipliers]
    update: Callable[[Multipliers, Signal], Multipliers]
    step_size: Callable[[Multipliers, Signal], Any]  # The change in lambda for each unit of excess.


def _zeros(count: int, memory: Any = ()) -> Multipliers:
    return Multipliers(jnp.zeros(count), jnp.zeros(count), memory)


def _ascend(multipliers: Multipliers, signal: Signal, step_size: Callable[[Multipliers, Signal], Any]) -> Multipliers:
    value = multipliers.value + step_size(multipliers, signal) * signal.excess
    return multipliers._replace(value=jnp.clip(value, 0, signal.cap))


def fixed(penalty: float) -> Rule:
    """Reward shaping."""
    return Rule(
        init=lambda count: _zeros(count)._replace(value=jnp.zeros(count) + penalty),
        update=lambda multipliers, signal: multipliers,
        step_size=lambda multipliers, signal: 0 * multipliers.value,
    )


def gradient(rate: float) -> Rule:
    """Projected dual ascent (Tessler et al. 2018), with the step size alpha_1 * exp(alpha_lambda)."""

    def step_size(multipliers: Multipliers, signal: Signal) -> jax.Array:
        return rate * signal.scale * jnp.exp(multipliers.log_rate)

    return Rule(_zeros, partial(_ascend, step_size=step_size), step_size)


class _PidMemory(NamedTuple):
    integral: jax.Array
    history: jax.Array  # Smoothed excesses, newest first.
    started: jax.Array


def pid(proportional: float, integral: float, derivative: float, smoothing: float, delay: int) -> Rule:
    """PID-Lagrangian (Stooke et al. 2020). The derivative looks `delay` updates back, and only at rises."""

    def init(count: int) -> Multipliers:
        return _zeros(count, _PidMemory(jnp.zeros(count), jnp.zeros((delay, count)), jnp.zeros(count, bool)))

    def update(multipliers: Multipliers, signal: Signal) -> Multipliers:
        memory, (excess, scale, cap, *_) = multipliers.memory, signal
        history = jnp.where(memory.started, memory.history, excess)
        smoothed = smoothing * history[0] + (1 - smoothing) * excess
        total = jnp.clip(memory.integral + integral * scale * excess, 0, cap)
        rise = jnp.maximum(smoothed - history[-1], 0)
        value = total + scale * (proportional * smoothed + derivative * rise)
        memory = _PidMemory(total, jnp.concatenate([smoothed[None], history[:-1]]), memory.started | (scale > 0))
        return multipliers._replace(value=jnp.clip(value, 0, cap), memory=memory)

    return Rule(init, update, gradient(integral).step_size)


class _RelativeMemory(NamedTuple):
    mean_square: jax.Array  # Of the recent excess.
    updates: jax.Array
    retreats: jax.Array  # The updates in which the multiplier fell.


_RELATIVE_GAIN = 8.0
_SEED_SHARE = 0.1  # Of the scale, so that a multiplier of 0 can grow.
_SIZE_UPDATES, _HALVING_LAG, _HALVING_RETREATS = 2_000, 2_500, 4_000
_CAUTIOUS_PACE, _SETTLED_PACE = 0.4, 0.15


def relative(rate: float) -> Rule:
    """Moves each multiplier by a share of itself, in step with the excess relative to its recent size.

    So it takes as long to double a multiplier, or to close a gap, whatever the size of either. It goes slower
    when episodes report late, which would make it overshoot, and after it has overshot.
    """

    def step_size(multipliers: Multipliers, signal: Signal) -> jax.Array:
        value, _, (mean_square, _, retreats) = multipliers
        pace = jnp.where(value > signal.caution, _CAUTIOUS_PACE, 1) / (1 + signal.lag / _HALVING_LAG)
        pace *= jnp.maximum(1 / (1 + retreats / _HALVING_RETREATS), _SETTLED_PACE)
        per_size = jnp.where(mean_square > 0, jax.lax.rsqrt(mean_square), 0)
        return _RELATIVE_GAIN * rate * pace * (value + _SEED_SHARE * signal.scale) * per_size

    def update(multipliers: Multipliers, signal: Signal) -> Multipliers:
        mean_square, updates, retreats = multipliers.memory
        updates += signal.scale > 0
        retreats += (multipliers.value > 0) & (signal.excess < 0)
        mean_square += (signal.excess**2 - mean_square) / jnp.clip(updates, 1, _SIZE_UPDATES)
        return _ascend(multipliers._replace(memory=_RelativeMemory(mean_square, updates, retreats)), signal, step_size)

    return Rule(lambda count: _zeros(count, _RelativeMemory(*jnp.zeros((3, count)))), update, step_size)
