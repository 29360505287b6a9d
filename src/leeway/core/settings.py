"""How to train. Each field is a flag of `leeway train` and a keyword of `leeway.train`."""

import math
import numbers
import re
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, get_args

from leeway.core.algorithms import ALGORITHMS
from leeway.core.errors import InputError, unknown

PRESETS: dict[str, dict[str, Any]] = {
    "laptop": {},
    # Recalled from Calian et al. and filled in from Acme's D4PG; not checked against the paper.
    "paper": {
        "steps": 20_000_000,
        "actor_layers": "256,256,256",
        "critic_layers": "512,512,256",
        "atoms": 51,
        "n_step": 5,
        "batch_size": 256,
        "learning_rate": 1e-4,
        "learning_rate_halving": None,
        "target_rate": 1.0,
        "target_period": 100,
        "noise": 0.3,
        "recent_episodes": 100,
        "select_from": 0.0,
    },
}
_BY_SIZE, _MANY_ACTIONS, _BY_DEVICE = "by-size", 16, 0


def _within(default: Any, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Settings:
    """How to train."""

    algo: str = "auto"
    """The algorithm; `leeway list` shows them. The others change some of the defaults below."""
    steps: int = _within(400_000, 1, 2**31 - 2**20)
    """Environment steps to train for, over all copies."""
    seed: int = _within(0, 0, 2**32 - 1)
    """The same seed gives the same run on the same machine."""
    episodes: int | None = _within(None, 2, 1_000_000)
    """Fresh episodes behind the verdict. Unset: 100, or more if a chance limit needs them."""
    unconstrained: bool = False
    """Train with no limit at all."""
    select_from: float = _within(0.25, 0, 1)
    """Ship the best policy of this last share of training. 0 ships the last one."""
    preset: str = "laptop"
    """The defaults of the other settings: laptop, or paper for the MetaL paper's recalled sizes."""

    penalty: float | None = _within(None, 0)
    """The fixed multiplier of rs-d4pg, in reward per unit of cost."""
    multiplier_rate: float = _within(1e-4, 0)
    """The multipliers' step size per update (alpha_1), and PID's integral gain."""
    multiplier_rule: str = "relative"
    """How auto and the IMPALA family move their multipliers: gradient, pid or, for auto alone, relative."""
    raw_gains: bool = False
    """Use the multiplier rate and PID gains as given, not scaled to the spread of returns and costs."""
    max_multiplier: float | None = _within(None, 0)
    """A cap on every learned multiplier."""
    flags_only: bool = False
    """Keep auto from learning from how far a signal is past its bound. The other algorithms never do."""
    plain_rewards: bool = False
    """Keep auto from magnifying faint rewards at first. The other algorithms never do."""
    fixed_discount: bool = False
    """Keep auto from lengthening its horizon under limits. The other algorithms never do."""
    whole_episodes: bool = False
    """Keep auto from cutting exploring episodes short. The other algorithms never do."""
    recent_episodes: int = _within(4, 1, 10_000)
    """How many of the latest noise-free episodes the multipliers respond to."""
    proportional_gain: float = _within(0.5, 0)
    """PID's gain on the excess over the limit."""
    derivative_gain: float = _within(0.25, 0)
    """PID's gain on a rise in cost."""
    meta_rate: float = _within(2e-3, 0, 1)
    """Adam's rate for whatever a meta-gradient tunes."""
    validation_size: int = _within(64, 1, 65_536)
    """Samples that MetaL holds out of each update, on top of the batch."""

    actor_layers: str = "128,128"
    """The actor's hidden widths."""
    critic_layers: str = _BY_SIZE
    """The critic's hidden widths. by-size is 128,128, or 256,256 for more than 16 actions."""
    atoms: int = _within(51, 2, 1_001)
    """Points in the critic's value distribution."""
    discount: float = _within(0.99, 0, 0.99999)
    """The learner's discount per step."""
    n_step: int = _within(4, 1, 100)
    """Steps of real reward in each target."""
    batch_size: int = _within(_BY_DEVICE, 0, 65_536)
    """Samples in each update. 0 is 128, or 512 on a GPU."""
    learning_rate: float = _within(1e-3, 0, 1)
    """Adam's first rate, for actor and critic."""
    learning_rate_halving: int | None = _within(40_000, 1)
    """Updates until the rate has halved; it falls as 1 / (1 + updates / this), to a quarter."""
    target_rate: float = _within(0.02, 0, 1)
    """How far the target networks move towards the trained ones; 1 copies them."""
    target_period: int = _within(1, 1)
    """Updates between moves of the target networks."""
    noise: float | None = _within(None, 0)
    """Standard deviation of exploration noise, where actions span -1 to 1. Unset: 0.3, but auto learns it."""

    unroll: int = _within(128, 1, 100_000)
    """Steps of each copy in a rollout."""
    epochs: int = _within(5, 1, 100)
    """Passes over each rollout, for PPO and for CPO's critics."""
    trace: float = _within(0.95, 0, 1)
    """The lambda of GAE and V-trace."""
    entropy_weight: float = _within(0.01, 0)
    """A rollout learner's bonus for a random policy. CPO has none for continuous actions."""
    ratio_clip: float = _within(0.2, 0, 1)
    """How far PPO lets a probability ratio move from 1."""
    trust_region: float = _within(0.01, 1e-8, 1)
    """The most KL divergence in a step of CPO."""
    lag: int = _within(0, 0, 32)
    """How many updates old the weights that act in a rollout are."""
    tune: str = "gamma,lambda"
    """What meta-impala tunes: the discount gamma, the trace lambda, or both."""
    reference_discount: float = _within(0.995, 0, 1)
    """The discount that meta-impala and STAC judge their updates by."""

    envs: int = _within(16, 2, 4_096)
    """Copies of the environment. With replay, a quarter act without noise, to measure the policy."""
    learn_every: int = _within(4, 1, 64)
    """Steps of each copy between calls of a replay learner. Each call makes all the updates that are due."""
    steps_per_update: float = _within(4.0, 0.01)
    """Environment steps for each update from replay. Lower it when steps are slow."""
    warmup_steps: int = _within(2_000, 0)
    """Steps of random actions before learning starts."""
    replay_size: int = _within(1_000_000, 4_096)
    """The most transitions kept."""
    log_every: int = _within(4_000, 1)
    """Steps between rows of metrics.csv."""

    @classmethod
    def of(cls, **given: Any) -> Settings:
        """The defaults of the chosen algorithm and preset, with `given` laid over it, checked."""
        known = {setting.name: setting for setting in fields(cls)}
        for name, value in given.items():
            if name not in known:
                raise unknown("setting", name, known, "`leeway train --help` lists the settings.")
            given[name] = _checked(name, value, known[name].type, known[name].metadata.get("range"))
        settings = replace(cls.defaults(given.get("algo", cls.algo), given.get("preset", cls.preset)), **given)
        settings._check_choices()
        return settings

    @classmethod
    def defaults(cls, algo: str, preset: str) -> Settings:
        if algo not in ALGORITHMS:
            raise unknown("algorithm", algo, ALGORITHMS)
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        return cls(**{**ALGORITHMS[algo].defaults, **PRESETS[preset], "algo": algo, "preset": preset})

    def changed(self, **changes: Any) -> Settings:
        return self.of(**{**asdict(self), **changes})

    def sized(self, action_width: int, accelerated: bool = False) -> Settings:
        """With the sizes that were left to the task and to the device."""
        critic = "256,256" if action_width > _MANY_ACTIONS else "128,128"
        return replace(
            self,
            critic_layers=critic if self.critic_layers == _BY_SIZE else self.critic_layers,
            batch_size=(512 if accelerated else 128) if self.batch_size == _BY_DEVICE else self.batch_size,
        )

    def _check_choices(self) -> None:
        rules = ["gradient", "pid"] + ["relative"] * (self.algo == "auto")
        if self.multiplier_rule not in rules:
            raise unknown(f"multiplier rule of {self.algo}:", self.multiplier_rule, rules)
        if self.algo == "rs-d4pg" and self.penalty is None:
            raise InputError("rs-d4pg needs its fixed weight on cost. Give one, such as --penalty 0.1.")
        if self.algo != "rs-d4pg" and self.penalty is not None:
            raise InputError(f"{self.algo} takes no --penalty. Use --algo rs-d4pg, or leave it out.")
        widths(self.actor_layers), widths(self.sized(1).critic_layers), tuned_names(self.tune)


def tuned_names(tune: str) -> list[str]:
    """Read "gamma,lambda"."""
    settings = {"gamma": "discount", "lambda": "trace"}
    names = tune.lower().replace(" ", "").split(",")
    for name in names:
        if name not in settings:
            raise unknown("hyperparameter to tune:", name, settings, "Give gamma, lambda or gamma,lambda.")
    return [setting for name, setting in settings.items() if name in names]


def widths(layers: str) -> tuple[int, ...]:
    """Read "256,256"."""
    if not re.fullmatch(r"[1-9]\d{0,3}(,[1-9]\d{0,3}){0,15}", layers.replace(" ", "")):
        raise InputError(f"Layers are up to 16 widths from 1 to 9999, such as 256,256, not {layers!r}.")
    return tuple(int(width) for width in layers.split(","))


def _checked(name: str, value: Any, annotation: Any, span: tuple[float, float] | None) -> Any:
    kind, *optional = get_args(annotation) or [annotation]
    if value is None and optional:
        return None
    if span is not None:
        return checked_number(name, value, kind, *span)
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {'true or false' if kind is bool else 'text'}, not {value!r}.")
    return value


def checked_number(name: str, value: Any, kind: type, low: float, high: float = math.inf) -> Any:
    """`value` as a plain `kind` (int or float), if it is one from `low` to `high`."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and kind(value) == value and low <= value <= high):
        span = f"of {low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise InputError(f"{name} must be a {'whole ' * (kind is int)}number {span}, not {value!r}.")
    return kind(value)
