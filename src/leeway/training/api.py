"""`leeway.train`, `leeway.resume` and `leeway.evaluate`."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leeway.core.algorithms import ALGORITHMS, uses_replay
from leeway.core.errors import InputError
from leeway.core.limits import Limit, Prices
from leeway.core.policy import Controller, Policy
from leeway.core.problem import Problem
from leeway.core.progress import Callback
from leeway.core.settings import Settings, checked_number
from leeway.core.spaces import Spaces
from leeway.envs.batched import Envs
from leeway.envs.tasks import CostFunctions, Task, TaskLike
from leeway.storage.files import write_json
from leeway.storage.run_folder import Run, RunFolder, load, sole_writer
from leeway.training.evaluation import open_for, play
from leeway.training.seeds import Stream
from leeway.training.sizes import experience_bytes, physics_threads
from leeway.training.verdict import episodes_needed, episodes_to_plan_for, judge

if TYPE_CHECKING:
    from leeway.training.loop import Loop


def train(
    task: TaskLike,
    *,
    limits: Mapping[str, str] | None = None,
    bounds: Mapping[str, str] | None = None,
    prices: Prices = None,
    costs: CostFunctions | None = None,
    safety: float | None = None,
    env_args: Mapping[str, Any] | None = None,
    max_episode_steps: int | None = None,
    out: str | Path | None = None,
    callback: Callback | None = None,
    **settings: Any,
) -> Run:
    """Train a policy within `limits`, judge it on fresh episodes, and save both in `out`.

    Args:
        task: A built-in task, a Gymnasium id, "file.py:callable", "module:callable", a class or
            function that makes a Gymnasium, vector or dm_env environment, or a vector environment.
        limits: For each cost in `info`, its limit: `{"fuel": "25/episode"}`.
        bounds: For each measured signal in `info`, its range: `{"temperature": "..80"}`.
        prices: The return that a unit of excess is worth, by limit or as one number for all.
        costs: Costs or signals that `info` lacks, each a function of (observation, action, next_observation, info).
        safety: From 0 to 1; smaller tightens a Real-World RL task's constraints.
        env_args: Keyword arguments for the environment.
        max_episode_steps: Cut episodes at this length.
        out: A folder that holds no run. Unset, a new one under runs/.
        callback: Called with a `Progress` for each row of metrics.csv, off the clock.
        **settings: Any field of `leeway.Settings`, such as `algo`, `steps` and `seed`.
    """
    chosen = Settings.of(**settings)
    defined = Task.define(
        task,
        limits=limits,
        bounds=bounds,
        prices=prices,
        costs=costs,
        safety=safety,
        env_args=env_args,
        max_episode_steps=max_episode_steps,
        unconstrained=chosen.unconstrained,
    )
    folder = RunFolder.unused(defined.problem, chosen) if out is None else RunFolder(out)
    folder.check_free()
    return _train(defined, chosen, folder, callback, resuming=False)


def resume(
    run: str | Path,
    *,
    steps: int | None = None,
    task: TaskLike | None = None,
    costs: CostFunctions | None = None,
    env_args: Mapping[str, Any] | None = None,
    max_episode_steps: int | None = None,
    callback: Callback | None = None,
) -> Run:
    """Carry on from a run's checkpoint, to its own budget or to a larger total of `steps`.

    `task`, `costs` and `env_args` are needed only if the run could not save them, or the environment has moved.
    """
    folder = RunFolder(run)
    problem, settings = folder.read_setup()
    longer = settings if steps is None else settings.changed(steps=steps)
    if longer.steps < settings.steps:
        raise InputError(f"--steps is the new total, and this run's is already {settings.steps:,}. Give more.")
    if folder.result.exists():
        if longer == settings:
            return load(folder.path)
        if not folder.checkpoint.exists():
            raise InputError(f"{folder.path} kept no checkpoint, so it cannot be extended. Train it afresh.")
    plant = Task.of_run(problem, task=task, costs=costs, env_args=env_args, max_episode_steps=max_episode_steps)
    return _train(plant, longer, folder, callback, resuming=True)


def evaluate(
    run: Run | str | Path,
    *,
    episodes: int | None = None,
    seed: int | None = None,
    controller: Callable[[Any], Any] | None = None,
    task: TaskLike | None = None,
    costs: CostFunctions | None = None,
    safety: float | None = None,
    env_args: Mapping[str, Any] | None = None,
    max_episode_steps: int | None = None,
) -> dict[str, Any]:
    """Judge a run's policy on fresh episodes, and return the shape of result.json. Nothing is written.

    `task`, `safety`, `env_args` and `max_episode_steps` change the plant from the one it trained on.
    `controller`, a function from an observation to an action with no memory, is judged in the policy's place.
    """
    run = run if isinstance(run, Run) else load(run)
    if episodes is not None:
        run = replace(run, settings=run.settings.changed(episodes=episodes))
    seed = run.settings.seed if seed is None else checked_number("seed", seed, int, 0)
    plant = Task.of_run(
        run.problem, task=task, costs=costs, safety=safety, env_args=env_args, max_episode_steps=max_episode_steps
    )
    policy = run.policy if controller is None else Controller(controller, run.policy.spaces)
    return _judge(run, policy, plant.tried_out(), seed)


def check_request(problem: Problem, settings: Settings, spaces: Spaces) -> None:
    if ALGORITHMS[settings.algo].needs_a_limit and not (problem.limits or settings.unconstrained):
        raise InputError(
            f"{settings.algo} exists to meet limits, and none was given. "
            "Add --limit NAME=AMOUNT/UNIT, or --unconstrained to train without one."
        )
    experience_bytes(settings, spaces, len(problem.limits))


def start_loop(envs: Envs, limits: Sequence[Limit], settings: Settings) -> Loop:
    # Only training needs JAX, which is slow to import.
    from leeway.training.replay_loop import ReplayLoop
    from leeway.training.rollout_loop import RolloutLoop

    return (ReplayLoop if uses_replay(settings.algo, envs.spaces) else RolloutLoop)(envs, limits, settings)


def carry_on(task: Task, settings: Settings, folder: RunFolder, callback: Callback | None = None) -> None:
    """Finish the run in `folder`, from its checkpoint or else from the start."""
    if not folder.result.exists():
        _train(task, settings, folder, callback, resuming=True)


def _train(task: Task, settings: Settings, folder: RunFolder, callback: Callback | None, resuming: bool) -> Run:
    task = task.tried_out()
    check_request(task.problem, settings, task.spaces)
    started = time.perf_counter()
    from leeway.training.session import Session

    with ExitStack() as writing:
        threads = physics_threads(settings, task.spaces)
        with closing(task.open(settings.envs, Stream.TRAINING_EPISODES.of(settings.seed), threads)) as envs:
            session = Session(start_loop(envs, task.problem.limits, settings), folder, started)
            writing.enter_context(sole_writer(folder.path))
            if not resuming:
                folder.check_free()  # Another process may have got here first.
            session.restore()
            folder.result.unlink(missing_ok=True)
            folder.write_setup(task.problem, settings, session.loop.device)
            session.run(callback)
        session.ship_best(task, episodes_to_plan_for(task.problem.limits, settings))
        run = replace(load(folder.path), problem=task.problem)
        result = _judge(run, run.policy, task, settings.seed)
        write_json(folder.result, result)
    return replace(run, result=result)


def _judge(run: Run, policy: Policy | Controller, task: Task, seed: int) -> dict[str, Any]:
    count = run.settings.episodes or episodes_needed(task.problem.limits)
    seeds = Stream.EVALUATION_EPISODES.of(seed)
    with closing(open_for(task, count, seeds)) as envs:
        episodes = play(envs, policy.seeded(seeds), task.problem.limits, count)
    return {**judge(task.problem, run.settings, run.origin, episodes), "policy": policy.kind, "evaluation_seed": seed}
