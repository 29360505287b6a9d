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


def one_run(scratch):
    run, saves, save = scratch / "run", [], Session._save
    Session._save = lambda *arguments, **keywords: saves.append(timed(save, *arguments, **keywords)[0])
    trained = leeway.train("quadruped-walk", safety=0.3, steps=250_000, seed=1, out=run)
    yield figure("checkpoints, share of training time", sum(saves) / trained.result["seconds"], most=0.03)

    policy, observations = leeway.load(run).policy, np.random.default_rng(0).normal(size=(5_000, 82))
    seconds = statistics.median(timed(policy, observation)[0] for observation in observations)
    yield figure("policy(observation), microseconds", 1e6 * seconds, most=100)
    for arguments in [
        ["--help"],
        ["check", "quadruped-walk"],
        ["evaluate", run],
        ["export", run, "--onnx", scratch / "policy.onnx"],
        ["report", run, "--out", scratch / "run.html"],
        ["video", run, "--out", scratch / "run.mp4", "--steps", 250],
    ]:
        yield figure(f"leeway {arguments[0]}, s", command_seconds(*arguments))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = record(row for part in (sweeps, large_report, one_run) for row in part(Path(folder)))
    sys.exit(any(row["met"] is False for row in rows))
