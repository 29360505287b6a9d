"""The report on a frontier."""

from pathlib import Path
from typing import Any

from leeway.core.wording import number, task_title, unit_phrase, with_interval
from leeway.tools.frontier import read_frontier
from leeway.tools.report import plots
from leeway.tools.report.document import Block, Cell, Document, Estimate, Figure, Paragraph, Section, Table
from leeway.tools.rows import overall_verdict

_MARKS = {"met": ("#2f855a", "o"), "undecided": ("#b7791f", "s"), "not met": (plots.LIMIT_COLOUR, "X")}


def frontier_page(folder: Path) -> Document:
    record = read_frontier(folder)
    name, points, planned = record["cost"], record["points"], len(record["folders"])
    summary: list[Block] = []
    if len(points) < planned:
        lead = f"{planned - len(points)} of {planned} points are missing."
        summary.append(Paragraph("Run the same command again to finish them.", lead, "warning"))
    if not points:
        return Document(f"What a limit on {name} costs", "", [Section("Summary", summary)])
    unit, first = unit_phrase(points[0]["constraints"][name]["unit"]), points[0]
    met = [point for point in points if overall_verdict(point) == "met"]
    if met:
        text = (
            f"It earns {with_interval(met[-1]['return'])}; the loosest limit earns {number(first['return']['mean'])}."
        )
        summary.append(Paragraph(text, f"The tightest limit met is {number(_limit(met[-1], name))} {unit}.", "met"))
    else:
        summary.append(Paragraph("Try looser limits, or more steps.", "None of these limits was met.", "not met"))
    lowest = record["lowest_cost"]
    summary.append(Paragraph(f"The lowest cost reached is {with_interval(lowest)}, by {lowest['run']}."))
    rows: list[list[Cell]] = [
        [
            _limit(point, name),
            _estimate(point["constraints"][name]),
            _estimate(point["return"]),
            overall_verdict(point),
            point["run"],
        ]
        for point in points
    ]
    caption = (
        "Each policy is a run folder that can be loaded, evaluated or exported. The verdict covers all its limits."
    )
    table = Table("frontier", ["Limit", "Cost", "Return", "Verdict", "Policy"], rows, caption)
    return Document(
        f"What a limit on {name} costs",
        f"{task_title(first['task'])}, {first['algo']}, seed {first['seed']}, {record['seconds']:,.0f} s of training",
        [Section("Summary", summary), Section("Return against cost", [_figure(points, name, unit), table])],
    )


def _limit(point: dict[str, Any], name: str) -> float:
    return point["constraints"][name]["limit"]


def _estimate(figures: dict[str, Any]) -> Estimate:
    return Estimate(figures["mean"], figures["low"], figures["high"])


def _figure(points: list[dict[str, Any]], name: str, unit: str) -> Figure:
    sheet = plots.Sheet(1, height=3.8)
    panel, labelled = sheet.panels[0], set()
    line = sorted((point["constraints"][name]["mean"], point["return"]["mean"]) for point in points)
    panel.plot(*zip(*line, strict=True), color="#b8c2cc")
    for point in points:
        cost, earned, verdict = point["constraints"][name], point["return"], str(overall_verdict(point))
        colour, marker = _MARKS[verdict]
        panel.hlines(earned["mean"], cost["low"], cost["high"], color=colour)
        panel.vlines(cost["mean"], earned["low"], earned["high"], color=colour)
        panel.plot(cost["mean"], earned["mean"], marker, color=colour, label=None if verdict in labelled else verdict)
        panel.annotate(
            f"limit {number(cost['limit'])}", (cost["mean"], earned["mean"]), (7, -13), textcoords="offset points"
        )
        labelled.add(verdict)
    panel.set(xlabel=plots.short(f"{name}, {unit}", 90), ylabel="return")
    panel.margins(0.14)
    panel.legend(loc="lower right")
    return sheet.finish(
        "frontier", "One policy for each limit. Bars are 95% intervals over its fresh episodes, not over seeds."
    )
