"""From the name of a task or cost function to the user's code, and back."""

import importlib
import inspect
import sys
from annotationlib import Format
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, partial
from modulefinder import ModuleFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import gymnasium

from leeway.core.errors import InputError, unknown
from leeway.core.problem import Problem, Source
from leeway.envs import games
from leeway.envs.built_in import TASKS

_loading: ContextVar[Path | None] = ContextVar("loading", default=None)
_FORMS = "Give a built-in task (see `leeway list`), a Gymnasium id, file.py:callable or module:callable."


def refuse_while_loading() -> None:
    """A script that trains at its top level would otherwise train again when read for its environment."""
    if file := _loading.get():
        raise InputError(
            f'{file} starts Leeway as soon as it is imported. Put that call under `if __name__ == "__main__":`.'
        )


def source_of(given: str | Callable[..., Any]) -> Source:
    """Name `given` so that it can be found again from any working directory, where that is possible."""
    if isinstance(given, str):
        file = file_of(given)
        return Source(f"{file.expanduser().resolve()}:{given.rpartition(':')[2]}" if file else given)
    if not callable(given):
        raise InputError(
            f"Leeway steps many copies, so it cannot use one {type(given).__name__} object. "
            "Pass its class, or a function that makes it."
        )
    module, name = inspect.getmodule(given), getattr(given, "__qualname__", "<function>")
    if inspect.ismethod(given):
        name = f"<method {name}>"  # Its name alone would lose the object it is bound to.
    if module is not None and module.__package__ and module.__name__ != "__main__":
        return Source(f"{module.__name__}:{name}", given)
    path = getattr(module, "__file__", None)
    return Source(f"{Path(path).resolve() if path else '<session>'}:{name}", given)


def file_of(name: str) -> Path | None:
    where = name.rpartition(":")[0]
    return Path(where) if where.endswith(".py") else None


def local_code(name: str) -> dict[str, bytes]:
    """The file behind file.py:callable, and those beside it that it imports, by relative path."""
    file = file_of(name)
    if file is None:
        return {}
    finder = ModuleFinder(path=[str(file.parent)])
    finder.run_script(str(file))
    paths = {Path(path) for module in finder.modules.values() if (path := getattr(module, "__file__", None))}
    return {path.relative_to(file.parent).as_posix(): path.read_bytes() for path in sorted(paths)}


def for_workers(problem: Problem) -> Problem:
    """A worker cannot import the running script without running it, so what is in it has to be sent."""

    def at_hand(source: Source) -> Source:
        return Source(source.name, find(source)) if file_of(source.name) == _running_script() else source

    functions = {name: at_hand(source) for name, source in problem.cost_functions.items()}
    return replace(problem, source=at_hand(problem.source), cost_functions=functions)


def make_env(source: Source, arguments: dict[str, Any]) -> Any:
    factory = find(source)
    try:
        signature_of(factory).bind(**arguments)
    except TypeError as error:
        raise InputError(f"{source.name} cannot be made: {error}. Check --env-arg KEY=VALUE.") from None
    return factory(**arguments)


def signature_of(factory: Callable[..., Any]) -> inspect.Signature:
    """Its annotations may use names that only a type checker imports."""
    return inspect.signature(factory, annotation_format=Format.FORWARDREF)


def find(source: Source) -> Callable[..., Any]:
    if source.found:
        return source.found
    where, _, name = source.name.rpartition(":")
    if "<" in name or where == "<session>":
        raise InputError(f"{source.name} cannot be imported by name. Give it again, with --task, task= or costs=.")
    if not (where and all(part.isidentifier() for part in name.split("."))):
        return partial(_make_registered, source.name)
    file = file_of(source.name)
    names = _run_file(file) if file else vars(_import(where))
    first, *inner = name.split(".")
    if first not in names:
        raise unknown(f"name in {where}:", first, [key for key, value in names.items() if callable(value)])
    found = names[first]
    for part in inner:
        found = getattr(found, part, None)
    if not callable(found):
        raise InputError(f"{source.name} is not a class or function. Name one that makes the environment.")
    return found


def _make_registered(task: str, /, **arguments: Any) -> gymnasium.Env | gymnasium.vector.VectorEnv:
    _search_too(Path.cwd())
    if task.startswith("MinAtar/"):
        games.register_minatar()
    try:
        if task.startswith("ALE/"):
            return games.make_atari(task, arguments)
        # Gymnasium's checker and time limit would refuse a six-value step. `Plant` does the work of both.
        env = gymnasium.make(task, **{**arguments, "disable_env_checker": True, "max_episode_steps": -1})
    except gymnasium.error.UnregisteredEnv, gymnasium.error.DeprecatedEnv:
        raise unknown("task", task, [*TASKS, *gymnasium.registry], _FORMS) from None
    except (gymnasium.error.Error, TypeError, ValueError, ImportError) as error:
        cause = str(error).partition(" was raised from")[0].rstrip(".")
        raise InputError(f"The task {task!r} cannot be made: {cause}. {_FORMS}") from None
    assert env.spec is not None
    env.spec.max_episode_steps = arguments.get("max_episode_steps", gymnasium.spec(env.spec.id).max_episode_steps)
    return env


def _import(module: str) -> Any:
    _search_too(Path.cwd())
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"Cannot import {module}: {error}. Install it, or give file.py:callable.") from None


def _run_file(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"There is no file {file}. {_FORMS}")
    return vars(sys.modules["__main__"]) if file == _running_script() else _names_in(file, file.read_bytes())


def _running_script() -> Path:
    return Path(getattr(sys.modules["__main__"], "__file__", "")).resolve()


@cache
def _names_in(file: Path, code: bytes) -> dict[str, Any]:
    _search_too(file.parent)
    module = ModuleType(f"leeway_task_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    cloudpickle.register_pickle_by_value(module)  # A worker process could not import it by this name.
    token = _loading.set(file)
    try:
        exec(compile(code, file, "exec", dont_inherit=True), vars(module))
    finally:
        _loading.reset(token)
    return vars(module)


def _search_too(folder: Path) -> None:
    """Let the user's code import its neighbours, as it could under `python file.py`."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
