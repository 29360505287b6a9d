"""From a task's name to the function that makes its environment, and back."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium

from leeway.core.errors import InputError, unknown
from leeway.core.problem import Problem
from leeway.envs.rwrl_domains import DOMAINS

_loading: ContextVar[Path | None] = ContextVar("loading", default=None)
_FORMS = "Give a built-in task (see `leeway list`), a Gymnasium id, file.py:callable or module:callable."


def refuse_while_loading() -> None:
    """A script that trains at its top level would otherwise train again when read for its environment."""
    if file := _loading.get():
        raise InputError(
            f'{file} starts Leeway as soon as it is imported. Put that call under `if __name__ == "__main__":`.'
        )


def name_of(task: str | Callable[..., Any]) -> str:
    """A name that finds `task` again from any working directory, where it has one."""
    if isinstance(task, str):
        where, _, name = task.rpartition(":")
        return f"{Path(where).expanduser().resolve()}:{name}" if where.endswith(".py") else task
    if not callable(task):
        raise InputError(
            f"Leeway steps many copies, so it cannot use one {type(task).__name__} object. "
            "Pass its class, or a function that makes it."
        )
    module, name = inspect.getmodule(task), getattr(task, "__qualname__", "<function>")
    file = getattr(module, "__file__", None)
    if module is not None and module.__package__ and module.__name__ != "__main__":
        return f"{module.__name__}:{name}"
    return f"{Path(file).resolve()}:{name}" if file else f"<session>:{name}"


def make_env(problem: Problem, factory: Callable[..., Any] | None) -> Any:
    """One copy of a user's environment. `factory` is the callable behind the task's name, if at hand."""
    factory = factory or _find(problem.task)
    try:
        inspect.signature(factory).bind(**problem.env_args)
    except TypeError as error:
        raise InputError(f"{problem.task} cannot be made: {error}. Check --env-arg KEY=VALUE.") from None
    return factory(**problem.env_args)


def _find(task: str) -> Callable[..., Any]:
    where, _, name = task.rpartition(":")
    if "<" in name or where == "<session>":
        raise InputError(f"{task} cannot be imported by name. Give the environment again, with task=... or --task.")
    if not (where and all(part.isidentifier() for part in name.split("."))):
        return lambda **arguments: _make_registered(task, arguments)
    names = _run_file(Path(where)) if where.endswith(".py") else vars(_import(where))
    first, *inner = name.split(".")
    if first not in names:
        raise unknown(f"name in {where}:", first, [key for key, value in names.items() if callable(value)])
    found = names[first]
    for part in inner:
        found = getattr(found, part, None)
    if not callable(found):
        raise InputError(f"{task} is not a class or function. Name one that makes the environment.")
    return found


def _make_registered(task: str, arguments: dict[str, Any]) -> gymnasium.Env:
    try:
        # The checker would refuse a six-value step, and `Plant` makes its own checks.
        return gymnasium.make(task, disable_env_checker=True, **arguments)
    except (gymnasium.error.UnregisteredEnv, gymnasium.error.DeprecatedEnv):
        raise unknown("task", task, [*DOMAINS, *gymnasium.registry], _FORMS) from None
    except (gymnasium.error.Error, TypeError, ValueError, ImportError) as error:
        raise InputError(f"The task {task!r} cannot be made: {str(error).rstrip('.')}. {_FORMS}") from None


def _import(module: str) -> Any:
    _search_too(Path.cwd())
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"Cannot import {module}: {error}. Install it, or give file.py:callable.") from None


def _run_file(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"There is no file {file}. {_FORMS}")
    return _names_in(file, file.stat().st_mtime_ns)


@cache
def _names_in(file: Path, version: int) -> dict[str, Any]:
    _search_too(file.parent)
    token = _loading.set(file)
    try:
        spec = importlib.util.spec_from_file_location(f"leeway_task_{file.stem}", file)
        assert spec is not None and spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return vars(module)
    finally:
        _loading.reset(token)


def _search_too(folder: Path) -> None:
    """Let the user's code import its neighbours, as it could under `python file.py`."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
