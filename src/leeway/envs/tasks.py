"""A problem, checked, together with the means to open its environments."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from leeway.core.errors import InputError, unknown
from leeway.core.limits import Bound, Limit, Prices, with_prices
from leeway.core.problem import Problem
from leeway.core.settings import checked_number
from leeway.envs.batched import Envs
from leeway.envs.plant_group import PlantGroup
from leeway.envs.rwrl import RwrlEnvs, constraint_names
from leeway.envs.rwrl_domains import DOMAINS
from leeway.envs.rwrl_gymnasium import RwrlEnv
from leeway.envs.sources import make_env, name_of, refuse_while_loading

DEFAULT_SAFETY = 1.0
_RWRL_PRICE = 1000.0

TaskLike = str | Callable[..., Any]


@dataclass(frozen=True)
class Task:
    problem: Problem
    factory: Callable[..., Any] | None = None  # Only a name can be saved; this is the thing it names.

    @classmethod
    def define(
        cls,
        task: TaskLike,
        *,
        limits: Mapping[str, str] | None = None,
        bounds: Mapping[str, str] | None = None,
        prices: Prices = None,
        safety: float | None = None,
        env_args: Mapping[str, Any] | None = None,
        max_episode_steps: int | None = None,
        unconstrained: bool = False,
    ) -> "Task":
        """Read a user's words for a problem."""
        name = name_of(task)
        for keyword, given in [("limits", limits), ("bounds", bounds), ("env_args", env_args)]:
            if not isinstance(given, Mapping | None):
                raise InputError(f"{keyword} must map names to values, such as {{'fuel': ...}}, not {given!r}.")
        chosen = tuple(Limit.parse(*item) for item in (limits or {}).items())
        if unconstrained and chosen:
            raise InputError("--unconstrained and --limit contradict each other. Leave one out.")
        if name in DOMAINS:
            safety = DEFAULT_SAFETY if safety is None else safety
            if not chosen and not unconstrained:
                chosen = (Limit(*DOMAINS[name].default_limit, "step", _RWRL_PRICE),)
        ranges = tuple(Bound.parse(*item) for item in (bounds or {}).items())
        problem = Problem(name, with_prices(chosen, prices), ranges, safety, dict(env_args or {}), max_episode_steps)
        return cls(problem, None if isinstance(task, str) else task)

    @classmethod
    def of_run(
        cls,
        saved: Problem,
        task: TaskLike | None = None,
        *,
        safety: float | None = None,
        env_args: Mapping[str, Any] | None = None,
        max_episode_steps: int | None = None,
    ) -> "Task":
        """A saved problem, with whatever is given here laid over it."""
        problem = replace(
            saved,
            task=saved.task if task is None else name_of(task),
            safety=saved.safety if safety is None else safety,
            env_args={**saved.env_args, **(env_args or {})},
            max_episode_steps=saved.max_episode_steps if max_episode_steps is None else max_episode_steps,
        )
        if missing := [key for key in saved.unsaved_env_args if key not in problem.env_args]:
            raise InputError(
                f"The environment's arguments {', '.join(missing)} could not be saved as JSON. "
                "Give them again, with env_args=... or --env-arg."
            )
        return cls(problem, None if isinstance(task, str) else task)

    def __post_init__(self) -> None:
        refuse_while_loading()
        problem = self.problem
        if self.is_built_in:
            _check_built_in(problem)
        elif problem.safety is not None:
            remedy = "--safety scales the constraints of built-in tasks only; for your own, use --bound."
            raise unknown("built-in task", problem.task, DOMAINS, remedy)
        if problem.max_episode_steps is not None:
            checked_number("max_episode_steps", problem.max_episode_steps, int, 1)
        for bound in problem.bounds:
            if bound.name not in problem.cost_names:
                raise InputError(
                    f"The bound on {bound.name!r} has no limit on how often it may be broken. "
                    f"Add one, such as --limit {bound.name}=0.01/step."
                )

    @property
    def is_built_in(self) -> bool:
        return self.problem.task in DOMAINS

    def open(self, count: int, seed: np.random.SeedSequence, threads: int = 1) -> Envs:
        problem = self.problem
        envs: Envs
        if problem.safety is not None:
            envs = RwrlEnvs(DOMAINS[problem.task], problem.safety, problem.cost_names, count, threads)
        else:
            envs = PlantGroup(partial(make_env, problem, self.factory), problem, count)
        envs.seed(seed)
        return envs

    def try_out(self) -> None:
        """Take one step, so that a misspelt cost shows before anything is compiled or written."""
        with closing(self.open(1, np.random.SeedSequence(0))) as envs:
            envs.reset(np.ones(envs.count, bool))
            envs.step(envs.spaces.to_actions(np.zeros((envs.count, envs.spaces.action_width))))


def make(task: str, *, safety: float = DEFAULT_SAFETY) -> gymnasium.Env:
    """A built-in task as a plain Gymnasium environment."""
    if task not in DOMAINS:
        raise unknown("built-in task", task, DOMAINS)
    env = RwrlEnv(task, checked_number("safety", safety, float, 0, 1))
    env.spec = gymnasium.envs.registration.EnvSpec(task, "leeway:make", kwargs={"task": task, "safety": safety})
    return env


def _check_built_in(problem: Problem) -> None:
    checked_number("safety", problem.safety, float, 0, 1)
    names = constraint_names(DOMAINS[problem.task])
    for name in problem.cost_names:
        if name not in names:
            raise unknown(f"cost of {problem.task}", name, names)
    if problem.bounds or problem.env_args or problem.max_episode_steps is not None:
        raise InputError(
            f"{problem.task} is built in and takes no --bound, --env-arg or --max-episode-steps. "
            "Use --safety to tighten its constraints."
        )
