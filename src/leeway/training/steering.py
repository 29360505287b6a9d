"""What finished episodes tell the multipliers."""

from collections.abc import Sequence

import numpy as np

from leeway.agents.off_policy import Feedback
from leeway.core.limits import Limit
from leeway.core.settings import Settings
from leeway.maths.multipliers import Signal
from leeway.training.ledger import Ledger, ratio
from leeway.training.verdict import episodes_to_plan_for

_HEADROOM_ERRORS = 4.0  # Standard errors of the verdict's mean, kept clear of a limit with no price.
_SETTLING_STEPS = 100_000  # A rollout learner's gains fall from here on, so that it circles its optimum closer.
_RARE_EPISODES, _OWN_GAIN, _LEAST_BOOST = 3, 5.0, 0.02
# Of the return being earned, what the excess may be charged at first and in the end. At 1, idling would do as well.
_CAUTIOUS_SHARES, _BOLDER_UPDATES = (0.4, 0.8), (15_000, 60_000)


class Steering:
    def __init__(self, limits: Sequence[Limit], settings: Settings) -> None:
        self._limits, self._settings = limits, settings
        self._amounts = np.array([limit.amount for limit in limits])
        self._hard = np.array([limit.price is None for limit in limits], bool)
        self._prices = np.array([limit.price or 0.0 for limit in limits])
        self._cap = np.full(len(limits), np.inf if settings.max_multiplier is None else settings.max_multiplier)
        self._verdict_episodes = episodes_to_plan_for(limits, settings)

    def feedback(self, ledger: Ledger, steps: int) -> Feedback:
        count, costs = len(ledger.quiet.returns), len(self._limits)
        signal = Signal(np.zeros((0, costs)), np.zeros(costs), self._cap, self._cap)
        if count:
            signal = self._auto(ledger, steps) if self._settings.multiplier_rule == "relative" else self._plain(ledger)
        excess = np.zeros((self._settings.recent_episodes, costs))
        excess[:count] = signal.excess
        signal = Signal(*(np.asarray(field, np.float32) for field in signal._replace(excess=excess)))
        return Feedback(signal, np.int32(max(count, 1)))

    def rollout_signal(self, ledger: Ledger, steps: int, multipliers: np.ndarray, per_step: bool) -> Signal:
        """The mean over recent episodes. With `per_step`, the scale turns an excess into cost per step."""
        excess, scale, cap, costs = 0 * self._amounts, 0 * self._amounts, self._cap, ledger.quiet.costs
        if len(costs):
            excess = costs.mean(0) - self._amounts
            if self._settings.algo == "auto":
                excess += self._headroom(ledger)
                cap = np.minimum(cap, np.where(self._hard, np.inf, ledger.as_multipliers(self._prices)))
            if per_step:
                scale = ratio(np.ones_like(excess), ledger.as_multipliers(ledger.quiet.lengths.mean()))
            else:
                scale = self._rollout_gain(ledger, steps / _SETTLING_STEPS, multipliers)
        return Signal(*(field.astype(np.float32) for field in (excess, scale, cap, cap)))

    def _rollout_gain(self, ledger: Ledger, age: float, multipliers: np.ndarray) -> np.ndarray:
        """A mean strays far less than single episodes do, so it is measured against its own size.

        That size has a floor. Without it a rare cost would count for less when seen than its absence does.
        """
        costs = ledger.quiet.costs
        floor = _RARE_EPISODES * ledger.spreads(self._limits) / len(costs)
        size = np.max([np.abs(self._amounts), np.abs(costs).mean(0), floor], axis=0)
        # The natural size is a rough guide, so a multiplier's own soon takes over. Past it, the penalty drowns the
        # reward, and the policy that is left may break the limit more. So there the multiplier slows down.
        own = ratio(multipliers, self._natural_multipliers(ledger))
        boost = 1 / np.maximum(1 / (_OWN_GAIN * own + _LEAST_BOOST + 1 / (1 + age**2)), own**2)
        return self._gain(ledger, size * (1 + age) ** 0.5 / boost)

    def _gain(self, ledger: Ledger, excess_size: np.ndarray) -> np.ndarray:
        """Frees a rate from the units of reward and cost: a multiplier's natural size, over that of an excess."""
        natural = self._natural_multipliers(ledger)
        return np.ones_like(natural) if self._settings.raw_gains else ratio(natural, excess_size)

    def _natural_multipliers(self, ledger: Ledger) -> np.ndarray:
        return ledger.as_multipliers(ledger.natural_prices(self._limits))

    def _headroom(self, ledger: Ledger) -> np.ndarray:
        costs = ledger.quiet.costs
        spread = costs.std(0, ddof=1) if len(costs) > 1 else 0
        return self._hard * _HEADROOM_ERRORS * spread / np.sqrt(self._verdict_episodes)

    def _plain(self, ledger: Ledger) -> Signal:
        """With rewards and costs of 0 to 1 and a per-step limit, the scale comes to about 1."""
        scale = self._gain(ledger, ledger.spreads(self._limits))
        return Signal(ledger.quiet.costs - self._amounts, scale, self._cap, self._cap)

    def _auto(self, ledger: Ledger, steps: int) -> Signal:
        """A penalty that comes early or large makes doing nothing the best policy in reach.

        So caution ties it to what the policy earns above the worst return seen. That caps a priced
        multiplier, and only slows one whose limit has to be met.
        """
        costs, headroom = ledger.quiet.costs, self._headroom(ledger)
        earned = ledger.quiet.returns.mean() - ledger.return_range[0]
        standing = earned / (np.ptp(ledger.return_range) or 1.0)
        excess = np.maximum(costs.mean(0) - self._amounts, 1e-6 * ledger.spreads(self._limits))
        share = np.interp(steps / self._settings.steps_per_update, _BOLDER_UPDATES, _CAUTIOUS_SHARES)
        caution = ledger.as_multipliers(share * earned * standing**2 / excess)
        cap = np.where(self._hard, np.inf, np.minimum(ledger.as_multipliers(self._prices), caution))
        scale = self._natural_multipliers(ledger)
        lag = ledger.quiet.lengths.mean() * self._settings.envs / self._settings.steps_per_update
        return Signal(costs + headroom - self._amounts, scale, np.minimum(cap, self._cap), caution, lag)
