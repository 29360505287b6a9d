"""Reading a sweep file into checked jobs."""

import hashlib
import itertools
import json
import math
import tomllib
from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

from leeway.core.errors import InputError, unknown
from leeway.core.limits import named_values
from leeway.core.problem import Problem
from leeway.core.settings import Settings
from leeway.core.spaces import Spaces
from leeway.envs.sources import file_of, local_code
from leeway.envs.tasks import Task
from leeway.storage.run_folder import short_name
from leeway.training.api import check_request

MAX_RUNS = 10_000

_TABLES = {"limit": "NAME=AMOUNT/UNIT", "bound": "NAME=LOW..HIGH", "env_arg": "KEY=VALUE", "price": "NAME=P"}
_SETTINGS = [setting.name for setting in fields(Settings)]
_KEYS = ["task", "label", "safety", "max_episode_steps", *_TABLES, *_SETTINGS]


@dataclass(frozen=True)
class Job:
    name: str  # Its folder. It ends in a digest of all that the result depends on.
    label: str
    task_as_written: str
    problem: Problem
    settings: Settings


def read_jobs(file: Path) -> list[Job]:
    """Every run of the grid, once each, and each found to be able to start."""
    grids = _read_grids(file)
    size = sum(math.prod(map(len, grid.values())) for grid in grids)
    if size > MAX_RUNS:
        raise InputError(f"{file} makes {size:,} runs, and the most is {MAX_RUNS:,}. Split it into several sweeps.")
    points = [dict(zip(grid, values, strict=True)) for grid in grids for values in itertools.product(*grid.values())]
    if any(point.get("algo") == "rs-d4pg" for point in points):
        # Beside rs-d4pg, a penalty is an axis of that algorithm alone.
        points = [point if point.get("algo") == "rs-d4pg" else {**point, "penalty": None} for point in points]
    check = _Checker(file.parent)
    jobs: dict[str, Job] = {}
    for point in points:
        try:
            job = check(point)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        if jobs.setdefault(job.name, job).label != job.label:
            raise InputError(f"{file}: {job.label!r} and {jobs[job.name].label!r} are the same run. Drop one.")
    # Seed by seed, so that a sweep that is stopped early still compares everything.
    return sorted(jobs.values(), key=lambda job: job.settings.seed)


def _read_grids(file: Path) -> list[dict[str, list[Any]]]:
    try:
        document = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Give a TOML sweep file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{file} is not valid TOML: {error}. Lines look like: algo = ["metal", "auto"]') from None
    variants = document.pop("variant", [{}])
    if not (isinstance(variants, list) and variants and all(isinstance(variant, dict) for variant in variants)):
        raise InputError(f"{file}: start each variant with a line [[variant]], in double brackets.")
    shared = _axes(file, document)
    return [shared | _axes(file, variant) for variant in variants]


def _axes(file: Path, table: dict[str, Any]) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for written, value in table.items():
        key = written.strip().lower().replace("-", "_")
        if key not in _KEYS:
            raise unknown(f"key in {file}:", written, [*_KEYS, "variant"], "The keys are the flags of `leeway train`.")
        if key in axes:
            raise InputError(f"{file} gives {key} twice. Keep one.")
        if value == []:
            raise InputError(f"{file}: {written} is an empty list, so there would be no runs. Give a value.")
        axes[key] = value if isinstance(value, list) else [value]
    return axes


class _Checker:
    """Turns a point of the grid into a job, trying each distinct environment out once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spaces: dict[str, Spaces] = {}
        self._code = cache(lambda task: {name: _digest(code) for name, code in local_code(task).items()})

    def __call__(self, point: dict[str, Any]) -> Job:
        written = point.get("task")
        if not isinstance(written, str):
            raise InputError('it needs a task, such as task = "walker-walk".')
        settings = Settings.of(**{key: point[key] for key in _SETTINGS if key in point})
        task = Task.define(
            str(self._folder / Path(written).expanduser()) if file_of(written) else written,
            limits=_table(point, "limit"),
            bounds=_table(point, "bound"),
            prices=_table(point, "price"),
            safety=point.get("safety"),
            env_args=_table(point, "env_arg"),
            max_episode_steps=point.get("max_episode_steps"),
            unconstrained=settings.unconstrained,
        )
        record = task.problem.to_record()
        if record["unsaved_env_args"]:
            raise InputError(f"env_arg {record['unsaved_env_args'][0]} is a date or not finite. Put it in quotes.")
        plant = json.dumps(record)
        if plant not in self._spaces:
            self._spaces[plant] = task.tried_out().spaces
        check_request(task.problem, settings, self._spaces[plant])
        identity = [{**record, "task": written}, asdict(settings), self._code(task.problem.task)]
        digest = _digest(json.dumps(identity, sort_keys=True).encode())
        name = f"{short_name(task.problem, settings)}-{digest}"
        return Job(name, str(point.get("label", settings.algo)), written, task.problem, settings)


def _table(point: dict[str, Any], key: str) -> Any:
    """A table, which may also be written as its flag would be."""
    value = point.get(key)
    if isinstance(value, str) and key != "env_arg" and "=" in value:
        return named_values(key, _TABLES[key], [value])
    if not isinstance(value, dict | None) and key != "price":
        name, _, form = _TABLES[key].partition("=")
        raise InputError(f'{key} must be a table, {key} = {{{name} = "{form}"}}, or a list of them, not {value!r}.')
    if isinstance(value, dict) and key != "env_arg" and any(isinstance(entry, list) for entry in value.values()):
        raise InputError(f"to vary {key}, give a list of tables: {key} = [{{...}}, {{...}}].")
    return value


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
