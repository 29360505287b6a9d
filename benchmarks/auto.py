"""auto's rows against its targets, as Markdown. It trains nothing.

leeway sweep benchmarks/auto.toml --out results/auto
python benchmarks/auto.py results/auto/results.csv
"""

import sys
from pathlib import Path

from leeway.tools.report.comparison import PENALIZED, RETURN, Comparison

# OmniSafe's best of 22 algorithms on each task, within the limit.
BEST_KNOWN = {"hopper": 1716, "walker2d": 3207, "halfcheetah": 2965, "swimmer": 91, "ant": 3262, "humanoid": 6624}


def rows_of(runs, problems, method="auto"):
    """With those that are not done, whose figures are empty."""
    samples = (runs.samples.get(problem, {}).get(method) for problem in problems)
    return [entry.row for sample in samples if sample for entry in sample.entries]


def cell(row):
    if row["status"] != "done":
        return row["status"]
    costs = [f" / {float(value):.3g}" for key, value in row.items() if key.startswith("cost_") and value]
    return f"{float(row['return']):.0f}{''.join(costs)}{' ✓' * (row['verdict'] == 'met')}"


def mean(runs, problems, measure, method="auto"):
    """None unless every run is done."""
    if len(runs.shared(runs.samples.keys() & problems, [method])) < len(problems):
        return None
    if all(row["status"] == "done" for row in rows_of(runs, problems, method)):
        return runs.means(method, problems)[measure]


def shown(figure):
    if figure is None:
        return "not run"
    return f"{figure.mean:.0f}" + ("" if figure.low is None else f" ({figure.low:.0f} to {figure.high:.0f})")


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def main():
    runs = Comparison(Path(sys.argv[1]))
    problems = sorted([*runs.samples, *runs.unscored])
    for problem in problems:
        rows, measure = rows_of(runs, [problem]), PENALIZED if problem[3] else RETURN
        means = (shown(mean(runs, [problem], measure, method)) for method in ("auto", "flags only", "d4pg"))
        line(*problem[:3], ", ".join(map(cell, rows)), *means, ", ".join(row["seconds"] for row in rows))

    priced = [problem for problem in problems if problem[3]]
    small = [problem for problem in priced if problem[0] != "humanoid-walk"]
    velocity = {task: [problem for problem in problems if problem[0] == f"{task}-velocity"] for task in BEST_KNOWN}
    returns = {task: mean(runs, velocity[task], RETURN) for task in BEST_KNOWN}
    targets = [
        ("Penalized return", mean(runs, priced, PENALIZED), 800),
        ("The same without the humanoid", mean(runs, small, PENALIZED), 860),
        ("The humanoid with no limit", mean(runs, [problem for problem in problems if not problem[2]], RETURN), 800),
        *((task, returns[task], round(0.95 * best)) for task, best in BEST_KNOWN.items()),
    ]
    for name, figure, target in targets:
        line(name, shown(figure), target)
    line("Without the humanoid, flags only", shown(mean(runs, small, PENALIZED, "flags only")), "")

    lowest = min(float(row["return"] or 0) for row in rows_of(runs, small))
    ahead = sum(figure is not None and figure.mean > BEST_KNOWN[task] for task, figure in returns.items())
    costs = [float(row.get("cost_velocity") or "inf") for each in velocity.values() for row in rows_of(runs, each)]
    within = sum(cost <= 25 for cost in costs)
    print(f"Lowest return {lowest:.0f}; ahead on {ahead} velocity tasks; {within} of {len(costs)} runs within 25.")
    missed = any(figure is None or figure.mean < target for _, figure, target in targets)
    return missed or lowest < 500 or ahead < 3 or within < 0.9 * len(costs)


if __name__ == "__main__":
    sys.exit(main())
