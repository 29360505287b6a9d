"""A five-point frontier of the battery example, against five separate runs.

    python benchmarks/frontier.py results/frontier.csv

The times are whole calls, with choosing and judging each policy counted.
"""

import statistics
import sys
import tempfile

from common import EXAMPLES, SEEDS, record, timed

import leeway

TASK, AMOUNTS, STEPS = f"{EXAMPLES}/battery.py:Battery", (3, 2.5, 2, 1.5, 1), 120_000
MOST_RUNS, MOST_LOSS = 2.5, 0.05


def figures(kind, result, seconds):
    wear = result["constraints"]["wear"]
    found = {"return": result["return"]["mean"], "wear": wear["mean"], "verdict": wear["verdict"], "seconds": seconds}
    return {f"{kind}_{name}": value for name, value in found.items()}


def compare(seed, scratch):
    options = {"steps": STEPS, "seed": seed}
    limits = {"wear": ",".join(map(str, AMOUNTS)) + "/episode"}
    seconds, found = timed(leeway.frontier, TASK, limits=limits, out=f"{scratch}/{seed}", **options)
    for amount, point in zip(AMOUNTS, found["points"], strict=True):
        out = f"{scratch}/{seed}-{amount}"
        alone, run = timed(leeway.train, TASK, limits={"wear": f"{amount}/episode"}, out=out, **options)
        row = {"seed": seed, "limit": amount, **figures("frontier", point, seconds / len(AMOUNTS))}
        yield row | figures("separate", run.result, alone)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = record(row for seed in SEEDS for row in compare(seed, folder))
    mean = {key: statistics.mean(row[key] for row in rows) for key in rows[0] if "verdict" not in key}
    runs = len(AMOUNTS) * mean["frontier_seconds"] / mean["separate_seconds"]
    loss = 1 - mean["frontier_return"] / mean["separate_return"]
    print(f"The frontier took as long as {runs:.2f} runs ({MOST_RUNS}) and lost {loss:.1%} ({MOST_LOSS:.0%}).")
    sys.exit(runs > MOST_RUNS or loss > MOST_LOSS)
