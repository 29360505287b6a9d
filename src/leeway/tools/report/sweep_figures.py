"""The figures of a sweep's report. A method keeps its colour throughout."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from leeway.maths.intervals import resampling_weights
from leeway.tools.report import plots
from leeway.tools.report.comparison import OVERSHOOT, PENALIZED, RETURN, Comparison, Entry
from leeway.tools.report.document import Block, Cell, Estimate, Paragraph
from leeway.tools.rows import CURVE_POINTS, curves_in

_MOST_GROUPS, _MOST_PROBLEMS = 8, 16
_CURVES = {  # Each one's subject, and its axis.
    "return": ("Return", "return"),
    "cost": ("Cost against its limit (dashed)", "{}"),
    "lambda": ("The multiplier", "lambda, {}"),
    "step_size": ("The multiplier's step size", "step size, {}"),
}
_TITLES = {PENALIZED: "Penalized return", RETURN: "Return", OVERSHOOT: "Overshoot"}


def by_group(
    kind: str, tables: Mapping[str, Mapping[str, Sequence[Cell]]], methods: Sequence[str], score: int
) -> list[Block]:
    """`tables` has, for each group and method, the method's name and then its measures."""
    groups, measures = list(tables)[:_MOST_GROUPS], sorted({score, RETURN, OVERSHOOT})
    wide = len(groups) * len(methods) > 8
    sheet = plots.Sheet(len(measures), columns=1 if wide else 3, height=2.0 if wide else 2.6)
    width = 0.8 / len(methods)
    for panel, measure in zip(sheet.panels, measures, strict=True):
        for index, method in enumerate(methods):
            for place, group in enumerate(groups):
                figure = tables[group][method][1 + measure] if method in tables[group] else None
                if isinstance(figure, Estimate):
                    middle = place - 0.4 + (index + 0.5) * width
                    panel.bar(middle, figure.mean, 0.9 * width, color=plots.COLOURS[index])
                    if figure.low is not None and figure.high is not None:
                        panel.vlines(middle, figure.low, figure.high, color="#1f2933", linewidth=1.2)
        panel.set_xticks(
            range(len(groups)), [plots.short(group, (100 if wide else 40) // len(groups)) for group in groups]
        )
        panel.grid(axis="x", visible=False)
        sheet.title(panel, _TITLES[measure])
    sheet.legend(methods)
    rest = f" The table has all {len(tables):,}." if len(tables) > len(groups) else ""
    return [sheet.finish(f"by-{kind}", f"Means, with 95% bootstrap intervals over seeds.{rest}")]


def learning_curves(runs: Comparison, methods: Sequence[str]) -> list[Block]:
    problems = [
        problem
        for problem, samples in sorted(runs.samples.items())
        if any(entry.row.get("curve_return") for sample in samples.values() for entry in sample.entries)
    ]
    shown, blocks = problems[:_MOST_PROBLEMS], list[Block]()
    if len(problems) > len(shown):
        blocks.append(Paragraph(f"These are the first {len(shown)} of {len(problems):,} problems."))
    for kind, (subject, axis) in _CURVES.items():
        # A panel for each problem, or for each of its first limits.
        panels = [(problem, name) for problem in shown for name in ([""] if kind == "return" else _limits(problem))]
        if not panels:
            continue
        sheet = plots.Sheet(len(panels[:_MOST_PROBLEMS]), columns=4 if len(panels) % 4 == 0 else 3, height=2.3)
        for panel, (problem, name) in zip(sheet.panels, panels, strict=False):
            for method, colour in zip(methods, plots.COLOURS, strict=False):
                if sample := runs.samples[problem].get(method):
                    draw_curve(panel, sample.entries, f"curve_{kind}_{name}" if name else "curve_return", colour)
            if kind == "cost":
                panel.axhline(_limits(problem)[name], color=plots.LIMIT_COLOUR, linestyle="--", linewidth=1)
            if kind == "step_size":
                plots.step_size_axis(panel)
            sheet.title(panel, runs.title(problem))
            panel.set_ylabel(plots.short(axis.format(name), 24))
            plots.steps_axis(panel)
        sheet.legend(methods)
        caption = (
            f"{subject} in training, without noise: the mean of the finished runs, with a 95% interval over seeds."
        )
        blocks.append(sheet.finish(f"curves-{kind}", caption))
    return blocks


def _limits(problem: Sequence[str]) -> dict[str, float]:
    return {name: float(amount) for name, amount in re.findall(r"(.+?)=(-?[\d.]+(?:e[-+]?\d+)?)/\S+ ?", problem[2])}


def draw_curve(panel: Axes, entries: Sequence[Entry], column: str, colour: str) -> None:
    rows = [entry.row for entry in entries if entry.status == "done" and entry.row.get(column)]
    if not rows:
        return
    curves = curves_in(rows, column)
    steps = np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS * float(rows[0]["steps"])
    panel.plot(steps, curves.mean(0), color=colour, linewidth=1.4)
    if len(rows) > 1:
        resampled = resampling_weights(len(rows), np.random.default_rng(0)) @ curves
        panel.fill_between(steps, *np.percentile(resampled, [2.5, 97.5], axis=0), color=colour, alpha=0.15, linewidth=0)
