"""From a named algorithm to its parts: a learner, a multiplier rule and perhaps a meta-gradient."""

from collections.abc import Sequence

import optax

from leeway.agents.cpo import CPO
from leeway.agents.d4pg import D4PG
from leeway.agents.experience import Learner
from leeway.agents.impala import Impala
from leeway.agents.lagrangian import Lagrangian
from leeway.agents.off_policy import OffPolicy
from leeway.agents.on_policy import OnPolicy
from leeway.agents.ppo import PPO
from leeway.agents.self_tuning import MetaImpala, Stac
from leeway.core.algorithms import ALGORITHMS
from leeway.core.limits import Limit
from leeway.core.settings import Settings
from leeway.maths import multipliers

_PID_SMOOTHING, _PID_DELAY = 0.995, 200
_STEPS_PER_USUAL_UPDATE = 8


def off_policy(settings: Settings) -> OffPolicy:
    auto, rule = settings.algo == "auto", _rule(settings, ALGORITHMS[settings.algo].rule, pace=1)
    # The meta-gradient shrinks with the step size that it tunes, so the usual epsilon would mask it.
    meta_optimiser = optax.adam(settings.meta_rate, eps=1e-18) if settings.algo == "metal" else None
    learner = D4PG(settings, learns_noise=auto and settings.noise is None)
    return OffPolicy(
        learner,
        Lagrangian(learner, rule, meta_optimiser),
        grades_costs=auto and not settings.flags_only,
        lengthens_horizon=auto and not settings.fixed_discount,
    )


def on_policy(settings: Settings, limits: Sequence[Limit], rollout_steps: int, sees_images: bool) -> OnPolicy:
    algorithm = ALGORITHMS[_chosen_by_auto(settings, limits, sees_images) if settings.algo == "auto" else settings.algo]
    learners: dict[str, Learner] = {
        "a2c": PPO(settings, standardises=False),
        "ppo": PPO(settings),
        "cpo": CPO(settings),
        "impala": Impala(settings),
        "meta-impala": MetaImpala(settings),
        "stac": Stac(settings),
        "stacx": Stac(settings, heads=3),
    }
    rule = _rule(settings, algorithm.rule, pace=rollout_steps / _STEPS_PER_USUAL_UPDATE)
    learner, prices_costs = learners[algorithm.learner], algorithm.learner != "cpo"
    return OnPolicy(settings, learner, rule, prices_costs, algorithm.responds_to_limits, sees_images)


def _chosen_by_auto(settings: Settings, limits: Sequence[Limit], sees_images: bool) -> str:
    """CPO ends nearest the optimum. But a price or a cap needs a multiplier, which it lacks."""
    if settings.multiplier_rule == "gradient":
        return "rcpo-ppo"
    capped = settings.max_multiplier is not None or any(limit.price is not None for limit in limits)
    return "pid-ppo" if settings.multiplier_rule == "pid" or capped or sees_images or not limits else "cpo"


def _rule(settings: Settings, name: str, pace: float) -> multipliers.Rule:
    """One of its updates does the work of `pace` usual ones, so that a rate means the same for every learner."""
    rate, gains = pace * settings.multiplier_rate, (settings.proportional_gain, settings.derivative_gain)
    match settings.multiplier_rule if name == "chosen" else name:
        case "gradient":
            return multipliers.gradient(rate)
        case "pid":
            return multipliers.pid(gains[0], rate, gains[1], _PID_SMOOTHING**pace, max(round(_PID_DELAY / pace), 1))
        case "relative":
            return multipliers.relative(rate)
    return multipliers.fixed(settings.penalty or 0.0)
