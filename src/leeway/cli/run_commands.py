"""The commands that work on one run. Each imports the library only once it is called."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

import leeway
from leeway.cli import flags
from leeway.core.algorithms import ALGORITHMS
from leeway.core.limits import UNITS
from leeway.core.settings import Settings

if TYPE_CHECKING:
    from leeway.core.progress import Callback
    from leeway.storage.run_folder import Run


@dataclass(frozen=True)
class Train:
    """Train a policy within limits, then judge it on fresh episodes."""

    problem: flags.ProblemFlags
    settings: Settings
    out: str | None = None
    """The run folder. Unset: a new one under runs/."""
    tensorboard: bool = False
    """Also write live curves to RUN/tensorboard."""
    json: bool = False
    """Print the result as JSON."""

    def __call__(self) -> None:
        keywords = self.problem.keywords() | asdict(self.settings)
        with _watching(self.tensorboard) as callback:
            run = leeway.train(self.problem.task, out=self.out, callback=callback, **keywords)
        _print_run(run, self.json)


@dataclass(frozen=True)
class Resume:
    """Carry on a run that was stopped, or extend one that finished."""

    run: flags.RunPath
    """The run folder."""
    steps: int | None = None
    """A larger total of steps."""
    task: str | None = None
    """Where the environment is now, if it has moved."""
    env_arg: flags.EnvArgs = field(default_factory=list)
    """A keyword argument for the environment that the run could not save."""
    max_episode_steps: int | None = None
    """Cut episodes at this length from now on."""
    tensorboard: bool = False
    """Also write live curves to RUN/tensorboard."""
    json: bool = False
    """Print the result as JSON."""

    def __call__(self) -> None:
        with _watching(self.tensorboard) as callback:
            run = leeway.resume(
                self.run,
                steps=self.steps,
                task=self.task,
                env_args=flags.env_args(self.env_arg),
                max_episode_steps=self.max_episode_steps,
                callback=callback,
            )
        _print_run(run, self.json)


@dataclass(frozen=True)
class Evaluate:
    """Judge a run's policy on fresh episodes, on its own plant or a changed one."""

    run: flags.RunPath
    """The run folder."""
    episodes: int | None = None
    """Unset: as many as result.json rests on."""
    seed: int | None = None
    """Picks the episodes. Unset: those behind result.json."""
    task: str | None = None
    """Another environment with the same spaces."""
    safety: float | None = None
    """Another safety coefficient, for a Real-World RL task."""
    env_arg: flags.EnvArgs = field(default_factory=list)
    """Another value for one of the environment's arguments."""
    max_episode_steps: int | None = None
    """Cut episodes at this length."""
    require_met: bool = False
    """Exit with status 1 unless every verdict is met."""
    json: bool = False
    """Print the result as JSON."""

    def __call__(self) -> None:
        from leeway.cli import display

        with display.progress_bar() as bar:
            bar.show(0, 1, "judging the policy on fresh episodes")
            result = leeway.evaluate(
                self.run,
                episodes=self.episodes,
                seed=self.seed,
                task=self.task,
                safety=self.safety,
                env_args=flags.env_args(self.env_arg),
                max_episode_steps=self.max_episode_steps,
            )
        display.print_result(result, self.json)
        if self.require_met and any(entry["verdict"] != "met" for entry in result["constraints"].values()):
            raise SystemExit(1)


@dataclass(frozen=True)
class List:
    """Show the built-in tasks, the algorithms and the units of limits."""

    def __call__(self) -> None:
        from leeway.envs.built_in import TASKS

        tasks = {
            task: f"default limit {limit.name}={limit.amount:g}/{limit.unit}; costs: {', '.join(costs)}"
            for task, (limit, costs, _) in TASKS.items()
        }
        algorithms = {name: algorithm.summary for name, algorithm in ALGORITHMS.items()}
        for title, entries in [("Tasks", tasks), ("Algorithms", algorithms), ("Units", UNITS)]:
            print(title, *(f"  {name:22}{meaning}" for name, meaning in entries.items()), sep="\n")


@contextmanager
def _watching(tensorboard: bool) -> Iterator[Callback]:
    from leeway.cli import display

    with ExitStack() as stack:
        watchers: list[Callback] = [stack.enter_context(closing(leeway.TensorBoard()))] if tensorboard else []
        watchers.append(display.training_status(stack.enter_context(display.progress_bar())))
        yield lambda progress: [watch(progress) for watch in watchers]


def _print_run(run: Run, as_json: bool) -> None:
    from leeway.cli import display

    assert run.result is not None
    display.print_result(run.result, as_json)
    display.console(stderr=as_json).print(f"Saved in {run.path}")
