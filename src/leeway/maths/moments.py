"""A running mean and variance (Chan et al. 1979)."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from leeway.core.network import Scaler


class Moments(NamedTuple):
    seen: jax.Array
    mean: jax.Array
    variance: jax.Array

    @classmethod
    def empty(cls, width: int) -> Moments:
        return cls(jnp.zeros(()), jnp.zeros(width), jnp.zeros(width))

    def add(self, rows: jax.Array) -> Moments:
        """Moments of width 1 pool all columns."""
        rows = rows.reshape(-1, len(self.mean))
        seen = self.seen + len(rows)
        share = len(rows) / seen
        shift = rows.mean(0) - self.mean
        variance = (1 - share) * self.variance + share * rows.var(0) + share * (1 - share) * shift**2
        return Moments(seen, self.mean + share * shift, variance)

    @property
    def scaler(self) -> Scaler:
        """Its deviation is floored, so that rounding error in a constant column is not blown up into a signal."""
        return Scaler(self.mean, self.variance**0.5 + 1e-5 * abs(self.mean) + 1e-8)
