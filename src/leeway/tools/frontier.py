"""`leeway.frontier`: the return that each of several limits allows. Five take the steps of two runs."""

import json
import shutil
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from leeway.core.algorithms import ALGORITHMS
from leeway.core.errors import InputError
from leeway.core.progress import Callback
from leeway.core.settings import Settings
from leeway.envs.tasks import Task, TaskLike, split_keywords
from leeway.storage.files import FORMAT, check_format, read_json, reading, replacing, write_json, write_text
from leeway.storage.run_folder import RunFolder, sole_writer
from leeway.storage.tables import csv_text
from leeway.tools.rows import RESULTS, request_columns, result_columns
from leeway.training.api import carry_on, check_request

FRONTIER = "frontier.json"
MAX_POINTS = 32
_SHARE_FOR_EACH_LATER_POINT = 0.25


def frontier(
    task: TaskLike, *, limits: Mapping[str, str], out: str | Path, callback: Callback | None = None, **keywords: Any
) -> dict[str, Any]:
    """Train a policy for each amount of the one limit written as "A,B,C/UNIT". Returns frontier.json.

    The loosest limit gets `steps`. Each tighter one carries on from the last, with its networks, its
    multipliers and all of its experience. Other keywords are those of `leeway.train`.
    """
    name, tasks, budgets = _plan(task, limits, keywords)
    tasks = [tasks[0].tried_out(), *tasks[1:]]
    check_request(tasks[0].problem, budgets[-1], tasks[0].spaces)
    out = Path(out).expanduser()
    folders = [RunFolder(out / f"point-{index + 1}") for index in range(len(tasks))]
    request = json.loads(json.dumps([[point.problem.to_record() for point in tasks], asdict(budgets[0])]))
    record = {"format": FORMAT, "cost": name, "request": request, "folders": [folder.path.name for folder in folders]}
    with sole_writer(out):
        _claim(out, record, folders)
        rows = []
        for index, (point, settings, folder) in enumerate(zip(tasks, budgets, folders, strict=True)):
            if index and not folder.setup.exists():
                _hand_on(folders[index - 1], folder)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "This resume is not exact")
                carry_on(point, settings, folder, _against(budgets[-1].steps, callback))
            if index:
                folders[index - 1].checkpoint.unlink(missing_ok=True)
            row = {"run": folder.path.name, "label": settings.algo, "status": "done"}
            rows.append(row | request_columns(point.problem, settings) | result_columns(folder))
            write_text(out / RESULTS, csv_text(rows))
            write_json(out / FRONTIER, record | _summary(name, folders[: index + 1]))
    return read_frontier(out)


def read_frontier(out: Path) -> dict[str, Any]:
    record = read_json(out / FRONTIER)
    with reading(out / FRONTIER):
        check_format(out / FRONTIER, record)
    return record


def _plan(
    task: TaskLike, limits: Mapping[str, str], keywords: dict[str, Any]
) -> tuple[str, list[Task], list[Settings]]:
    varied = [name for name, text in limits.items() if "," in str(text)]
    if len(varied) != 1:
        raise InputError("A frontier varies exactly one limit. List its amounts: --limit NAME=A,B,C/UNIT.")
    name, (problem, settings) = varied[0], split_keywords(keywords)
    if not ALGORITHMS[settings.algo].responds_to_limits or settings.unconstrained:
        raise InputError("A frontier needs an algorithm that responds to limits. Use auto, say.")
    amounts, slash, unit = limits[name].partition("/")
    if not slash:
        raise InputError(f"The limits {name}={amounts} have no unit. Write {name}={amounts}/UNIT; see `leeway list`.")
    tasks = [Task.define(task, limits={**limits, name: f"{amount}/{unit}"}, **problem) for amount in amounts.split(",")]
    by_amount = {point.problem.limits[list(limits).index(name)].amount: point for point in tasks}
    if not len(by_amount) == len(tasks) <= MAX_POINTS:
        raise InputError(f"{name}={amounts} must list up to {MAX_POINTS} different amounts, with . for decimals.")
    # Loosest first: a policy that earns can be reined in, while one that has gone idle seldom recovers.
    ordered = [by_amount[amount] for amount in sorted(by_amount, reverse=True)]
    extra = max(round(settings.steps * _SHARE_FOR_EACH_LATER_POINT), 2 * settings.envs)
    totals = [settings.steps + index * extra for index in range(len(tasks))]
    # Each point chooses its policy from as many last steps as a single run would.
    shares = [settings.select_from * settings.steps / total for total in totals]
    return (
        name,
        ordered,
        [settings.changed(steps=total, select_from=share) for total, share in zip(totals, shares, strict=True)],
    )


def _claim(out: Path, record: dict[str, Any], folders: list[RunFolder]) -> None:
    if (out / FRONTIER).exists():
        if read_frontier(out)["request"] != record["request"]:
            raise InputError(f"{out} holds a frontier with other settings. Choose another --out.")
    elif (out / RESULTS).exists() or any(folder.path.exists() for folder in folders):
        raise InputError(f"{out} already holds results. Choose another --out.")
    else:
        write_json(out / FRONTIER, {**record, "points": []})


def _hand_on(last: RunFolder, following: RunFolder) -> None:
    following.path.mkdir(exist_ok=True)
    for source, copy in [(last.metrics, following.metrics), (last.checkpoint, following.checkpoint)]:
        with replacing(copy) as scratch:
            shutil.copyfile(source, scratch)


def _against(total_steps: int, callback: Callback | None) -> Callback | None:
    return callback and (lambda progress: callback(progress._replace(total_steps=total_steps)))


def _summary(name: str, folders: list[RunFolder]) -> dict[str, Any]:
    points = [{"run": folder.path.name, **(folder.read_result() or {})} for folder in folders]
    lowest = min(points, key=lambda point: point["constraints"][name]["mean"])
    figures = {key: lowest["constraints"][name][key] for key in ("mean", "low", "high")}
    return {"seconds": points[-1]["seconds"], "lowest_cost": {"run": lowest["run"], **figures}, "points": points}
