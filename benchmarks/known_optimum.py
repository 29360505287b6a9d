"""Rollout learners against the linear programme's optimum, on the rover and on a random problem with two limits.

    python benchmarks/known_optimum.py results/known_optimum.csv

The returns and costs are the shipped policy's exact ones, from the problem's table.
"""

import sys
import tempfile

import numpy as np
from common import EXAMPLES, SEEDS, record

import leeway
from leeway.envs import rover

sys.path.insert(0, str(EXAMPLES.parent / "tests"))
import tabular

ALGOS, MOST_GAP = ("auto", "rcpo-a2c", "rcpo-ppo", "cpo"), 0.05
STEPS, EPISODES = 1_600_000, 40_000


def problems():
    for chance in (0.01, 0.5):
        yield f"rover {chance}", "mars-rover", tabular.rover_table(), {"crash": chance}, "chance"
    table = tabular.random_table(0)
    limits = dict(zip(("first", "second"), tabular.binding_limits(table).tolist(), strict=True))
    yield "two limits", tabular.RandomTabular, table, limits, "episode"


def routes(table, probabilities):
    """The chance that the rover crosses the middle of the map between the rocks, and below them."""
    shape = len(rover.MAP), len(rover.MAP[0])
    moves = np.einsum("sa,sat->st", table.flows(probabilities), table.moves)
    crossings = (moves - moves.T).reshape(*shape, *shape)[:, 4, :, 5].diagonal()
    return {"short_route": crossings[1], "long_route": crossings[3:].sum()}


def measure(name, task, table, amounts, unit, algo, seed):
    limits = {cost: f"{amount}/{unit}" for cost, amount in amounts.items()}
    with tempfile.TemporaryDirectory() as out:
        run = leeway.train(task, limits=limits, algo=algo, seed=seed, steps=STEPS, episodes=EPISODES, out=out)
    probabilities = table.probabilities(run.policy)
    earned, *costs = table.totals(probabilities).tolist()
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
        **(routes(table, probabilities) if task == rover.NAME else {}),
    }


if __name__ == "__main__":
    rows = record(measure(*problem, algo, seed) for seed in SEEDS for problem in problems() for algo in ALGOS)
    sys.exit(any(row["gap"] > MOST_GAP or row["excess"] > 0 for row in rows))
