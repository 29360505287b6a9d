"""The report on one run."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from leeway.core.algorithms import ALGORITHMS
from leeway.core.problem import Problem
from leeway.core.wording import describe_episodes, describe_limit, describe_return, number, task_title, unit_phrase
from leeway.storage.files import reading
from leeway.storage.run_folder import RunFolder
from leeway.storage.tables import read_csv
from leeway.tools.report import plots
from leeway.tools.report.document import Block, Bullets, Document, Estimate, Figure, Paragraph, Section, Table
from leeway.tools.rows import request_columns

type Metrics = Mapping[str, np.ndarray]
_TUNED = {"discount": "Discount (gamma)", "trace": "Trace (lambda)"}


def run_page(folder: RunFolder) -> Document:
    (problem, settings), result = folder.read_setup(), folder.read_result()
    rows = read_csv(folder.metrics) if folder.metrics.exists() else []
    with reading(folder.metrics):
        metrics = {key: np.array([float(row[key] or "nan") for row in rows]) for key in (rows[0] if rows else [])}
    unfinished = Paragraph(
        "Carry it on with leeway resume.", "This run has not finished, so it has no verdict.", "warning"
    )
    asked = request_columns(problem, settings) | asdict(settings)
    table = Table(
        "settings", ["Setting", "Value"], [[key, str(value)] for key, value in asked.items() if value not in (None, "")]
    )
    took = f" in {result['seconds']:,.0f} s" if result else " planned"
    return Document(
        task_title(problem.task) + (f" at safety {problem.safety:g}" if problem.safety is not None else ""),
        f"{settings.algo}, seed {settings.seed}, {settings.steps:,} steps{took}",
        [
            Section("Verdict", _verdicts(result) if result else [unfinished]),
            Section("Training", _curves(problem, metrics, result) if rows else []),
            Section("What to try", _advice(result, metrics) if result and rows else []),
            Section("Settings", [table], folded=True),
        ],
    )


def _verdicts(result: Mapping[str, Any]) -> list[Block]:
    entries = result["constraints"]
    leads = {"met": "is met", "not met": "is not met", "undecided": "is undecided"}
    blocks: list[Block] = [
        Paragraph(
            " ".join([describe_limit(entry), *entry["notes"]]),
            f"The limit on {name} {leads[entry['verdict']]}.",
            entry["verdict"],
        )
        for name, entry in entries.items()
    ]
    blocks.append(Paragraph(describe_episodes(result), describe_return(result)))
    if len(entries) > 1:
        rows = [
            [
                name,
                entry["limit"],
                entry["unit"],
                Estimate(entry["mean"], entry["low"], entry["high"]),
                entry["verdict"],
            ]
            for name, entry in entries.items()
        ]
        blocks.append(Table("verdicts", ["Cost", "Limit", "Unit", "Mean", "Verdict"], rows, "Intervals are 95%."))
    return blocks or [Paragraph("This run has no limits.")]


def _curves(problem: Problem, metrics: Metrics, result: Mapping[str, Any] | None) -> list[Figure]:
    stride = slice(None, None, len(metrics["steps"]) // 1_000 + 1)
    steps = metrics["steps"][stride]

    def draw(panel: Any, column: str, shipped: Mapping[str, float] | None) -> None:
        exploring = metrics[f"exploring_{column}"][stride]
        if explores := np.isfinite(exploring).any():
            panel.plot(steps, exploring, color="#b8c2cc", label="while exploring")
        label = "without noise" if explores else "in training"
        panel.plot(steps, metrics[column][stride], color=plots.COLOURS[0], label=label)
        if result and shipped:
            panel.plot(result["policy_steps"], shipped["mean"], "o", color="black", label="the policy that ships")
        plots.steps_axis(panel)

    sheet = plots.Sheet(1)
    draw(sheet.panels[0], "return", result["return"] if result else None)
    sheet.title(sheet.panels[0], "Return")
    sheet.canvas.legend(loc="outside right center")
    caption = (
        "Lines are means of the latest few training episodes. "
        "The dot is the verdict's figure, at the step that its policy comes from."
    )
    figures = [sheet.finish("return", caption)]
    for index, limit in enumerate(problem.limits, start=1):
        sheet, name = plots.Sheet(3), limit.name
        cost, multiplier, step_size = sheet.panels
        draw(cost, f"cost_{name}", result["constraints"][name] if result else None)
        cost.axhline(limit.amount, color=plots.LIMIT_COLOUR, linestyle="--")
        sheet.title(cost, f"{name}, {unit_phrase(limit.unit)}")
        sheet.title(multiplier, "Multiplier (lambda)")
        sheet.title(step_size, "Its step size")
        multiplier.plot(steps, metrics[f"lambda_{name}"][stride], color=plots.COLOURS[0])
        step_size.plot(steps, metrics[f"step_size_{name}"][stride], color=plots.COLOURS[0])
        plots.step_size_axis(step_size)
        plots.steps_axis(multiplier)
        plots.steps_axis(step_size)
        caption = f"{name} against its limit of {number(limit.amount)} (dashed), and the multiplier that prices it."
        figures.append(sheet.finish(f"limit-{index}", caption))
    if tuned := [name for name in _TUNED if name in metrics]:
        sheet = plots.Sheet(len(tuned))
        for panel, name in zip(sheet.panels, tuned, strict=False):
            panel.plot(steps, metrics[name][stride], color=plots.COLOURS[0])
            sheet.title(panel, _TUNED[name])
            plots.steps_axis(panel)
        figures.append(sheet.finish("tuned", "As the meta-gradient tuned them."))
    return figures


def _advice(result: Mapping[str, Any], metrics: Metrics) -> list[Block]:
    blocks: list[Block] = []
    for name, entry in result["constraints"].items():
        if entry["verdict"] != "met":
            blocks += [Paragraph("", f"For {name}:"), Bullets(_remedies(name, entry, result["algo"], metrics))]
    return blocks


def _remedies(name: str, entry: Mapping[str, Any], algo: str, metrics: Metrics) -> list[str]:
    costs, multipliers, step_sizes = (metrics[f"{kind}_{name}"] for kind in ("cost", "lambda", "step_size"))
    remedies = []
    if entry["verdict"] == "undecided":
        remedies.append(
            "The interval straddles the limit. `leeway evaluate RUN --episodes N` with more episodes narrows it."
        )
    if not ALGORITHMS[algo].responds_to_limits:
        remedies.append(f"{algo} does not respond to limits. Use `--algo auto`.")
    elif np.isnan(costs).all():
        remedies.append("No episode ended during training, so the limit was never acted on. Raise `--steps`.")
    elif step_sizes[-1] < 0.05 * step_sizes.max():
        remedies.append(
            "The multiplier's step size has fallen to almost nothing, so the learner has stopped pressing on this "
            "limit. If the limit has to hold, use `--algo auto` with no price."
        )
    elif multipliers[-1] > 1.02 * multipliers[len(multipliers) * 9 // 10]:
        remedies.append(
            "The multiplier was still rising at the end. Train for longer: `leeway resume RUN --steps TOTAL`."
        )
    else:
        remedies.append("Try other seeds and more steps: the behaviour found early decides much.")
    if entry["price"] is not None:
        remedies.append(
            f"This limit has a price of {number(entry['price'])}, so breaking it can pay. `--price none` makes it hard."
        )
    return [*remedies, "`leeway frontier` shows which limits are in reach, and what each costs in return."]
