"""`leeway.check`: find what would spoil a run, in seconds and before training."""

import time
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from leeway.core.algorithms import uses_replay
from leeway.core.machine import usable_cores
from leeway.core.problem import Problem
from leeway.core.settings import Settings
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.core.wording import mean_is_no_cap
from leeway.envs.batched import Envs
from leeway.envs.tasks import Task, TaskLike, split_keywords
from leeway.training.api import start_loop
from leeway.training.episodes import Episodes, Tally
from leeway.training.evaluation import MAX_EPISODE_STEPS
from leeway.training.selection import selection_steps
from leeway.training.sizes import experience_bytes
from leeway.training.verdict import episodes_needed

_TRIAL_SECONDS, _TRIAL_EPISODES, _REPEAT_STEPS = 1.5, 20, 5
_START_SECONDS = 4.0  # Importing JAX and compiling, roughly.


class _Trial(NamedTuple):
    episodes: Episodes
    steps: int
    step_seconds: float
    fractional: np.ndarray  # For each cost, whether it was ever other than 0 or 1.


def check(task: TaskLike, **keywords: Any) -> dict[str, Any]:
    """Try the environment out with random and with zero actions. Takes `leeway.train`'s keywords; writes nothing."""
    problem_keywords, settings = split_keywords(keywords)
    plant = Task.define(task, unconstrained=settings.unconstrained, **problem_keywords).tried_out()
    problem = plant.problem
    size = experience_bytes(settings, plant.spaces, len(problem.limits))
    with closing(plant.open(settings.envs if plant.is_built_in else 1, np.random.SeedSequence(0))) as envs:
        trials = {kind: _trial(envs, problem, random=kind == "random") for kind in ("random", "zero")}
        info_keys, spaces = [str(key) for key in envs.info()], envs.spaces
        repeats = np.array_equal(_opening(envs), _opening(envs))
        has_time_limit = envs.episode_steps is not None

    step_seconds = trials["random"].step_seconds / max(plant.workers, 1)
    learning_seconds, replays = (
        _learning_seconds(spaces, problem, settings),
        uses_replay(settings.algo, spaces),
    )
    lengths = np.concatenate([trial.episodes.lengths for trial in trials.values()])
    judging = (settings.episodes or episodes_needed(problem.limits)) * (lengths.mean() if len(lengths) else 0)
    sides = step_seconds, learning_seconds
    training = settings.steps * (max(sides) if replays and usable_cores() > max(plant.workers, 1) else sum(sides))
    return {
        "task": problem.task,
        "observation_space": str(spaces.observations),
        "observation_width": spaces.width,
        "action_space": str(spaces.actions),
        "info_keys": info_keys,
        "limits": {limit.name: {"limit": limit.amount, "unit": limit.unit} for limit in problem.limits},
        **{kind: _means(trial, problem) for kind, trial in trials.items()},
        "steps_per_second": 1 / trials["random"].step_seconds,
        "workers": plant.workers if plant.workers > 1 else 0,
        "steps": settings.steps,
        "experience_bytes": size,
        "expected_seconds": _START_SECONDS + training + (selection_steps(settings) + judging) * step_seconds,
        "advice": [
            *_problem_advice(problem, trials, has_time_limit),
            *_speed_advice(settings, step_seconds, learning_seconds * settings.steps_per_update) * replays,
            *["The same seed gave different steps, so runs will not repeat. Draw from self.np_random."] * (not repeats),
        ],
    }


def _trial(envs: Envs, problem: Problem, random: bool) -> _Trial:
    rng, spaces, shape = np.random.default_rng(0), envs.spaces, (envs.count, envs.spaces.action_width)
    zero = (
        spaces.actions.start
        if spaces.discrete
        else np.zeros_like(spaces.actions.low).clip(spaces.actions.low, spaces.actions.high)
    )
    tally, episodes = Tally(problem.limits, envs.count), Episodes.none(len(problem.limits))
    fractional, steps, seconds = np.zeros(len(problem.limits), bool), 0, 0.0
    envs.seed(np.arange(envs.count))
    envs.reset(np.ones(envs.count, bool))
    started = time.perf_counter()
    while len(episodes.returns) < _TRIAL_EPISODES and steps < MAX_EPISODE_STEPS:
        if steps and time.perf_counter() - started > _TRIAL_SECONDS * (1 if len(episodes.returns) else 2):
            break
        actions = spaces.to_actions(rng.uniform(-1, 1, shape)) if random else np.array([zero] * envs.count)
        began = time.perf_counter()
        outcome = envs.step(actions)
        if (ended := outcome.terminated | outcome.truncated).any():
            envs.reset(ended)
        seconds, steps = seconds + time.perf_counter() - began, steps + envs.count
        tally.add(outcome)
        fractional |= ((outcome.cost != 0) & (outcome.cost != 1)).any(0)
        if ended.any():
            episodes = Episodes.joined([episodes, tally.finish(ended, outcome)])
    return _Trial(episodes, steps, seconds / steps, fractional)


def _opening(envs: Envs) -> np.ndarray:
    """All that the first steps from one seed return."""
    envs.seed(np.arange(envs.count))
    seen = [envs.reset(np.ones(envs.count, bool))]
    for _ in range(_REPEAT_STEPS):
        outcome = envs.step(envs.spaces.to_actions(np.zeros((envs.count, envs.spaces.action_width))))
        seen += outcome[:3]
        if (outcome.terminated | outcome.truncated).any():
            break
    return np.column_stack(seen)


def _means(trial: _Trial, problem: Problem) -> dict[str, Any]:
    episodes = trial.episodes
    if not len(episodes.returns):
        return {"episodes": 0, "steps": trial.steps}
    return {
        "episodes": len(episodes.returns),
        "steps": trial.steps,
        "mean_length": float(episodes.lengths.mean()),
        "return": float(episodes.returns.mean()),
        "costs": dict(zip(problem.cost_names, episodes.costs.mean(0).tolist(), strict=True)),
    }


class _Still:
    """Stands in for the environment, so that only the learner is timed."""

    episode_steps = None

    def __init__(self, spaces: Spaces, count: int, costs: int) -> None:
        self.spaces, self.count = spaces, count
        blank = Outcome.blank(np.zeros((count, spaces.width)), costs)
        self._outcome = blank._replace(reward=np.ones(count), valid=np.ones(count, bool))

    def reset(self, which: np.ndarray) -> np.ndarray:
        return self._outcome.observation[which]

    def step(self, actions: np.ndarray) -> Outcome:
        return self._outcome


def _learning_seconds(spaces: Spaces, problem: Problem, settings: Settings) -> float:
    """For each environment step."""
    still: Any = _Still(spaces, settings.envs, len(problem.limits))
    loop = start_loop(still, problem.limits, replace(settings, warmup_steps=0))

    def learn() -> None:
        for _ in range(loop.cycle):
            loop.advance()
        loop.metrics()  # Waits for the device.

    learn()
    began, before = time.perf_counter(), loop.steps
    while time.perf_counter() - began < 0.3:
        learn()
    return (time.perf_counter() - began) / (loop.steps - before)


def _problem_advice(problem: Problem, trials: dict[str, _Trial], has_time_limit: bool) -> list[str]:
    advice = []
    if not problem.limits:
        advice.append("No limit was given. Put one on any numeric key of info with --limit NAME=AMOUNT/UNIT.")
    if not has_time_limit and (endless := [trial for trial in trials.values() if not len(trial.episodes.returns)]):
        advice.append(
            f"No episode ended within {endless[0].steps:,} steps. Limits are judged over whole episodes, "
            "so if they never end, give --max-episode-steps."
        )
    random = trials["random"].episodes
    if len(random.returns) and random.terminated.mean() > 0.5 and random.returns.mean() < 0 < np.ptp(random.lengths):
        advice.append(
            "Returns are negative and episodes can end early, so a learner may find that ending one pays. If an "
            "early end is a failure, make it cost more than carrying on would, or lower --discount."
        )
    for column, limit in enumerate(problem.limits):
        if limit.unit == "step" and any(trial.fractional[column] for trial in trials.values()):
            advice.append(mean_is_no_cap(limit.name))
    return advice


def _speed_advice(settings: Settings, step_seconds: float, update_seconds: float) -> list[str]:
    balanced = max(1, round(update_seconds / step_seconds))
    if 2 * balanced > settings.steps_per_update:
        return []
    return [
        f"The environment is slower than the learner. --steps-per-update {balanced} learns more from each step, "
        "so a smaller --steps will do."
    ]
