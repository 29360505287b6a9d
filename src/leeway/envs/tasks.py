"""A problem, checked, together with the means to open its environments."""

import pickle
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import numpy as np
from gymnasium.vector import VectorEnv

from leeway.core.errors import InputError, unknown
from leeway.core.limits import Bound, Limit, Prices, with_prices
from leeway.core.machine import usable_cores
from leeway.core.problem import Problem, Source
from leeway.core.settings import Settings, checked_number
from leeway.envs.batched import Envs
from leeway.envs.built_in import TASKS, checked_safety, simulate
from leeway.envs.groups import open_here, open_in_workers
from leeway.envs.plants import Plants
from leeway.envs.sources import for_workers, refuse_while_loading, source_of
from leeway.envs.vector_plants import Borrowed

_SLOW_STEP_SECONDS = 3e-4  # Below this, talking to a worker costs about as much as it saves.
_TRIAL_STEPS, _TRIAL_SECONDS, _MOST_WORKERS = 9, 0.3, 16

type TaskLike = str | Callable[..., Any] | VectorEnv
type CostFunctions = Mapping[str, Callable[[Any, np.ndarray, Any, Mapping[str, Any]], Any]]


@dataclass(frozen=True)
class Task:
    problem: Problem
    # `tried_out` finds these two.
    workers: int = 0  # Processes that step the copies. Results never depend on it.
    spaces: Any = None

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
    ) -> Task:
        """Read a user's words for a problem."""
        source = _task_source(task)
        for keyword, given in [("limits", limits), ("bounds", bounds), ("costs", costs), ("env_args", env_args)]:
            if not isinstance(given, Mapping | None):
                raise InputError(f"{keyword} must map names to values, such as {{'fuel': ...}}, not {given!r}.")
        chosen = tuple(Limit.parse(*item) for item in (limits or {}).items())
        if unconstrained and chosen:
            raise InputError("--unconstrained and --limit contradict each other. Leave one out.")
        safety = checked_safety(source.name, safety)
        if source.name in TASKS and not chosen and not unconstrained:
            chosen = (TASKS[source.name].default_limit,)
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
    ) -> Task:
        """A saved problem, with whatever is given here laid over it."""
        source = saved.source if task is None else _task_source(task)
        kept_safety = saved.safety if source.name == saved.task else None
        problem = replace(
            saved,
            source=source,
            cost_functions=saved.cost_functions | _cost_sources(costs),
            safety=checked_safety(source.name, kept_safety if safety is None else safety),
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
        if problem.max_episode_steps is not None:
            checked_number("max_episode_steps", problem.max_episode_steps, int, 1)
        for name in [*(bound.name for bound in problem.bounds), *problem.cost_functions]:
            if name not in problem.cost_names:
                raise InputError(
                    f"{name!r} has a bound or a cost function but no limit. Add one, such as --limit {name}=0.01/step."
                )

    @property
    def is_built_in(self) -> bool:
        return self.problem.task in TASKS

    def open(self, count: int, seed: np.random.SeedSequence, threads: int = 1) -> Envs:
        problem = self.problem
        envs: Envs
        if self.is_built_in:
            envs = simulate(problem.task, problem.safety, problem.cost_names, count, threads)
        elif min(self.workers, count) > 1:
            envs = open_in_workers(problem, count, self.workers)
        else:
            envs = open_here(problem, count)
        envs.seed(seed.generate_state(envs.count))
        return envs

    def tried_out(self) -> Task:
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
        tried = replace(self, spaces=envs.spaces)
        problem = for_workers(self.problem)
        if wall < _SLOW_STEP_SECONDS or not isinstance(envs, Plants) or not _can_travel(problem):
            return tried
        # An environment that mostly waits, on another program say, gains from more workers than cores.
        return replace(
            tried, problem=problem, workers=min(round(usable_cores() * wall / max(busy, wall / 4)), _MOST_WORKERS)
        )


def split_keywords(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], Settings]:
    """Sort a call's keywords into those of `Task.define` and the settings."""
    names = ("limits", "bounds", "prices", "costs", "safety", "env_args", "max_episode_steps")
    settings = Settings.of(**{key: value for key, value in keywords.items() if key not in names})
    return {key: keywords[key] for key in names if key in keywords}, settings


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
    except pickle.PicklingError, TypeError, ValueError:
        return False


def _check_built_in(problem: Problem) -> None:
    names = TASKS[problem.task].constraints
    for name in problem.cost_names:
        if name not in names:
            raise unknown(f"cost of {problem.task}", name, names)
    if problem.bounds or problem.env_args or problem.cost_functions or problem.max_episode_steps is not None:
        raise InputError(
            f"{problem.task} is built in and takes no --bound, --env-arg, --max-episode-steps or cost functions. "
            "Set its limits with --limit" + " and --safety" * (problem.safety is not None) + "."
        )
