"""Result rows, sorted into methods and problems, and the statistics that compare the methods."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leeway.core.errors import InputError
from leeway.core.settings import Settings
from leeway.core.wording import task_title
from leeway.maths.intervals import resampling_weights
from leeway.storage.tables import read_csv
from leeway.tools.report.document import Estimate
from leeway.tools.rows import PROBLEM_COLUMNS

MEASURES = PENALIZED, RETURN, OVERSHOOT, MET = range(4)
_SETTINGS = [setting.name for setting in fields(Settings) if setting.name != "seed"]

type Problem = tuple[str, ...]  # A row's PROBLEM_COLUMNS.


class Entry(NamedTuple):
    row: Mapping[str, str]
    status: str
    measures: np.ndarray  # NaN where one does not apply, and throughout if the run is not done.


class Sample(NamedTuple):
    """One method's runs on one problem."""

    entries: list[Entry]
    measures: np.ndarray  # A row for each run, with stand-ins for those not done.
    weights: np.ndarray  # A row for each bootstrap resample of the runs.


class Comparison:
    def __init__(self, file: Path) -> None:
        self.entries = _read_entries(file)
        grouped: dict[Problem, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        for entry, method in zip(self.entries, _method_names(self.entries), strict=True):
            grouped[_problem_of(entry)][method].append(entry)
        self.methods = list(dict.fromkeys(method for by_method in grouped.values() for method in by_method))
        rng = np.random.default_rng(0)
        self.samples: dict[Problem, dict[str, Sample]] = {}
        for problem, by_method in grouped.items():
            done = [entry.measures for entries in by_method.values() for entry in entries if entry.status == "done"]
            if done:
                worst = _worst(np.array(done))
                self.samples[problem] = {method: _sample(entries, worst, rng) for method, entries in by_method.items()}
        self.unscored = [problem for problem in grouped if problem not in self.samples]
        self._varying = [index for index in range(2, len(PROBLEM_COLUMNS)) if _varies_within_a_task(grouped, index)]

    def title(self, problem: Problem) -> str:
        """The task and its safety, then whatever else tells this problem from the task's others."""
        safety = [f"safety {problem[1]}"] * bool(problem[1])
        details = (
            ("" if PROBLEM_COLUMNS[index] in ("limit", "env_arg") else f"{PROBLEM_COLUMNS[index]} ") + problem[index]
            for index in self._varying
            if problem[index]
        )
        return ", ".join([task_title(problem[0]), *safety, *details])

    def methods_on(self, problems: Iterable[Problem]) -> list[str]:
        present = {method for problem in problems for method in self.samples[problem]}
        return [method for method in self.methods if method in present]

    def shared(self, problems: Iterable[Problem], methods: Sequence[str]) -> list[Problem]:
        """Averaging a method over only the problems it was given could flatter it."""
        return [problem for problem in problems if all(method in self.samples[problem] for method in methods)]

    def means(self, method: str, problems: Sequence[Problem]) -> list[Estimate | None]:
        """Each of MEASURES, with problems weighted equally and seeds resampled within each."""
        return self._sums({method: 1}, problems)

    def lead(self, method: str, rival: str, problems: Sequence[Problem]) -> list[Estimate | None]:
        """The method's means less its rival's."""
        return self._sums({method: 1, rival: -1}, problems)

    def _sums(self, signs: Mapping[str, int], problems: Sequence[Problem]) -> list[Estimate | None]:
        samples = [self.samples[problem][method] for method in signs for problem in problems]
        shares = np.repeat(list(signs.values()), len(problems)) / len(problems)
        means = shares @ [sample.measures.mean(0) for sample in samples]
        resampled = np.tensordot(shares, [sample.weights @ sample.measures for sample in samples], 1)
        return [_estimate(means[measure], resampled[:, measure], samples) for measure in MEASURES]

    def chance_to_beat(self, method: str, rival: str) -> Estimate | None:
        """The probability of improvement (Agarwal et al. 2021), over the problems that both ran."""
        problems = self.shared(self.samples, [method, rival])
        pairs = [(self.samples[problem][method], self.samples[problem][rival]) for problem in problems]
        if not pairs:
            return None
        wins = [_wins(ours.measures, theirs.measures) for ours, theirs in pairs]
        resampled = [
            ((ours.weights @ won) * theirs.weights).sum(1) for (ours, theirs), won in zip(pairs, wins, strict=True)
        ]
        samples = [sample for pair in pairs for sample in pair]
        return _estimate(np.mean([won.mean() for won in wins]), np.mean(resampled, axis=0), samples)


def _read_entries(file: Path) -> list[Entry]:
    rows = read_csv(file)
    if not rows or not {"task", "algo"} <= rows[0].keys() or not {"return", "status"} & rows[0].keys():
        raise InputError(
            f"{file} is not a table of results. It needs rows under comma-separated task, algo and return."
        )
    return [_entry(row, f"{file}, row {number}") for number, row in enumerate(rows, start=2)]


def _entry(row: Mapping[str, str], where: str) -> Entry:
    def figure(column: str) -> float:
        try:
            return float(row.get(column) or "nan")
        except ValueError:
            raise InputError(f"{where}: {column} is {row[column]!r}. Write numbers as 1234.5.") from None

    status = row.get("status") or "done"
    if status == "done" and not math.isfinite(figure("return")):
        status = "missing"
    met = float(row["verdict"] == "met") if row.get("verdict") else math.nan
    measures = np.array([figure("penalized_return"), figure("return"), figure("overshoot"), met])
    return Entry(row, status, measures if status == "done" else np.full(len(MEASURES), math.nan))


def _problem_of(entry: Entry) -> Problem:
    return tuple(entry.row.get(column, "") for column in PROBLEM_COLUMNS)


def _method_names(entries: Sequence[Entry]) -> list[str]:
    """The label, followed by whichever settings differ between its runs on one problem."""
    labels = [entry.row.get("label") or entry.row["algo"] for entry in entries]
    seen: dict[tuple[str, Problem], Mapping[str, str]] = {}
    varying: dict[str, set[str]] = defaultdict(set)
    for entry, label in zip(entries, labels, strict=True):
        first = seen.setdefault((label, _problem_of(entry)), entry.row)
        varying[label].update(key for key in _SETTINGS if entry.row.get(key) != first.get(key))
    return [
        " ".join([label, *(f"{key}={entry.row[key] or None}" for key in _SETTINGS if key in varying[label])])
        for entry, label in zip(entries, labels, strict=True)
    ]


def _varies_within_a_task(problems: Iterable[Problem], index: int) -> bool:
    problems = list(problems)
    return len({(problem[0], problem[index]) for problem in problems}) > len({problem[0] for problem in problems})


def _worst(done: np.ndarray) -> np.ndarray:
    return np.array([done[:, PENALIZED].min(), done[:, RETURN].min(), done[:, OVERSHOOT].max(), 0 * done[0, MET]])


def _sample(entries: list[Entry], worst: np.ndarray, rng: np.random.Generator) -> Sample:
    measures = np.array([entry.measures if entry.status == "done" else worst for entry in entries])
    return Sample(entries, measures, resampling_weights(len(entries), rng))


def _wins(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For each pair of runs, 1 for a win and 0.5 for a tie: on penalized return, or else verdict and then return."""
    lead = np.sign(np.nan_to_num(ours[:, None] - theirs[None]))
    if not np.isnan(ours[:, PENALIZED]).any():
        return (1 + lead[..., PENALIZED]) / 2
    return (1 + np.sign(2 * lead[..., MET] + lead[..., RETURN])) / 2


def _estimate(mean: float, resampled: np.ndarray, samples: Sequence[Sample]) -> Estimate | None:
    if math.isnan(mean):
        return None
    if any(len(sample.entries) < 2 for sample in samples):  # One seed says nothing of the spread.
        return Estimate(float(mean))
    return Estimate(float(mean), *np.percentile(resampled, [2.5, 97.5]).tolist())
