"""The report on a table of result rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from leeway.core.wording import number, task_title
from leeway.tools.report import sweep_figures
from leeway.tools.report.comparison import MET, PENALIZED, RETURN, Comparison, Problem
from leeway.tools.report.document import Block, Cell, Document, Estimate, Paragraph, Section, Table
from leeway.tools.report.plots import COLOURS

_HEADER = ["Method", "Penalized return", "Return", "Overshoot", "Met its limits", "Runs"]
_MOST_SHOWN = len(COLOURS)


def sweep_page(file: Path) -> Document:
    runs = Comparison(file)
    problems = list(runs.samples)
    overall = _ranked(runs, problems)
    # Figures and the head-to-head table have room for only so many methods.
    leaders = list(dict.fromkeys([*overall, *runs.methods_on(problems)]))[:_MOST_SHOWN]
    score = PENALIZED if all(_is_priced(runs, problem) for problem in problems) else RETURN
    counts = [_count(len(runs.entries), "run"), _count(len(runs.methods), "method")]
    return Document(
        f"Sweep: {file.resolve().parent.name if file.stem == 'results' else file.stem}",
        f"{counts[0]} of {counts[1]} on {_count(len(problems) + len(runs.unscored), 'problem')}",
        [
            Section("Overall", [*_gaps(runs, len(leaders)), *_overall(runs, overall)]),
            Section("By domain", _split(runs, "domain", 0, leaders, score)),
            Section("By safety coefficient", _split(runs, "safety", 1, leaders, score)),
            Section("Which beats which", _head_to_head(runs, leaders)),
            Section("Learning curves", sweep_figures.learning_curves(runs, leaders)),
            Section("Failed and missing runs", _unfinished(runs), folded=len(runs.entries) > 50),
            Section("Every problem", _every_problem(runs), folded=True),
        ],
    )


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _is_priced(runs: Comparison, problem: Problem) -> bool:
    return not any(np.isnan(sample.measures[:, PENALIZED]).any() for sample in runs.samples[problem].values())


def _ranked(runs: Comparison, problems: Sequence[Problem]) -> dict[str, list[Cell]]:
    """A table row for each method, best first, over the problems that they all ran."""
    methods = runs.methods_on(problems)
    shared = runs.shared(problems, methods)
    if not shared:
        return {}
    means = {method: runs.means(method, shared) for method in methods}

    def standing(method: str) -> list[float]:
        return [figure.mean for measure in (PENALIZED, MET, RETURN) if (figure := means[method][measure])]

    rows: dict[str, list[Cell]] = {}
    for method in sorted(methods, key=standing, reverse=True):
        entries = [entry for problem in shared for entry in runs.samples[problem][method].entries]
        statuses = Counter(entry.status for entry in entries)
        tally = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
        met = sum(entry.measures[MET] == 1 for entry in entries)
        share = f"{met / len(entries):.0%} ({met:,} of {len(entries):,})" if means[method][MET] else None
        rows[method] = [method, *means[method][:MET], share, tally]
    return rows


def _gaps(runs: Comparison, shown: int) -> list[Block]:
    statuses = Counter(entry.status for entry in runs.entries if entry.status != "done")
    blocks: list[Block] = []
    if statuses:
        lead = f"Of {_count(len(runs.entries), 'run')}: " + ", ".join(
            f"{n:,} {status}" for status, n in statuses.items()
        )
        text = "Each counts as not meeting its limits, and takes the worst figures that any run got on its problem."
        if runs.unscored:
            text += f" No run finished on {_count(len(runs.unscored), 'problem')}, which no average includes."
        blocks.append(Paragraph(text, f"{lead}.", "warning"))
    if shown == _MOST_SHOWN < len(runs.methods):
        blocks.append(Paragraph(f"Figures show the best {shown} of {len(runs.methods):,} methods."))
    return blocks


def _overall(runs: Comparison, ranked: dict[str, list[Cell]]) -> list[Block]:
    if not ranked:
        return [Paragraph("No problem has runs of every method, so there is no fair overall average.")]
    shared = runs.shared(runs.samples, list(ranked))
    caption = (
        "Means over problems, weighted equally, with 95% bootstrap intervals over seeds wherever each problem has "
        "two or more. Penalized return is the return less each price times its overshoot, the cost beyond the limit."
    )
    blocks: list[Block] = [Table("overall", _HEADER, list(ranked.values()), caption)]
    if len(shared) < len(runs.samples):
        text = f"This covers the {len(shared):,} of {len(runs.samples):,} problems that every method was given."
        blocks.insert(0, Paragraph(text, tone="warning"))
    best, penalized = next(iter(ranked.values()))[:2]
    if len(ranked) > 1 and isinstance(penalized, Estimate):
        blocks.insert(0, Paragraph(f"{best} has the highest mean penalized return, {number(penalized.mean)}."))
    return blocks


def _split(runs: Comparison, kind: str, column: int, leaders: Sequence[str], score: int) -> list[Block]:
    groups: dict[str, list[Problem]] = defaultdict(list)
    for problem in runs.samples:
        if problem[column]:
            groups[task_title(problem[0]) if kind == "domain" else problem[column]].append(problem)
    if len({problem[column] for problem in runs.samples} - {""}) != len(groups):  # Two files share a name.
        groups = {name: [problem for problem in runs.samples if problem[0] == name] for name, *_ in runs.samples}
    tables = {name: _ranked(runs, groups[name]) for name in sorted(groups)}
    rows = [[name, *row] for name, table in tables.items() for row in table.values()]
    if not rows:
        return []
    caption = "Each group is averaged over the problems that all of its methods were given."
    table = Table(f"by-{kind}", [kind.capitalize(), *_HEADER], rows, caption)
    return [*sweep_figures.by_group(kind, tables, leaders, score), table]


def _head_to_head(runs: Comparison, methods: Sequence[str]) -> list[Block]:
    if len(methods) < 2:
        return []
    rows: list[list[Cell]] = [
        [method, *("" if rival == method else _rounded(runs.chance_to_beat(method, rival)) for rival in methods)]
        for method in methods
    ]
    caption = (
        "The probability that a run of the row's method beats one of the column's on the same problem. The higher "
        "penalized return wins; with no price, meeting the limits wins, and then the higher return."
    )
    return [Table("head-to-head", ["Method (row beats column)", *methods], rows, caption)]


def _rounded(chance: Estimate | None) -> Estimate | None:
    return chance and Estimate(round(chance.mean, 2), *(end and round(end, 2) for end in (chance.low, chance.high)))


def _unfinished(runs: Comparison) -> list[Block]:
    rows: list[list[Cell]] = [
        [row.get("run") or f"{row['task']}, {row['algo']}, seed {row.get('seed')}", status, row.get("error", "")[:300]]
        for row, status, _ in runs.entries
        if status != "done"
    ]
    return (
        [Table("unfinished", ["Run", "Status", "Error"], rows, "The same sweep command tries these again.")]
        if rows
        else []
    )


def _every_problem(runs: Comparison) -> list[Block]:
    rows = [[runs.title(problem), *row] for problem in runs.samples for row in _ranked(runs, [problem]).values()]
    return [Table("by-problem", ["Problem", *_HEADER], rows)] if rows else []
