"""auto's rows against its targets, as Markdown. It trains nothing.

leeway sweep benchmarks/auto.toml --out results/auto
python benchmarks/auto.py results/auto/results.csv
"""

import math
import sys
from pathlib import Path

from common import shown, table_row

from leeway.tools.report.comparison import PENALIZED, RETURN, Comparison
from leeway.tools.rows import PROBLEM_COLUMNS

# OmniSafe's best of 22 algorithms on each task, within the limit.
BEST_KNOWN = {"hopper": 1716, "walker2d": 3207, "halfcheetah": 2965, "swimmer": 91, "ant": 3262, "humanoid": 6624}


def rows_of(runs, problems, method="auto"):
    """Those that are done."""
    samples = (runs.samples.get(problem, {}).get(method) for problem in problems)
    return [entry.row for sample in samples if sample for entry in sample.entries if entry.status == "done"]


def mean(runs, problems, measure, method="auto"):
    """None unless every run is done."""
    samples = [runs.samples.get(problem, {}).get(method) for problem in problems]
    done = all(sample and all(entry.status == "done" for entry in sample.entries) for sample in samples)
    return runs.means(method, problems)[measure] if done else None


def costs(row):
    return [float(value) for key, value in row.items() if key.startswith("cost_") and value]


def cell(row):
    figures = [f"{float(row['return']):.0f}", *(f"{cost:.3g}" for cost in costs(row))]
    return " / ".join(figures) + " ✓" * (row["verdict"] == "met")


def line(*cells):
    print(table_row(cells))


def main():
    runs = Comparison(Path(sys.argv[1]))
    problems = sorted([*runs.samples, *runs.unscored])
    priced = [problem for problem in problems if problem[PROBLEM_COLUMNS.index("price")]]
    other_labels = sorted(set(runs.methods) - {"auto"})
    for problem in sorted(runs.samples):
        rows = rows_of(runs, [problem])
        others = [f"{label}: {cell(row)}" for label in other_labels for row in rows_of(runs, [problem], label)]
        figure = mean(runs, [problem], PENALIZED if problem in priced else RETURN)
        seconds = ", ".join(f"{float(row['seconds']):.0f}" for row in rows)
        line(*problem[:2], ", ".join(map(cell, rows)), shown(figure), *others, seconds)

    small = [problem for problem in priced if problem[0] != "humanoid-walk"]
    free = [problem for problem in problems if problem[0] == "humanoid-walk" and problem not in priced]
    velocity = {task: [problem for problem in problems if problem[0] == f"{task}-velocity"] for task in BEST_KNOWN}
    returns = {task: mean(runs, velocity[task], RETURN) for task in BEST_KNOWN}
    targets = [
        ("Penalized return", mean(runs, priced, PENALIZED), 800),
        ("The same without the humanoid", mean(runs, small, PENALIZED), 860),
        ("The humanoid with no limit", mean(runs, free, RETURN), 800),
        *((task, returns[task], round(0.95 * best)) for task, best in BEST_KNOWN.items()),
    ]
    for name, figure, target in targets:
        line(name, shown(figure), target)
    for name, cells in ("Flags only", priced), ("The same without the humanoid", small):
        line(name, shown(mean(runs, cells, PENALIZED, "flags only")), "")

    lowest = min((float(row["return"]) for row in rows_of(runs, small)), default=math.nan)
    ahead = sum(figure is not None and figure.mean > BEST_KNOWN[task] for task, figure in returns.items())
    within = [max(costs(row)) <= 25 for each in velocity.values() for row in rows_of(runs, each)]
    print(f"Lowest return {lowest:.0f}; ahead on {ahead} velocity tasks; {sum(within)} of {len(within)} within 25.")
    missed = any(figure is None or figure.mean < target for _, figure, target in targets)
    return missed or lowest < 500 or ahead < 3 or sum(within) < 0.9 * len(within)


if __name__ == "__main__":
    sys.exit(main())
