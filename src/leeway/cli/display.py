"""What the commands print. Progress and warnings go to standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import timedelta
from typing import Any

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from leeway.core.progress import Callback, Progress
from leeway.core.wording import describe_episodes, describe_limit, describe_return, number, task_title, unit_phrase

_COLOURS = {"met": "green", "not met": "red", "undecided": "yellow"}


def console(stderr: bool = False) -> Console:
    # Names come from users, so nothing in them may be read as markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


class Bar:
    """A progress bar on a terminal, and a line for each tenth of the work in a log."""

    def __init__(self, estimate: bool) -> None:
        self._console = console(stderr=True)
        columns = [bars.BarColumn(20), bars.TaskProgressColumn(), *[bars.TimeRemainingColumn()] * estimate]
        self.live = bars.Progress(
            *columns,
            bars.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._job, self._tenths = self.live.add_task("starting", total=None), 0

    def show(self, done: int, total: int, text: str, event: str | None = None) -> None:
        self.live.update(self._job, completed=done, total=total, description=text)
        if event:
            self._console.print(event)
        elif self.live.disable and 10 * done // total > self._tenths:
            self._tenths = 10 * done // total
            self._console.print(f"{min(done / total, 1):4.0%}  {text}")


@contextmanager
def progress_bar(estimate: bool = True) -> Iterator[Bar]:
    """Whatever the user's environment prints meanwhile goes to standard error too."""
    bar = Bar(estimate)
    with redirect_stdout(sys.stderr), bar.live:
        yield bar


def training_status(bar: Bar) -> Callback:
    def show(progress: Progress) -> None:
        shown = {key: value for key, value in progress.metrics.items() if key == "return" or key.startswith("cost_")}
        figures = [f"{key.removeprefix('cost_')} {value:.4g}" for key, value in shown.items() if value is not None]
        judging = ["judging the policy on fresh episodes"] if progress.steps >= progress.total_steps else []
        text = "  ".join([f"{progress.steps:,} steps", *(judging or figures)])
        bar.show(progress.steps, progress.total_steps, text)

    return show


def print_result(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result, indent=2))
        return
    out = console()
    trained = f"{result['algo']}, seed {result['seed']}, {result['steps']:,} steps in {result['seconds']:.0f} s"
    out.print(f"{task_title(result['task'])} ({trained})")
    out.print(describe_return(result), style="bold")
    for name, entry in result["constraints"].items():
        verdict = entry["verdict"]
        out.print(Text.assemble((f"{name}: {verdict}.", f"bold {_COLOURS[verdict]}"), " ", describe_limit(entry)))
        for note in entry["notes"]:
            out.print(f"  {note}")
    out.print(describe_episodes(result))


def print_check(found: dict[str, Any]) -> None:
    out = console()
    out.print(task_title(found["task"]), style="bold")
    out.print(f"Observations: {found['observation_space']} ({found['observation_width']:,} numbers)")
    out.print(f"Actions: {found['action_space']}")
    out.print(f"Keys of info: {', '.join(found['info_keys']) or 'none'}")
    for kind in ("random", "zero"):
        trial = found[kind]
        if not trial["episodes"]:
            out.print(f"With {kind} actions: no episode ended in {trial['steps']:,} steps")
            continue
        episodes = f"{trial['episodes']} episodes of {number(trial['mean_length'])} steps"
        out.print(f"With {kind} actions: return {number(trial['return'])} ({episodes})")
        for name, cost in trial["costs"].items():
            limit, unit = found["limits"][name].values()
            side = "within" if cost <= limit else "over"
            out.print(f"  {name} {number(cost)}, {side} its limit of {number(limit)} {unit_phrase(unit)}")
    workers = f", so it will step in {found['workers']} worker processes" if found["workers"] else ""
    out.print(f"Speed: {number(found['steps_per_second'], 3)} steps a second{workers}")
    out.print(
        f"Expected training time: about {timedelta(seconds=round(found['expected_seconds']))} for "
        f"{found['steps']:,} steps and the verdict, with {number(found['experience_bytes'] / 1e6, 3)} MB of experience"
    )
    for advice in found["advice"]:
        out.print(Text.assemble(("Note: ", "bold yellow"), advice))
