"""Rebuilds every table and figure of docs/results.md from the rows in results/. It trains nothing.

python benchmarks/laptop.py
"""

import sys
from collections import defaultdict
from pathlib import Path

import claims
from claims import DOMAINS, LOOSE, cells
from common import filled, shown, table

from leeway.tools.report import plots
from leeway.tools.report.comparison import OVERSHOOT, PENALIZED, RETURN, Comparison
from leeway.tools.report.document import Figure
from leeway.tools.report.sweep_figures import draw_curve
from leeway.tools.report.sweep_page import sweep_page
from leeway.tools.sweep.grid import read_jobs

ROOT = Path(__file__).resolve().parents[1]
PROTOCOL, ROWS, PAGE = ROOT / "benchmarks/laptop.toml", ROOT / "results/laptop.csv", ROOT / "docs/results.md"
INFEASIBLE, RATES = (ROOT / "results" / name / "results.csv" for name in ("infeasible", "rates"))

# Table 1 of Calian et al. 2020, as given in a talk on it: penalized return, return and overshoot.
PUBLISHED = {
    "D4PG": (432.70, 927.66, 0.49),
    "MetaL": (677.93, 921.16, 0.24),
    "RC-D4PG": (478.60, 648.42, 0.17),
    "RS-0.1": (641.41, 906.76, 0.27),
    "RS-1": (511.70, 684.30, 0.17),
    "RS-10": (208.57, 385.42, 0.18),
    "RS-100": (118.50, 314.93, 0.20),
}
OUTCOMES = {claims.FAILED: "Did not hold", claims.UNDECIDED: "Undecided", claims.HELD: "Held"}


def progress(runs):
    done, planned = sum(entry.status == "done" for entry in runs.entries), len(read_jobs(PROTOCOL))
    if done == planned:
        return f"All {planned} runs are done."
    return (
        f"**{done} of the {planned} runs are done.** A mean has no interval until each of its cells has two seeds, "
        "and a claim without one is undecided."
    )


def overall(runs):
    means = {method: runs.means(method, cells(runs)) for method in runs.methods}
    rows = [
        [
            method,
            shown(figures[PENALIZED]),
            shown(figures[RETURN]),
            shown(figures[OVERSHOOT], ".2f"),
            "{:.0f}, {:.0f}, {:.2f}".format(*PUBLISHED[method]) if method in PUBLISHED else "",
        ]
        for method, figures in sorted(means.items(), key=lambda item: -item[1][PENALIZED].mean)
    ]
    return table(["Method", "Penalized return", "Return", "Overshoot", "The same three, published"], rows)


def aims(runs):
    """A row for each, and whether all are met."""
    figures = [("MetaL's penalized return", runs.means("MetaL", cells(runs))[PENALIZED], 678)]
    for domain in *DOMAINS, "humanoid-walk":
        problems = cells(runs, [domain])
        complete = [method for method in runs.methods_on(problems) if runs.shared(problems, [method]) == problems]
        rivals = [method for method in complete if method != "auto" and "auto" in complete]
        leads = {rival: runs.lead("auto", rival, problems)[PENALIZED] for rival in rivals}
        best = min(leads, key=lambda rival: leads[rival].mean, default="none")
        figures.append((f"`auto`'s lead on {domain} over the best other, {best}", leads.get(best), 0))
    met = [figure is not None and figure.mean > aim for _, figure, aim in figures]
    rows = [
        [name, shown(figure) if good else f"**{shown(figure)}**", f"above {aim}"]
        for (name, figure, aim), good in zip(figures, met, strict=True)
    ]
    return table(["Figure", "Measured", "Aim"], rows), all(met)


def rates(tuning):
    found = defaultdict(dict)
    for method, sample in next(iter(tuning.samples.values())).items():
        row = sample.entries[0].row
        name = "RC-D4PG" if row["algo"] == "rc-d4pg" else f"MetaL, `--meta-rate {row['meta_rate']}`"
        found[name][float(row["multiplier_rate"])] = shown(tuning.means(method, cells(tuning))[PENALIZED])
    tried = sorted(set().union(*found.values()))
    rows = [[name, *(scores.get(rate, "") for rate in tried)] for name, scores in found.items()]
    return table(["`--multiplier-rate`", *(f"{rate:f}".rstrip("0") for rate in tried)], rows)


def multipliers(runs, infeasible):
    (loose,), (impossible,) = cells(runs, ["walker-walk"], LOOSE), infeasible.samples
    columns = {"Feasible": runs.samples[loose], "Infeasible": infeasible.samples[impossible]}
    sheet, methods = plots.Sheet(4, columns=2), ["MetaL", "RC-D4PG"]
    panels = iter(sheet.panels)
    for kind, axis in ("lambda", "λ"), ("step_size", "step size of λ"):
        for title, samples in columns.items():
            panel = next(panels)
            for method, colour in zip(methods, plots.COLOURS, strict=False):
                draw_curve(panel, samples[method].entries, f"curve_{kind}_joint_velocity", colour)
            if kind == "step_size":
                plots.step_size_axis(panel)
            sheet.title(panel, f"{title}: {axis}")
            plots.steps_axis(panel)
    sheet.legend(methods)
    return sheet.finish("multipliers", "")


def tables(runs, infeasible):
    """What follows each marker of the page, and whether every aim is met."""
    findings = [
        claims.metal_is_best(runs),
        claims.no_weight_carries(runs),
        claims.metal_matches_when_loose(runs),
        claims.rc_overfits_when_tight(runs),
        claims.metal_settles(infeasible),
    ]
    parts = {
        f"claim {number}": f"**{OUTCOMES[outcome]}.**\n\n{table(header, rows)}"
        for number, (outcome, header, rows) in enumerate(findings, start=1)
    }
    parts["aims"], met = aims(runs)
    return parts | {"progress": progress(runs), "overall": overall(runs), "rates": rates(Comparison(RATES))}, met


def main():
    runs, infeasible = Comparison(ROWS), Comparison(INFEASIBLE)
    parts, met = tables(runs, infeasible)
    PAGE.write_text(filled(PAGE.read_text("utf-8"), parts), "utf-8")
    with plots.styled():
        blocks = [block for section in sweep_page(ROWS).sections for block in section.blocks]
        figures = [block for block in blocks if isinstance(block, Figure) and block.name.startswith("by-")]
        figures.append(multipliers(runs, infeasible))
    for figure in figures:
        (ROOT / "docs/figures" / f"{figure.name}.svg").write_text(figure.svg, "utf-8")
    print(parts["aims"])
    return not met


if __name__ == "__main__":
    sys.exit(main())
