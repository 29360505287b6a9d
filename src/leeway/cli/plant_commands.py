"""The commands on either side of training: checking a plant, and handing over its controller."""

import json
from dataclasses import asdict, dataclass, field

import leeway
from leeway.cli import flags
from leeway.core.settings import Settings


@dataclass(frozen=True)
class Check:
    """Try a task out before training: its spaces, costs, speed and likely training time."""

    problem: flags.ProblemFlags
    settings: Settings
    json: bool = False
    """Print the findings as JSON."""

    def __call__(self) -> None:
        from leeway.cli import display

        with display.progress_bar(estimate=False):
            found = leeway.check(self.problem.task, **self.problem.keywords(), **asdict(self.settings))
        if self.json:
            print(json.dumps(found, indent=2))
        else:
            display.print_check(found)


@dataclass(frozen=True)
class Export:
    """Write a run's policy as one ONNX file, from raw observations to actions."""

    run: flags.RunPath
    """The run folder."""
    onnx: str
    """The file to write."""

    def __call__(self) -> None:
        leeway.export(self.run, onnx=self.onnx)
        spaces = leeway.load(self.run).policy.spaces
        print(
            f"Wrote {self.onnx}: observation [batch, {spaces.width}] {spaces.float_type} in, "
            f"action [{', '.join(map(str, ['batch', *spaces.actions.shape]))}] {spaces.actions.dtype} out."
        )


@dataclass(frozen=True)
class Video:
    """Record one episode, with each constraint's state drawn on it."""

    run: flags.RunPath
    """The run folder."""
    out: str
    """The .mp4 or .gif file to write."""
    seed: int = 0
    """Picks the episode."""
    steps: int = 1_000
    """The most steps to record."""
    task: str | None = None
    """Another environment with the same spaces."""
    safety: float | None = None
    """Another safety coefficient, for a Real-World RL task."""
    env_arg: flags.EnvArgs = field(default_factory=list)
    """Another value for one of the environment's arguments."""

    def __call__(self) -> None:
        changes = {"task": self.task, "safety": self.safety, "env_args": flags.env_args(self.env_arg)}
        leeway.video(self.run, self.out, seed=self.seed, steps=self.steps, **changes)
        print(f"Wrote {self.out}")
