"""The `leeway` command."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NoReturn

import tyro

import leeway
from leeway.cli import run_commands
from leeway.cli.flags import ProblemFlags
from leeway.core.errors import InputError, RunError
from leeway.core.settings import Settings

COMMANDS: dict[str, Any] = {
    "train": run_commands.Train,
    "resume": run_commands.Resume,
    "evaluate": run_commands.Evaluate,
    "list": run_commands.List,
}


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
            _parse(sys.argv[1:] if arguments is None else arguments)()
    except InputError as error:
        _fail(f"error: {error}", 2)
    except RunError as error:
        _fail(f"error: {error}", 1)
    except KeyboardInterrupt:
        _fail("Stopped. `leeway resume RUN` carries on a run from its checkpoint.", 130)


def _parse(arguments: Sequence[str]) -> Any:
    config = (tyro.conf.OmitArgPrefixes, tyro.conf.FlagCreatePairsOff)
    command = tyro.extras.subcommand_cli_from_dict(
        COMMANDS, prog="leeway", description=leeway.__doc__, args=arguments or ["--help"], config=config
    )
    if not hasattr(command, "settings") or command.settings.preset == Settings.preset:
        return command
    # A preset changes the defaults, so the flags are read again over those.
    defaults = replace(
        command, problem=ProblemFlags(tyro.MISSING), settings=Settings.of(preset=command.settings.preset)
    )
    return tyro.cli(type(command), args=arguments[1:], default=defaults, config=config)


def _fail(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    raise SystemExit(status)
