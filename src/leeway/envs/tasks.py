"""A problem, checked, together with the means to open its environments."""

import pickle
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv

from leeway.core.errors import InputError, unknown
from leeway.core.limits import Bound, Limit, Prices, with_prices
from leeway.core.machine import usable_cores
from leeway.core.problem import Problem, Source
from leeway.core.settings import Settings, checked_number
from leeway.envs.batched import Envs
from leeway.envs.groups import open_here, open_in_workers
from leeway.envs.plants import Plants
from leeway.envs.rwrl import RwrlEnvs, constraint_names
from leeway.envs.rwrl_domains import DOMAINS
from leeway.envs.rwrl_gymnasium import RwrlEnv
from leeway.envs.sources import refuse_while_loading, source_of
from leeway.envs.vector_plants import Borrowed

DEFAULT_SAFETY = 1.0
_RWRL_PRICE = 1000.0
_SLOW_STEP_SECONDS = 3e-4  # Below this, talking to a worker costs about as much as it saves.
_TRIAL_STEPS, _TRIAL_SECONDS, _MOST_WORKERS = 9, 0.3, 16

TaskLike = str | Callable[..., Any] | VectorEnv
CostFunctions = Mapping[str, Callable[[Any, np.ndarray, Any, Mapping[str, Any]], Any]]


@dataclass(frozen=True)
class Task:
    problem: Problem
    # `tried_out` finds these two.
    workers: int = 0  # Processes that step the copies. Results never depend on it.
    transition_width: int = 0

    @classmethod
    def define(
        cls,
        task: TaskLike,
        *,
        limits: Mapping[str, str] | None = None,
        bounds: Mapping[str, str] | None = None,
        prices: Prices = None,
        costs: CostFunctions | None = None,
        safety: float | None = None,
        env_args: Mapping[str, Any] | None = None,
        max_episode_steps: int | None = None,
        unconstrained: bool = False,
    ) -> "Task":
        """Read a user's words for a problem."""
        source = _task_source(task)
        for keyword, given in [("limits", limits), ("bounds", bounds), ("costs", costs), ("env_args", env_args)]:
            if not isinstance(given, Mapping | None):
                raise InputError(f"{keyword} must map names to values, such as {{'fuel': ...}}, not {given!r}.")
        chosen = tuple(Limit.parse(*item) for item in (limits or {}).items())
        if unconstrained and chosen:
            raise InputError("--unconstrained and --limit contradict each other. Leave one out.")
        if source.name in DOMAINS:
            safety = checked_number("safety", DEFAULT_SAFETY if safety is None else safety, float, 0, 1)
            if not chosen and not unconstrained:
                chosen = (Limit(*DOMAINS[source.name].default_limit, "step", _RWRL_PRICE),)
        ranges = tuple(Bound.parse(*item) for item in (bounds or {}).items())
        priced, functions = with_prices(chosen, prices), _cost_sources(costs)
        return cls(Problem(source, priced, ranges, functions, safety, dict(env_args or {}), max_episode_steps))

    @classmethod
    def of_run(
        cls,
        saved: Problem,
        *,
        task: TaskLike | None = None,
        costs: CostFunctions | None = None,
        safety: float | None = None,
        env_args: Mapping[str, Any] | None = None,
        max_episode_steps: int | None = None,
    ) -> "Task":
        """A saved problem, with whatever is given here laid over it."""
        problem = replace(
            saved,
            source=saved.source if task is None else _task_source(task),
            cost_functions=saved.cost_functions | _cost_sources(costs),
            safety=saved.safety if safety is None else safety,
            env_args={**saved.env_args, **(env_args or {})},
            max_episode_steps=saved.max_episode_steps if max_episode_steps is None else max_episode_steps,
        )
        if missing := [key for key in saved.unsaved_env_args if key not in problem.env_args]:
            raise InputError(
                f"The environment's arguments {', '.join(missing)} could not be saved as JSON. "
                "Give them again, with env_args=... or --env-arg."
            )
        return cls(problem)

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
        for name in [*(bound.name for bound in problem.bounds), *problem.cost_functions]:
            if name not in problem.cost_names:
                raise InputError(
                    f"{name!r} has a bound or a cost function but no limit. Add one, such as --limit {name}=0.01/step."
                )

    @property
    def is_built_in(self) -> bool:
        return self.problem.task in DOMAINS

    def open(self, count: int, seed: np.random.SeedSequence, threads: int = 1) -> Envs:
        problem = self.problem
        envs: Envs
        if problem.safety is not None:
            envs = RwrlEnvs(DOMAINS[problem.task], problem.safety, problem.cost_names, count, threads)
        elif min(self.workers, count) > 1:
            envs = open_in_workers(problem, count, self.workers)
        else:
            envs = open_here(problem, count)
        envs.seed(seed.generate_state(envs.count))
        return envs

    def tried_out(self) -> "Task":
        """Take a few steps, so that a misspelt cost shows at once. A slow environment is given workers."""
        with closing(self.open(1, np.random.SeedSequence(0))) as envs:
            envs.reset(np.ones(envs.count, bool))
            middle = envs.spaces.to_actions(np.zeros((envs.count, envs.spaces.action_width)))
            timings: list[tuple[float, float]] = []
            while len(timings) < _TRIAL_STEPS and sum(wall for wall, _ in timings) < _TRIAL_SECONDS:
                wall, busy = time.perf_counter(), time.thread_time()
                outcome = envs.step(middle)
                timings.append((time.perf_counter() - wall, time.thread_time() - busy))
                if (ended := outcome.terminated | outcome.truncated).any():
                    envs.reset(ended)
        wall, busy = np.median(timings, axis=0).tolist()
        tried = replace(self, transition_width=envs.spaces.transition_width(len(self.problem.limits)))
        if wall < _SLOW_STEP_SECONDS or not isinstance(envs, Plants) or not _can_travel(self.problem):
            return tried
        # An environment that mostly waits, on another program say, gains from more workers than cores.
        return replace(tried, workers=min(round(usable_cores() * wall / max(busy, wall / 4)), _MOST_WORKERS))


def split_keywords(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], Settings]:
    """Sort a call's keywords into those of `Task.define` and the settings."""
    names = ("limits", "bounds", "prices", "costs", "safety", "env_args", "max_episode_steps")
    settings = Settings.of(**{key: value for key, value in keywords.items() if key not in names})
    return {key: keywords[key] for key in names if key in keywords}, settings


def make(task: str, *, safety: float = DEFAULT_SAFETY) -> gymnasium.Env:
    """A built-in task as a plain Gymnasium environment."""
    if task not in DOMAINS:
        raise unknown("built-in task", task, DOMAINS)
    env = RwrlEnv(task, checked_number("safety", safety, float, 0, 1))
    env.spec = gymnasium.envs.registration.EnvSpec(task, "leeway:make", kwargs={"task": task, "safety": safety})
    return env


def _task_source(task: TaskLike) -> Source:
    return Source("<session>:<vector environment>", Borrowed(task)) if isinstance(task, VectorEnv) else source_of(task)


def _cost_sources(costs: CostFunctions | None) -> dict[str, Source]:
    for name, function in (costs or {}).items():
        if not callable(function):
            raise InputError(f"costs[{name!r}] must be a function of (observation, action, next_observation, info).")
    return {name: source_of(function) for name, function in (costs or {}).items()}


def _can_travel(problem: Problem) -> bool:
    try:
        return bool(cloudpickle.dumps(problem))
    except (pickle.PicklingError, TypeError, ValueError):
        return False


def _check_built_in(problem: Problem) -> None:
    checked_number("safety", problem.safety, float, 0, 1)
    names = constraint_names(DOMAINS[problem.task])
    for name in problem.cost_names:
        if name not in names:
            raise unknown(f"cost of {problem.task}", name, names)
    if problem.bounds or problem.env_args or problem.cost_functions or problem.max_episode_steps is not None:
        raise InputError(
            f"{problem.task} is built in and takes no --bound, --env-arg, --max-episode-steps or cost functions. "
            "Use --safety to tighten its constraints."
        )
