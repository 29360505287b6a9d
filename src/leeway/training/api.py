"""`leeway.train`, `leeway.resume` and `leeway.evaluate`."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from leeway.core.errors import InputError
from leeway.core.limits import Prices
from leeway.core.progress import Callback
from leeway.core.settings import Settings, checked_number
from leeway.envs.tasks import Task, TaskLike
from leeway.storage.files import write_json
from leeway.storage.run_folder import Run, RunFolder, load, sole_writer
from leeway.training.evaluation import open_for, play
from leeway.training.seeds import Stream
from leeway.training.verdict import episodes_needed, judge


def train(
    task: TaskLike,
    *,
    limits: Mapping[str, str] | None = None,
    bounds: Mapping[str, str] | None = None,
    prices: Prices = None,
    safety: float | None = None,
    env_args: Mapping[str, Any] | None = None,
    max_episode_steps: int | None = None,
    out: str | Path | None = None,
    callback: Callback | None = None,
    **settings: Any,
) -> Run:
    """Train a policy within `limits`, judge it on fresh episodes, and save both in `out`.

    Args:
        task: A built-in task, a Gymnasium id, "file.py:callable", "module:callable", or a class or
            function that makes a Gymnasium environment.
        limits: For each cost in `info`, its limit: `{"fuel": "25/episode"}`.
        bounds: For each measured signal in `info`, its range: `{"temperature": "..80"}`.
        prices: The return that a unit of excess is worth, by limit or as one number for all.
        safety: From 0 to 1; smaller tightens a built-in task's constraints.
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
        safety=safety,
        env_args=env_args,
        max_episode_steps=max_episode_steps,
        unconstrained=chosen.unconstrained,
    )
    return start(
        defined, chosen, RunFolder.unused(defined.problem, chosen) if out is None else RunFolder(out), callback
    )


def resume(
    run: str | Path,
    *,
    steps: int | None = None,
    task: TaskLike | None = None,
    env_args: Mapping[str, Any] | None = None,
    callback: Callback | None = None,
) -> Run:
    """Carry on from a run's checkpoint, to its own budget or to a larger total of `steps`.

    `task` and `env_args` are needed only if the run could not save them, or the environment has moved.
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
    return _train(Task.of_run(problem, task, env_args=env_args), longer, folder, callback, resuming=True)


def evaluate(
    run: Run | str | Path,
    *,
    episodes: int | None = None,
    seed: int | None = None,
    task: TaskLike | None = None,
    safety: float | None = None,
    env_args: Mapping[str, Any] | None = None,
    max_episode_steps: int | None = None,
) -> dict[str, Any]:
    """Judge a run's policy on fresh episodes, and return the shape of result.json. Nothing is written.

    `task`, `safety`, `env_args` and `max_episode_steps` change the plant from the one it trained on.
    """
    run = run if isinstance(run, Run) else load(run)
    if episodes is not None:
        run = replace(run, settings=run.settings.changed(episodes=episodes))
    seed = run.settings.seed if seed is None else checked_number("seed", seed, int, 0)
    plant = Task.of_run(run.problem, task, safety=safety, env_args=env_args, max_episode_steps=max_episode_steps)
    return _judge(run, plant, seed)


def check_request(task: Task, settings: Settings) -> None:
    if not (task.problem.limits or settings.unconstrained or settings.algo == "d4pg"):
        raise InputError(
            f"{settings.algo} exists to meet limits, and none was given. "
            "Add --limit NAME=AMOUNT/UNIT, or --unconstrained to train without one."
        )


def start(task: Task, settings: Settings, folder: RunFolder, callback: Callback | None = None) -> Run:
    """`train`, for a request that has already been read."""
    folder.check_free()
    return _train(task, settings, folder, callback, resuming=False)


def _train(task: Task, settings: Settings, folder: RunFolder, callback: Callback | None, resuming: bool) -> Run:
    task.try_out()
    check_request(task, settings)
    started = time.perf_counter()
    # Only training needs JAX, which is slow to import.
    from leeway.training.replay_loop import ReplayLoop
    from leeway.training.session import Session

    # A resume that has to start its episodes afresh must not repeat the first sitting's.
    sitting = (
        len(folder.metrics.read_bytes().splitlines()) if folder.checkpoint.exists() and folder.metrics.exists() else 0
    )
    with closing(task.open(settings.envs, Stream.TRAINING_EPISODES.of(settings.seed, sitting))) as envs:
        loop = ReplayLoop(envs, task.problem.limits, settings)
        session = Session(loop, folder, started)
        with sole_writer(folder.path):
            if resuming:
                session.restore()
                folder.result.unlink(missing_ok=True)
            else:
                folder.check_free()  # Another process may have got here first.
            folder.write_setup(task.problem, settings, loop.device)
            session.run(callback)
            session.ship_best(task, episodes_needed(task.problem.limits))
            run = replace(load(folder.path), problem=task.problem)
            result = _judge(run, task, settings.seed)
            write_json(folder.result, result)
    return replace(run, result=result)


def _judge(run: Run, task: Task, seed: int) -> dict[str, Any]:
    count = run.settings.episodes or episodes_needed(task.problem.limits)
    with closing(open_for(task, count, Stream.EVALUATION_EPISODES.of(seed))) as envs:
        episodes = play(envs, run.policy, task.problem.limits, count)
    return {**judge(task.problem, run.settings, run.origin, episodes), "evaluation_seed": seed}
