"""What a stochastic policy draws from. A draw is the network's outputs with noise added, as `core.network` makes it."""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

# Past these, a policy has too little slope left to answer a multiplier that rises later.
_LARGEST_DRIVE, _LEAST_LOG_PROBABILITY = 3.0, -5.0


def drive_saturation(drive: jax.Array) -> jax.Array:
    """A penalty on inputs to tanh."""
    return jnp.mean(jax.nn.relu(jnp.abs(drive) - _LARGEST_DRIVE) ** 2, -1)


class Categorical(NamedTuple):
    """The action is the draw's largest entry."""

    logits: jax.Array

    def log_probability(self, draw: jax.Array) -> jax.Array:
        return jnp.take_along_axis(jax.nn.log_softmax(self.logits), draw.argmax(-1, keepdims=True), -1)[..., 0]

    def entropy(self) -> jax.Array:
        return -(jax.nn.softmax(self.logits) * jax.nn.log_softmax(self.logits)).sum(-1)

    def saturation(self) -> jax.Array:
        shortfall = _LEAST_LOG_PROBABILITY - math.log(self.logits.shape[-1]) - jax.nn.log_softmax(self.logits)
        return jnp.mean(jax.nn.relu(shortfall) ** 2, -1)

    def divergence(self, other: Categorical) -> jax.Array:
        """KL(self || other)."""
        ours, theirs = jax.nn.log_softmax(self.logits), jax.nn.log_softmax(other.logits)
        return (jnp.exp(ours) * (ours - theirs)).sum(-1)


class Gaussian(NamedTuple):
    """The action is the draw's tanh, which leaves probability ratios and divergences as they are."""

    mean: jax.Array
    log_spread: jax.Array

    def log_probability(self, draw: jax.Array) -> jax.Array:
        distance = (draw - self.mean) * jnp.exp(-self.log_spread)
        return -(distance**2 / 2 + self.log_spread + math.log(2 * math.pi) / 2).sum(-1)

    def entropy(self) -> jax.Array:
        """For each dimension on average, so that one weight suits any width."""
        return jnp.broadcast_to(self.log_spread, self.mean.shape).mean(-1) + math.log(2 * math.pi * math.e) / 2

    def saturation(self) -> jax.Array:
        return drive_saturation(self.mean)

    def divergence(self, other: Gaussian) -> jax.Array:
        gap, distance = self.log_spread - other.log_spread, (self.mean - other.mean) * jnp.exp(-other.log_spread)
        return ((jnp.exp(2 * gap) + distance**2 - 1) / 2 - gap).sum(-1)


def distribution(outputs: jax.Array, log_spread: jax.Array | None) -> Any:
    return Categorical(outputs) if log_spread is None else Gaussian(outputs, log_spread)
