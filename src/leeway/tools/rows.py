"""results.csv: a row for each run, with enough in it to build a report from the rows alone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from leeway.core.problem import Problem
from leeway.core.settings import Settings
from leeway.storage.run_folder import RunFolder
from leeway.storage.tables import read_csv

RESULTS = "results.csv"
PROBLEM_COLUMNS = ("task", "safety", "limit", "price", "bound", "env_arg", "max_episode_steps")
CURVE_POINTS = 20

_CURVES, _TUNED = ("cost", "lambda", "step_size"), ("discount", "trace")
_FIGURES = {"cost": "mean", "low": "low", "high": "high", "verdict": "verdict", "lambda": "multiplier"}


def request_columns(problem: Problem, settings: Settings) -> dict[str, Any]:
    def end(value: float | None) -> str:
        return "" if value is None else f"{value:.12g}"

    return {
        "task": problem.task,
        "algo": settings.algo,
        "seed": settings.seed,
        "safety": problem.safety,
        "limit": " ".join(f"{limit.name}={end(limit.amount)}/{limit.unit}" for limit in problem.limits),
        "price": " ".join(f"{limit.name}={end(limit.price)}" for limit in problem.limits if limit.price is not None),
        "bound": " ".join(f"{bound.name}={end(bound.low)}..{end(bound.high)}" for bound in problem.bounds),
        "env_arg": " ".join(f"{key}={json.dumps(value, default=str)}" for key, value in problem.env_args.items()),
        "max_episode_steps": problem.max_episode_steps,
        **asdict(settings),
    }


def result_columns(folder: RunFolder) -> dict[str, Any]:
    result = folder.read_result()
    assert result is not None
    entries, metrics = result["constraints"], read_csv(folder.metrics)
    return {
        "return": result["return"]["mean"],
        "return_low": result["return"]["low"],
        "return_high": result["return"]["high"],
        "penalized_return": result["penalized_return"],
        "overshoot": sum(entry["excess"] for entry in entries.values()),
        "verdict": overall_verdict(result),
        "seconds": result["seconds"],
        "judged_episodes": result["episodes"],
        "ended_early": result["ended_early"],
        **{f"{kind}_{name}": entry[key] for name, entry in entries.items() for kind, key in _FIGURES.items()},
        "curve_return": _curve(metrics, "return"),
        **{f"curve_{kind}_{name}": _curve(metrics, f"{kind}_{name}") for name in entries for kind in _CURVES},
        **{f"curve_{name}": _curve(metrics, name) for name in _TUNED if name in metrics[0]},
    }


def overall_verdict(result: Mapping[str, Any]) -> str | None:
    verdicts = {entry["verdict"] for entry in result["constraints"].values()}
    return next((verdict for verdict in ("not met", "undecided", "met") if verdict in verdicts), None)


def curves_in(rows: Sequence[Mapping[str, str]], column: str) -> np.ndarray:
    """A line of CURVE_POINTS values for each row."""
    return np.array([row[column].split() for row in rows], float)


def _curve(metrics: Sequence[Mapping[str, str]], column: str) -> str:
    """The column's latest value at the end of each twentieth of the run."""
    steps = np.array([float(row["steps"]) for row in metrics])
    latest = np.searchsorted(steps, np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS * steps[-1], side="right") - 1
    return " ".join(
        f"{float(metrics[index][column] or 'nan') if index >= 0 else np.nan:.4g}" for index in latest.tolist()
    )
