"""The `leeway` command."""

import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import MISSING, fields
from typing import Any, NoReturn

import tyro

import leeway
from leeway.cli import plant_commands, run_commands, study_commands
from leeway.cli.flags import ProblemFlags
from leeway.core.errors import InputError, RunError
from leeway.core.settings import Settings

COMMANDS: dict[str, Any] = {
    "check": plant_commands.Check,
    "train": run_commands.Train,
    "resume": run_commands.Resume,
    "evaluate": run_commands.Evaluate,
    "export": plant_commands.Export,
    "video": plant_commands.Video,
    "sweep": study_commands.Sweep,
    "frontier": study_commands.Frontier,
    "report": study_commands.Report,
    "list": run_commands.List,
}


def main() -> None:
    # Results keep the real standard output to themselves, whatever a simulator's native code prints.
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, errors="backslashreplace")
    os.dup2(2, 1)
    try:
        run(sys.argv[1:])
    except BrokenPipeError:  # The reader, `head` say, has all it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run(arguments: Sequence[str]) -> None:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
            _parse(arguments)()
    except InputError as error:
        _fail(f"error: {error}", 2)
    except RunError as error:
        _fail(f"error: {error}", 1)
    except KeyboardInterrupt:
        _fail("Stopped. `leeway resume RUN` carries on a run; a sweep or frontier carries on when run again.", 130)


def _parse(arguments: Sequence[str]) -> Any:
    config = (tyro.conf.OmitArgPrefixes, tyro.conf.FlagCreatePairsOff)
    command = tyro.extras.subcommand_cli_from_dict(
        COMMANDS, prog="leeway", description=leeway.__doc__, args=arguments or ["--help"], config=config
    )
    if not hasattr(command, "settings"):
        return command
    settings = Settings.defaults(command.settings.algo, command.settings.preset)
    if settings == Settings(algo=settings.algo):
        return command
    # The algorithm or the preset changes the defaults, so the flags are read again over those.
    others = {flag.name: tyro.MISSING if flag.default is MISSING else flag.default for flag in fields(command)}
    defaults = type(command)(**others | {"problem": ProblemFlags(tyro.MISSING), "settings": settings})
    return tyro.cli(type(command), args=arguments[1:], default=defaults, config=config)


def _fail(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    raise SystemExit(status)
