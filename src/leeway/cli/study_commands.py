"""The commands that compare many runs."""

import json
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from tyro import conf

import leeway
from leeway.cli import flags
from leeway.core.errors import RunError
from leeway.core.settings import Settings
from leeway.core.wording import describe_limit, describe_return, with_interval

if TYPE_CHECKING:
    from leeway.tools.sweep.runner import SweepProgress


@dataclass(frozen=True)
class Sweep:
    """Run a grid of settings. Running it again does only what is left."""

    file: Annotated[str, conf.Positional, conf.arg(metavar="FILE.toml")]
    """The flags of `leeway train` as keys; a list makes an axis."""
    out: str
    """The folder for the runs and results.csv."""
    workers: int | None = None
    """Runs at a time. Unset: one for each core."""
    ray: str | None = None
    """The address of a Ray cluster to run on."""
    keep_checkpoints: bool = False
    """Keep each finished run's checkpoint, replay included, so that it can be extended."""

    def __call__(self) -> None:
        from leeway.cli import display

        def show(progress: SweepProgress) -> None:
            left = progress.seconds_left
            text = f"{progress.ended} of {progress.total} runs"
            text += f", about {timedelta(seconds=round(left))} left" if left else ""
            row = progress.row
            event = (
                f"{row['run']}: {row['status']}" + (f": {row['error']}" if row["error"] else "")
                if row
                else "were already done"
            )
            bar.show(progress.ended, progress.total, text, event=f"[{text}] {event}" if row or progress.ended else None)

        with display.progress_bar(estimate=False) as bar:
            rows = leeway.sweep(
                self.file,
                self.out,
                workers=self.workers,
                ray=self.ray,
                keep_checkpoints=self.keep_checkpoints,
                callback=show,
            )
        failed = sum(row["status"] != "done" for row in rows)
        print(f"{len(rows) - failed} of {len(rows)} runs done. Their rows are in {Path(self.out, 'results.csv')}")
        if failed:
            raise RunError(f"{failed} failed; see error.txt in their folders. The same command tries them again.")


@dataclass(frozen=True)
class Frontier:
    """See what a limit costs: train a policy for each amount in --limit NAME=A,B,C/UNIT."""

    problem: flags.ProblemFlags
    settings: Settings
    out: str
    """The folder for frontier.json and a run for each point."""
    json: bool = False
    """Print frontier.json."""

    def __call__(self) -> None:
        from leeway.cli import display

        keywords = self.problem.keywords() | asdict(self.settings)
        with display.progress_bar() as bar:
            found = leeway.frontier(self.problem.task, out=self.out, callback=display.training_status(bar), **keywords)
        if self.json:
            print(json.dumps(found, indent=2))
            return
        for point in found["points"]:
            print(f"{Path(self.out, point['run'])}: {describe_return(point)}")
            for name, entry in point["constraints"].items():
                print(f"  {name}: {entry['verdict']}. {describe_limit(entry)}")
        print(f"The lowest {found['cost']} reached is {with_interval(found['lowest_cost'])}.")


@dataclass(frozen=True)
class Report:
    """Write one self-contained HTML file on a run, a sweep or a frontier."""

    source: Annotated[str, conf.Positional, conf.arg(metavar="RUN_OR_DIR")]
    """Its folder, or a CSV file of result rows."""
    out: str
    """The HTML file."""
    assets: str | None = None
    """A folder that also gets the figures as SVG, and the tables as CSV and Markdown."""

    def __call__(self) -> None:
        leeway.report(self.source, self.out, assets=self.assets)
        print(f"Wrote {self.out}")
