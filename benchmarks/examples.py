"""Each worked example against its hand-written controller, on the same fresh episodes.

python benchmarks/examples.py results/examples.csv
"""

import importlib
import sys
import tempfile

from common import EXAMPLES, SEEDS, record, timed

MOST_SECONDS = 120


def measure(example, seed):
    with tempfile.TemporaryDirectory() as scratch:
        seconds, results = timed(importlib.import_module(example).compare, seed=seed, out=f"{scratch}/run")
    row = {"example": example, "seed": seed, "seconds": round(seconds, 1)}
    for kind, result in zip(("rule", "leeway"), results.values(), strict=True):
        row |= {f"{kind}_return_{key}": value for key, value in result["return"].items()}
        row[f"{kind}_met"] = all(entry["verdict"] == "met" for entry in result["constraints"].values())
        row |= {f"{kind}_{name}": entry["mean"] for name, entry in result["constraints"].items()}
    return row


def succeeded(row):
    return row["leeway_met"] and row["leeway_return_mean"] > row["rule_return_mean"] and row["seconds"] < MOST_SECONDS


if __name__ == "__main__":
    sys.path.insert(0, str(EXAMPLES))
    rows = record(measure(example, seed) for example in ("building", "battery") for seed in SEEDS)
    sys.exit(not all(map(succeeded, rows)))
