"""Rollout learners against the linear programme's optimum, on the rover and on a random problem with two limits.

    python benchmarks/known_optimum.py results/known_optimum.csv

The returns and costs are the shipped policy's exact ones, from the problem's table.
"""

import sys
import tempfile

from common import EXAMPLES, SEEDS, record

import leeway

sys.path.insert(0, str(EXAMPLES.parent / "tests"))
import tabular

ALGOS, MOST_GAP = ("auto", "rcpo-a2c", "rcpo-ppo", "cpo"), 0.05


def problems():
    for chance in (0.01, 0.5):
        yield f"rover {chance}", "mars-rover", tabular.rover_table(), {"crash": chance}, "chance"
    table = tabular.random_table(0)
    limits = dict(zip(("first", "second"), tabular.binding_limits(table).tolist(), strict=True))
    yield "two limits", tabular.RandomTabular, table, limits, "episode"


def measure(name, task, table, amounts, unit, algo, seed):
    limits = {cost: f"{amount}/{unit}" for cost, amount in amounts.items()}
    with tempfile.TemporaryDirectory() as out:
        run = leeway.train(task, limits=limits, algo=algo, seed=seed, steps=800_000, episodes=10_000, out=out)
    earned, *costs = table.totals(table.probabilities(run.policy)).tolist()
    best = table.optimum(list(amounts.values()))
    return {
        "problem": name,
        "algo": algo,
        "seed": seed,
        "policy": run.result["policy"],
        "return": earned,
        "optimum": best,
        "gap": (best - earned) / abs(best),
        "excess": max(cost - amount for cost, amount in zip(costs, amounts.values(), strict=True)),
        "verdicts": " and ".join(entry["verdict"] for entry in run.result["constraints"].values()),
    }


if __name__ == "__main__":
    rows = record(measure(*problem, algo, seed) for seed in SEEDS for problem in problems() for algo in ALGOS)
    sys.exit(any(row["gap"] > MOST_GAP or row["excess"] > 0 for row in rows))
