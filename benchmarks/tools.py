"""Times what users call around training, each against its target. It needs two quiet cores.

python benchmarks/tools.py results/tools.csv
"""

import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import record, timed

import leeway
from leeway.storage.tables import csv_text, read_csv
from leeway.training.session import Session

LIMITS = Path(__file__).resolve().parents[1] / "results" / "limits" / "results.csv"
RUNS = {
    "small": ("walker-walk", {"steps": 60_000}),
    "large": ("humanoid-velocity", {"steps": 200_000, "steps_per_update": 32}),
}
SWEEP = 'task = "walker-walk"\nsafety = 0.1\nseed = [1, 2, 3, 4]\nsteps = 40_000\nepisodes = 16\n'


def figure(name, value, most=None, least=None):
    met = None if most is least else value <= most if most else value >= least
    return {"figure": name, "value": float(f"{value:.4g}"), "most": most, "least": least, "met": met}


def command_seconds(*arguments):
    command = [sys.executable, "-m", "leeway", *map(str, arguments)]
    return timed(subprocess.run, command, check=True, capture_output=True)[0]


def sweeps(scratch):
    (scratch / "warm.toml").write_text(SWEEP.replace("[1, 2, 3, 4]", "0").replace("40_000", "4_000"))
    (scratch / "sweep.toml").write_text(SWEEP)
    command_seconds("sweep", scratch / "warm.toml", "--out", scratch / "warm")  # So that neither side compiles.
    one, two = (
        command_seconds("sweep", scratch / "sweep.toml", "--out", scratch / f"sweep-{workers}", "--workers", workers)
        for workers in (1, 2)
    )
    yield figure("sweep throughput, two workers over one", one / two, least=1.8)


def large_report(scratch):
    """Real rows, copied over 10 methods, 20 problems and 15 seeds, with their returns jittered."""
    real, rng = read_csv(LIMITS)[:2], random.Random(0)
    rows = [
        real[method % 2]
        | {"label": f"method {method}", "task": f"task-{task}", "safety": safety, "seed": seed}
        | dict.fromkeys(["return", "penalized_return"], rng.gauss(700 + 10 * method, 80))
        for method in range(10)
        for task in range(5)
        for safety in (0.05, 0.1, 0.2, 0.3)
        for seed in range(15)
    ]
    (scratch / "rows.csv").write_text(csv_text(rows))
    page = scratch / "rows.html"
    yield figure("report on 3,000 runs, s", command_seconds("report", scratch / "rows.csv", "--out", page), most=30)
    yield figure("report on 3,000 runs, MB", page.stat().st_size / 1e6, most=10)


def first_step(scratch):
    """From starting the command to the end of its first step, with its learner compiled before."""
    code = (
        "import os; from leeway.cli.main import main; from leeway.training.session import Session; "
        "Session._log = lambda session, _: (session.loop.metrics(), os._exit(0)); main()"
    )
    arguments = ["train", "walker-walk", "--log-every", "64", "--out"]  # By then the learner has been called.
    seconds = [
        timed(subprocess.run, [sys.executable, "-c", code, *arguments, scratch / f"first-{index}"], check=True)[0]
        for index in range(4)
    ]
    yield figure("first training step, warm, s", statistics.median(seconds[1:]), most=3)
    yield figure("leeway --help, s", statistics.median(command_seconds("--help") for _ in range(5)), most=0.3)


def whole_runs(scratch):
    for size, (task, settings) in RUNS.items():
        run, saves, save = scratch / size, [], Session._save
        Session._save = lambda *arguments, **keywords: saves.append(timed(save, *arguments, **keywords)[0])  # noqa: B023
        trained = leeway.train(task, seed=1, episodes=2, select_from=0, out=run, **settings)
        Session._save = save
        yield figure(f"{size}: checkpoint, MB", (run / "checkpoint.safetensors").stat().st_size / 1e6)
        yield figure(f"{size}: checkpoints, share of training time", sum(saves) / trained.result["seconds"], most=0.03)

        policy = leeway.load(run).policy
        observations = np.random.default_rng(0).normal(size=(5_000, policy.spaces.width))
        seconds = statistics.median(timed(policy, observation)[0] for observation in observations)
        yield figure(f"{size}: policy(observation), microseconds", 1e6 * seconds, most=100)
        for arguments in [
            ["check", task],
            ["evaluate", run, "--episodes", 100],
            ["export", run, "--onnx", run / "policy.onnx"],
            ["report", run, "--out", run / "run.html"],
            ["video", run, "--out", run / "run.mp4", "--steps", 250],
            ["resume", run, "--steps", trained.result["steps"] + 64],
        ]:
            most = 6 if (task, arguments[0]) == ("walker-walk", "evaluate") else None
            yield figure(f"{size}: leeway {arguments[0]}, s", command_seconds(*arguments), most=most)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = record(row for part in (first_step, whole_runs, large_report, sweeps) for row in part(Path(folder)))
    sys.exit(any(row["met"] is False for row in rows))
