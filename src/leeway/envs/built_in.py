"""The built-in tasks by name, and each as a plain Gymnasium environment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from leeway.core.errors import InputError, unknown
from leeway.core.limits import Limit
from leeway.core.settings import checked_number
from leeway.envs import rover, velocity
from leeway.envs.rwrl import RwrlEnvs, constraint_names
from leeway.envs.rwrl_domains import DOMAINS
from leeway.envs.simulations import Simulations

_ONLY_COPY = np.ones(1, bool)

type BuiltInEnvs = Simulations | rover.RoverEnvs


class BuiltIn(NamedTuple):
    default_limit: Limit
    constraints: list[str]
    needs_opengl: bool = True  # To be drawn.


TASKS = {
    **{
        name: BuiltIn(Limit(*domain.default_limit, "step", price=1000.0), constraint_names(domain))
        for name, domain in DOMAINS.items()
    },
    **dict.fromkeys(velocity.ROBOTS, BuiltIn(Limit("velocity", 25.0, "episode"), velocity.CONSTRAINTS)),
    rover.NAME: BuiltIn(Limit(rover.CONSTRAINT, 0.01, "chance"), [rover.CONSTRAINT], needs_opengl=False),
}


def checked_safety(task: str, safety: float | None) -> float | None:
    """The coefficient for a Real-World RL task, and None for any other."""
    if task in DOMAINS:
        return checked_number("safety", 1.0 if safety is None else safety, float, 0, 1)
    if safety is not None:
        remedy = "--safety scales the constraints of Real-World RL tasks only; for your own, use --bound."
        raise unknown("task with a safety coefficient:", task, DOMAINS, remedy)
    return None


def simulate(task: str, safety: float | None, costs: Sequence[str], count: int, threads: int = 1) -> BuiltInEnvs:
    if task == rover.NAME:
        return rover.RoverEnvs(costs, count)
    if task in velocity.ROBOTS:
        return velocity.VelocityEnvs(velocity.ROBOTS[task], costs, count, threads)
    assert safety is not None
    return RwrlEnvs(DOMAINS[task], safety, costs, count, threads)


def make(task: str, *, safety: float | None = None) -> gymnasium.Env:
    """A built-in task as a plain Gymnasium environment."""
    if task not in TASKS:
        raise unknown("built-in task", task, TASKS)
    env = BuiltInEnv(simulate(task, checked_safety(task, safety), costs=(), count=1))
    env.spec = gymnasium.envs.registration.EnvSpec(task, "leeway:make", kwargs={"task": task, "safety": safety})
    return env


class BuiltInEnv(gymnasium.Env):
    """`info[NAME]` is 1.0 on a step that violates NAME, and `info[NAME + "_margin"]` says by how much.

    If the simulation diverges, the episode is truncated at its last real observation, with a reward of
    0 and `info["diverged"]` true.
    """

    def __init__(self, envs: BuiltInEnvs) -> None:
        self._envs = envs
        self.observation_space = envs.spaces.observations
        self.action_space = envs.spaces.actions

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            # Real-World RL's generator, so that a seed gives its starts. It takes 32 bits.
            self._envs.rng.seed(seed % 2**32)
        return self._envs.spaces.unflatten(self._envs.reset(_ONLY_COPY, options)[0]), self._envs.info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        spaces = self._envs.spaces
        if not (spaces.actions.contains(action) if spaces.discrete else np.size(action) == spaces.action_width):
            raise InputError(f"The action {action!r} does not fit {spaces.actions}. Give one from that space.")
        outcome = self._envs.step(np.reshape(action, (1, *spaces.actions.shape)))
        ends = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        info = {**self._envs.info(), "diverged": not outcome.valid[0]}
        return spaces.unflatten(outcome.observation[0]), float(outcome.reward[0]), *ends, info
