"""Seconds of training until unconstrained D4PG reaches a score, on one core with nothing compiled yet.

    python benchmarks/time_to_score.py results/time_to_score.csv

Every 8,000 steps the policy plays 8 episodes, and if they reach the score, 50 others have to confirm it.
That scoring is off the clock. Each run then goes on to its default budget, for its peak memory.
"""

import os
import resource
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from common import SEEDS, record

TARGETS = {"walker-walk": (900, 45), "cartpole-swingup": (850, 25)}  # The score, and the most median seconds.
MOST_GB = 1.5


def measure(task, seed):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["JAX_COMPILATION_CACHE_DIR"] = f"{scratch}/cache"
        import numpy as np

        import leeway
        from leeway.envs.tasks import Task
        from leeway.training.evaluation import open_for, play

        plant, score, reached = Task.define(task), TARGETS[task][0], {}

        def mean_return(progress, episodes):
            envs = open_for(plant, episodes, np.random.SeedSequence([seed, progress.steps, episodes]))
            return play(envs, progress.policy, plant.problem.limits, episodes).returns.mean()

        def check(progress):
            if not reached and mean_return(progress, 8) >= score and mean_return(progress, 50) >= score:
                reached.update(seconds_to_score=progress.metrics["seconds"], steps_to_score=progress.steps)

        options = {"algo": "d4pg", "unconstrained": True, "log_every": 8_000}
        result = leeway.train(task, seed=seed, out=f"{scratch}/run", callback=check, **options).result
    return {
        "task": task,
        "seed": seed,
        "score": score,
        **(reached or {"seconds_to_score": float("inf"), "steps_to_score": None}),
        "steps": result["steps"],
        "seconds": result["seconds"],
        "return": result["return"]["mean"],
        "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = record(pool.submit(measure, task, seed).result() for task in TARGETS for seed in SEEDS)
    missed = False
    for task, (score, most_seconds) in TARGETS.items():
        runs = [row for row in rows if row["task"] == task]
        median = statistics.median(run["seconds_to_score"] for run in runs)
        peak = max(run["peak_gb"] for run in runs)
        print(f"{task}: {score} in a median {median:.1f} s (target {most_seconds}), {peak:.2f} GB ({MOST_GB})")
        missed |= median > most_seconds or peak > MOST_GB
    return missed


if __name__ == "__main__":
    sys.exit(main())
