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
    samples = (runs.samples[problem].get(method) for problem in problems)
    return [entry.row for sample in samples if sample for entry in sample.entries]


def costs(row):
    return [float(value) for key, value in row.items() if key.startswith("cost_") and value]


def cell(row):
    figures = [f"{float(row['return']):.0f}", *(f"{cost:.3g}" for cost in costs(row))]
    return " / ".join(figures) + " ✓" * (row["verdict"] == "met")


def shown(figure):
    return f"{figure.mean:.0f}" + ("" if figure.low is None else f" ({figure.low:.0f} to {figure.high:.0f})")


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def main():
    runs = Comparison(Path(sys.argv[1]))
    if unfinished := [entry.row["run"] for entry in runs.entries if entry.status != "done"]:
        return f"{len(unfinished)} runs are not done, such as {unfinished[0]}. Finish the sweep first."
    problems = sorted(runs.samples)
    priced = [problem for problem in problems if rows_of(runs, [problem])[0]["price"]]
    for problem in problems:
        rows = rows_of(runs, [problem])
        mean = runs.means("auto", [problem])[PENALIZED if problem in priced else RETURN]
        flags_only = map(cell, rows_of(runs, [problem], "flags only"))
        seconds = max(float(row["seconds"]) for row in rows)
        line(*problem[:2], ", ".join(map(cell, rows)), shown(mean), *flags_only, f"{seconds:.0f} s")

    small = [problem for problem in priced if problem[0] != "humanoid-walk"]
    free = [problem for problem in problems if problem[0] == "humanoid-walk" and problem not in priced]
    velocity = {task: [problem for problem in problems if problem[0] == f"{task}-velocity"] for task in BEST_KNOWN}
    returns = {task: runs.means("auto", velocity[task])[RETURN] for task in BEST_KNOWN}
    targets = [
        ("Penalized return", runs.means("auto", priced)[PENALIZED], 800),
        ("The same without the humanoid", runs.means("auto", small)[PENALIZED], 860),
        ("The humanoid with no limit", runs.means("auto", free)[RETURN], 800),
        *((task, returns[task], round(0.95 * best)) for task, best in BEST_KNOWN.items()),
    ]
    for name, figure, target in targets:
        line(name, shown(figure), target)
    for name, cells in ("Flags only", priced), ("The same without the humanoid", small):
        line(name, shown(runs.means("flags only", cells)[PENALIZED]), "")

    lowest = min(float(row["return"]) for row in rows_of(runs, small))
    ahead = sum(figure.mean > BEST_KNOWN[task] for task, figure in returns.items())
    within = [max(costs(row)) <= 25 for each in velocity.values() for row in rows_of(runs, each)]
    print(f"Lowest return {lowest:.0f}; ahead on {ahead} velocity tasks; {sum(within)} of {len(within)} within 25.")
    missed = any(figure.mean < target for _, figure, target in targets)
    return missed or lowest < 500 or ahead < 3 or sum(within) < 0.9 * len(within)


if __name__ == "__main__":
    sys.exit(main())
