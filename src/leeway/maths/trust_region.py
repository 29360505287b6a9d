"""CPO's step (Achiam et al. 2017), for any number of limits.

Maximise g.x subject to excess + B.x <= 0 and x.Hx / 2 <= radius. The answer is a blend of the
directions H^-1 g and H^-1 b, so only their inner products are needed.
"""

import numpy as np
import scipy

_RIDGE = 1e-6  # Keeps limits that conflict, or that repeat each other, solvable.
_LOG_PRICE_SPAN = -5.0, 25.0


def blend(gram: np.ndarray, excess: np.ndarray, radius: float) -> np.ndarray:
    """The weight of each direction. `gram` holds their products under H, with the reward's first.

    If nothing in the region meets the limits, the step goes as far towards them as it can.
    """
    gram, lengths = np.asarray(gram, float), np.sqrt(np.diagonal(gram), dtype=float)
    per_length = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    gram = gram * np.outer(per_length, per_length)
    excess = excess * per_length[1:] / np.sqrt(2 * radius)  # In these units the region is the unit ball.
    root = scipy.linalg.cholesky(gram[1:, 1:] + _RIDGE * np.eye(len(excess)))

    def weights(reward_weight: float) -> np.ndarray:
        """The point nearest to this much of the reward's direction that is within the limits."""
        overshoot = excess + reward_weight * gram[0, 1:]
        target = scipy.linalg.solve_triangular(root, overshoot, trans="T")
        duals = scipy.optimize.nnls(root, target)[0] if len(excess) else excess
        return np.array([reward_weight, *-duals])

    def length(point: np.ndarray) -> float:
        return float(np.sqrt(max(point @ gram @ point, 0)))

    def beyond_edge(log_price: float) -> float:
        return length(weights(np.exp(-log_price))) - 1

    low, high = _LOG_PRICE_SPAN
    if beyond_edge(high) >= 0:
        point = weights(0) / length(weights(0))
    else:
        point = weights(np.exp(-(low if beyond_edge(low) <= 0 else scipy.optimize.brentq(beyond_edge, low, high))))
    return point * per_length * np.sqrt(2 * radius)
