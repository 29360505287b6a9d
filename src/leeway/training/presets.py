"""The named algorithms: one learner, a multiplier rule and perhaps a meta-gradient."""

import optax

from leeway.agents.d4pg import D4PG
from leeway.agents.lagrangian import Lagrangian
from leeway.agents.off_policy import OffPolicy
from leeway.core.settings import Settings
from leeway.maths import multipliers


def build(settings: Settings) -> OffPolicy:
    rate = settings.multiplier_rate
    # The meta-gradient shrinks with the step size that it tunes, so the usual epsilon would mask it.
    metal = multipliers.gradient(rate), optax.adam(settings.meta_rate, eps=1e-18)
    rule, meta_optimiser = {
        "auto": (multipliers.relative(rate), None),
        "d4pg": (multipliers.fixed(0.0), None),
        "rs-d4pg": (multipliers.fixed(settings.penalty or 0.0), None),
        "rc-d4pg": (multipliers.gradient(rate), None),
        "pid-d4pg": (multipliers.pid(settings.proportional_gain, rate, settings.derivative_gain), None),
        "metal": metal,
    }[settings.algo]
    auto = settings.algo == "auto"
    learner = D4PG(settings, learns_noise=auto and settings.noise is None)
    return OffPolicy(learner, Lagrangian(learner, rule, meta_optimiser), grades_costs=auto and not settings.flags_only)
