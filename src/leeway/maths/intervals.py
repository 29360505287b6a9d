"""95% intervals. scipy.stats has them too, but takes a second to import."""

from typing import NamedTuple

import numpy as np
import scipy

_TAIL, _RESAMPLES = 0.025, 4_000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def bootstrap_mean(samples: np.ndarray) -> Interval:
    """A percentile bootstrap interval. The same samples always give the same one."""
    rng, batches = np.random.default_rng(0), np.array_split(range(_RESAMPLES), 1 + len(samples) // 1_000)
    means = np.concatenate([rng.choice(samples, (len(batch), len(samples))).mean(1) for batch in batches])
    return Interval(float(np.mean(samples)), *np.quantile(means, [_TAIL, 1 - _TAIL]).tolist())


def exact_binomial(events: int, trials: int) -> Interval:
    """The Clopper-Pearson interval."""
    low = scipy.special.betaincinv(events, trials - events + 1, _TAIL) if events else 0
    high = scipy.special.betaincinv(events + 1, trials - events, 1 - _TAIL) if events < trials else 1
    return Interval(events / trials, float(low), float(high))


def resampling_weights(count: int, rng: np.random.Generator) -> np.ndarray:
    """A row for each bootstrap resample: the share of it that each of `count` samples makes up."""
    return rng.multinomial(count, np.full(count, 1 / count), size=1_000) / count
