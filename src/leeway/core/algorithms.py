"""The named algorithms. `training.presets` builds them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from leeway.core.spaces import Spaces


# The defaults of `Settings` are auto's. The published methods start from these instead.
_PUBLISHED = {
    "multiplier_rule": "gradient",
    "critic_layers": "128,128",
    "batch_size": 256,
    "steps_per_update": 8.0,
    "learning_rate_halving": 20_000,
}
_IMPALA_FAMILY = "impala", "meta-impala", "stac", "stacx"


class Algorithm(NamedTuple):
    summary: str
    learner: str
    rule: str  # For the multipliers. "chosen" is the setting `multiplier_rule`.
    defaults: Mapping[str, Any] = _PUBLISHED

    @property
    def responds_to_limits(self) -> bool:
        return self.rule not in ("none", "fixed") or self.learner == "cpo"

    @property
    def needs_a_limit(self) -> bool:
        """The IMPALA family takes limits, and also trains without."""
        return (self.rule != "none" or self.learner == "cpo") and self.learner not in _IMPALA_FAMILY


_METAL = _PUBLISHED | {"multiplier_rate": 4e-4}  # Its step size mostly falls, so it starts higher.
_SMALL = {"actor_layers": "64,64", "critic_layers": "64,64"}
_ROLLOUTS = _PUBLISHED | _SMALL | {"steps": 1_000_000, "recent_episodes": 16}
_A2C = _ROLLOUTS | {"unroll": 16, "epochs": 1, "batch_size": 65_536, "trace": 1.0, "learning_rate_halving": 2_000}
_CPO = _ROLLOUTS | {"unroll": 512, "discount": 0.997}  # At 0.99, a robot settles for falling over within its limit.
_IMPALA = _A2C | {"unroll": 20, "lag": 3}
_SELF_TUNING = _IMPALA | {"meta_rate": 1e-3}

ALGORITHMS = {
    "auto": Algorithm(
        "the default, which needs no tuning; cpo or ppo on discrete actions or images", "d4pg", "chosen", {}
    ),
    "d4pg": Algorithm("distributional actor-critic that ignores limits", "d4pg", "none"),
    "rs-d4pg": Algorithm("D4PG on reward - penalty * cost, with a fixed --penalty", "d4pg", "fixed"),
    "rc-d4pg": Algorithm("D4PG with a Lagrange multiplier for each limit", "d4pg", "gradient"),
    "pid-d4pg": Algorithm("D4PG with a PID controller for each multiplier", "d4pg", "pid"),
    "metal": Algorithm("RC-D4PG whose multiplier step sizes are tuned by a meta-gradient", "d4pg", "gradient", _METAL),
    "a2c": Algorithm("advantage actor-critic that ignores limits", "a2c", "none", _A2C),
    "ppo": Algorithm("proximal policy optimisation that ignores limits", "ppo", "none", _ROLLOUTS),
    "rcpo-a2c": Algorithm("A2C with a Lagrange multiplier for each limit", "a2c", "gradient", _A2C),
    "rcpo-ppo": Algorithm("PPO with a Lagrange multiplier for each limit", "ppo", "gradient", _ROLLOUTS),
    "pid-ppo": Algorithm("PPO with a PID controller for each multiplier", "ppo", "pid", _ROLLOUTS),
    "cpo": Algorithm("trust-region steps that keep to the limits", "cpo", "none", _CPO),
    "impala": Algorithm("actor-critic with V-trace, acting on older weights", "impala", "chosen", _IMPALA),
    "meta-impala": Algorithm("IMPALA that tunes its discount and trace", "meta-impala", "chosen", _SELF_TUNING),
    "stac": Algorithm("IMPALA that tunes six hyperparameters", "stac", "chosen", _SELF_TUNING),
    "stacx": Algorithm("STAC with two auxiliary heads", "stacx", "chosen", _SELF_TUNING),
}


def uses_replay(algo: str, spaces: Spaces) -> bool:
    return ALGORITHMS[algo].learner == "d4pg" and not (algo == "auto" and (spaces.discrete or spaces.image))
