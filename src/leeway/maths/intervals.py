"""95% intervals."""

from typing import NamedTuple

import numpy as np
from scipy import stats


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def bootstrap_mean(samples: np.ndarray) -> Interval:
    """A percentile bootstrap interval. The same samples always give the same one."""
    batch = max(1, 2**22 // len(samples))  # Bounds the memory.
    found = stats.bootstrap((samples,), np.mean, n_resamples=4_000, batch=batch, method="percentile", rng=0)
    return Interval(float(np.mean(samples)), *map(float, found.confidence_interval))


def exact_binomial(events: int, trials: int) -> Interval:
    """The Clopper-Pearson interval."""
    low, high = stats.binomtest(events, trials).proportion_ci(method="exact")
    return Interval(events / trials, float(low), float(high))


def resampling_weights(count: int, rng: np.random.Generator) -> np.ndarray:
    """A row for each bootstrap resample: the share of it that each of `count` samples makes up."""
    return rng.multinomial(count, np.full(count, 1 / count), size=1_000) / count
