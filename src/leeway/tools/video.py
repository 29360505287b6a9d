"""`leeway.video`: one episode, with each constraint's state drawn on it."""

import ctypes.util
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from leeway.core.errors import InputError, require_extra
from leeway.core.policy import Policy
from leeway.core.settings import checked_number
from leeway.core.worker import Worker
from leeway.envs.batched import Envs
from leeway.envs.built_in import TASKS
from leeway.envs.sources import find, for_workers, signature_of
from leeway.envs.tasks import Task
from leeway.storage.files import make_folder, replacing
from leeway.storage.run_folder import Run, load
from leeway.training.episodes import Tally
from leeway.training.evaluation import check_spaces
from leeway.training.seeds import Stream

MAX_STEPS = 10_000
_MOST_FRAMES_A_SECOND = {".mp4": 30, ".gif": 15}
_USUAL_STEP_SECONDS = 0.1


def video(run: Run | str | Path, out: str | Path, *, seed: int = 0, steps: int = 1_000, **changes: Any) -> None:
    """Write the first `steps` steps of one episode as MP4 or GIF. `changes` are those of `leeway.evaluate`."""
    require_extra("video", "imageio")
    require_extra("video", "imageio_ffmpeg")
    run, out = run if isinstance(run, Run) else load(run), Path(out).expanduser().absolute()
    if out.suffix.lower() not in _MOST_FRAMES_A_SECOND:
        raise InputError(f"{out.name} is neither .mp4 nor .gif. Give --out {out.with_suffix('.mp4').name}.")
    seed, steps = checked_number("seed", seed, int, 0), checked_number("steps", steps, int, 1, MAX_STEPS)
    task = Task(for_workers(Task.of_run(run.problem, **changes).problem))
    # MuJoCo picks its renderer once, on import, so the drawing is done in a process of its own.
    worker = Worker(environment=_headless(needs_opengl=task.is_built_in and TASKS[task.problem.task].needs_opengl))
    try:
        worker.send(_record, task, run.policy, out, seed, steps)
        worker.receive()
    finally:
        worker.stop()


def _headless(needs_opengl: bool) -> dict[str, str]:
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_GL"} & os.environ.keys():
        return {}
    if ctypes.util.find_library("OSMesa"):
        return {"SDL_VIDEODRIVER": "dummy", "MUJOCO_GL": "osmesa"}
    if needs_opengl:
        raise InputError(
            "With no display, MuJoCo draws with OSMesa. Install it (Debian and Ubuntu: apt-get install libosmesa6), "
            "or set MUJOCO_GL=egl if this machine has a GPU."
        )
    return {"SDL_VIDEODRIVER": "dummy"}


def _record(task: Task, policy: Policy, out: Path, seed: int, steps: int) -> None:
    import imageio.v2 as imageio

    with closing(_rendering(task).open(1, Stream.EVALUATION_EPISODES.of(seed))) as envs:
        check_spaces(envs, policy)
        step_seconds, suffix = envs.step_seconds or _USUAL_STEP_SECONDS, out.suffix.lower()
        stride = int(np.ceil(1 / (step_seconds * _MOST_FRAMES_A_SECOND[suffix])))
        seconds = stride * step_seconds
        options: dict[str, Any] = (
            {"duration": 1_000 * seconds, "loop": 0}
            if suffix == ".gif"
            else {"fps": 1 / seconds, "macro_block_size": 2}
        )
        with replacing(make_folder(out.parent) / out.name) as scratch, imageio.get_writer(scratch, **options) as writer:
            for frame in _frames(envs, task, policy.seeded(seed), steps, stride):
                writer.append_data(frame)


def _rendering(task: Task) -> Task:
    if task.is_built_in:
        return task
    parameters = signature_of(find(task.problem.source)).parameters
    if "render_mode" in parameters or any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
        return Task(replace(task.problem, env_args={**task.problem.env_args, "render_mode": "rgb_array"}))
    return task


def _frames(envs: Envs, task: Task, policy: Policy, steps: int, stride: int) -> Iterator[np.ndarray]:
    from leeway.tools.overlay import draw

    limits = task.problem.limits
    tally, costs, span = Tally(limits, envs.count), [], min(steps, envs.episode_steps or steps)
    observation = envs.reset(np.ones(envs.count, bool))
    for step in range(steps):
        outcome = envs.step(policy.act_on_rows(observation))
        tally.add(outcome)
        costs.append(outcome.cost[0])
        observation, ended = outcome.observation, outcome.terminated[0] or outcome.truncated[0]
        if step % stride == 0 or ended:
            picture = envs.frame()
            if not (isinstance(picture, np.ndarray) and picture.ndim == 3):
                raise InputError(
                    'The environment draws no picture. With render_mode="rgb_array", have render() return one.'
                )
            yield draw(picture, limits, np.array(costs), tally.costs()[0], float(tally.totals.returns[0]), span)
        if ended:
            return
