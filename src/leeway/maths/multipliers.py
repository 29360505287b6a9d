"""Rules that set the Lagrange multipliers, one per limit. Each is an init and update pair."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp


class Multipliers(NamedTuple):
    value: jax.Array  # lambda
    log_rate: jax.Array  # MetaL's alpha_lambda; 0 under every other rule.
    memory: Any = ()


class Rule(NamedTuple):
    """`update(multipliers, excess, scale)` takes J_C - beta, and a factor on all of the rule's gains."""

    init: Callable[[int], Multipliers]
    update: Callable[[Multipliers, jax.Array, jax.Array], Multipliers]
    rate: float

    def step_size(self, multipliers: Multipliers, scale: jax.Array) -> jax.Array:
        """alpha_1 * exp(alpha_lambda)."""
        return self.rate * scale * jnp.exp(multipliers.log_rate)


def fixed(penalty: float) -> Rule:
    """Reward shaping."""

    def init(count: int) -> Multipliers:
        return Multipliers(jnp.zeros(count) + penalty, jnp.zeros(count))

    return Rule(init, lambda multipliers, excess, scale: multipliers, 0.0)


def gradient(rate: float, cap: float | None = None) -> Rule:
    """Projected dual ascent (Tessler et al. 2018)."""

    def update(multipliers: Multipliers, excess: jax.Array, scale: jax.Array) -> Multipliers:
        value = multipliers.value + rule.step_size(multipliers, scale) * excess
        return multipliers._replace(value=jnp.clip(value, 0, cap))

    rule = Rule(fixed(0.0).init, update, rate)
    return rule


class _PidMemory(NamedTuple):
    integral: jax.Array
    history: jax.Array  # Smoothed excesses, newest first.
    started: jax.Array


def pid(
    proportional: float,
    integral: float,
    derivative: float,
    cap: float | None = None,
    smoothing: float = 0.995,
    delay: int = 200,
) -> Rule:
    """PID-Lagrangian (Stooke et al. 2020). The derivative looks `delay` updates back, and only at rises."""

    def init(count: int) -> Multipliers:
        memory = _PidMemory(jnp.zeros(count), jnp.zeros((delay, count)), jnp.zeros(count, bool))
        return fixed(0.0).init(count)._replace(memory=memory)

    def update(multipliers: Multipliers, excess: jax.Array, scale: jax.Array) -> Multipliers:
        memory = multipliers.memory
        history = jnp.where(memory.started, memory.history, excess)
        smoothed = smoothing * history[0] + (1 - smoothing) * excess
        total = jnp.clip(memory.integral + integral * scale * excess, 0, cap)
        rise = jnp.maximum(smoothed - history[-1], 0)
        value = total + scale * (proportional * smoothed + derivative * rise)
        memory = _PidMemory(total, jnp.concatenate([smoothed[None], history[:-1]]), scale > 0)
        return multipliers._replace(value=jnp.clip(value, 0, cap), memory=memory)

    return Rule(init, update, integral)
