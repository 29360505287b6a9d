"""From fresh episodes to result.json: a verdict on each limit, with its interval."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from leeway.core.limits import Limit
from leeway.core.problem import Problem
from leeway.core.settings import Settings
from leeway.core.wording import mean_is_no_cap, number
from leeway.maths.intervals import Interval, bootstrap_mean, exact_binomial
from leeway.storage.policy_file import Origin
from leeway.training.episodes import Episodes

_USUAL_EPISODES, _MOST_EPISODES = 100, 12_800


def episodes_needed(limits: Sequence[Limit]) -> int:
    """Enough that a policy at half of each chance limit is typically found to meet it.

    The number is fixed beforehand: stopping once the interval looks good would make it less than 95%.
    """
    episodes = _USUAL_EPISODES
    for limit in limits:
        while limit.unit == "chance" and limit.amount > 0 and episodes < _MOST_EPISODES:
            if exact_binomial(round(episodes * limit.amount / 2), episodes).high <= limit.amount:
                break
            episodes *= 2
    return episodes


def episodes_to_plan_for(limits: Sequence[Limit], settings: Settings) -> int:
    """The verdict that a margin is kept for. Asking for a quick one does not make the policy more timid."""
    return max(episodes_needed(limits), settings.episodes or 0)


def verdict(interval: Interval, allowed: float) -> str:
    if interval.high <= allowed:
        return "met"
    return "not met" if interval.low > allowed else "undecided"


def judge(problem: Problem, settings: Settings, origin: Origin, episodes: Episodes) -> dict[str, Any]:
    returns = bootstrap_mean(episodes.returns)
    constraints = {}
    for column, limit in enumerate(problem.limits):
        costs, sizes = episodes.costs[:, column], episodes.cost_sizes[:, column]
        interval = exact_binomial(int(costs.sum()), len(costs)) if limit.unit == "chance" else bootstrap_mean(costs)
        entry = {
            "limit": limit.amount,
            "unit": limit.unit,
            **interval._asdict(),
            "verdict": verdict(interval, limit.allowed),
            "excess": max(0.0, interval.mean - limit.amount),
            "worst": float(costs.max()),
            "p95": float(np.percentile(costs, 95)),
            "episodes_with_cost": int(np.count_nonzero(sizes)),
            "price": limit.price,
            "multiplier": origin.multipliers[limit.name],
            "lowest_in_training": origin.lowest_costs.get(limit.name),
        }
        constraints[limit.name] = {**entry, "notes": _notes(limit, entry, sizes, episodes, settings)}
    priced = [entry["price"] * entry["excess"] for entry in constraints.values() if entry["price"] is not None]
    return {
        "task": problem.task,
        "algo": settings.algo,
        "seed": settings.seed,
        "safety": problem.safety,
        "steps": origin.steps,
        "seconds": round(origin.seconds, 2),
        "policy_steps": origin.policy_steps,
        "selection_steps": origin.selection_steps,
        "episodes": len(episodes.returns),
        "mean_length": float(episodes.lengths.mean()),
        "ended_early": float((episodes.terminated | episodes.diverged).mean()),
        "diverged": int(episodes.diverged.sum()),
        "return": returns._asdict(),
        "penalized_return": returns.mean - sum(priced) if priced else None,
        "constraints": constraints,
    }


def _notes(limit: Limit, entry: dict[str, Any], sizes: np.ndarray, episodes: Episodes, settings: Settings) -> list[str]:
    notes = []
    if entry["verdict"] == "not met" and entry["lowest_in_training"] is not None:
        notes.append(
            f"The lowest cost seen in training, over a few episodes, was {number(entry['lowest_in_training'])}."
        )
    if not sizes.any():
        notes.append(f"None of the {len(sizes):,} episodes had any cost.")
    if limit.unit == "chance" and entry["verdict"] == "undecided" and limit.amount < 1:
        if limit.amount == 0:
            notes.append("No number of episodes can prove a chance of 0. Give a small one, or use 0/episode.")
        else:
            clean = math.ceil(math.log(0.025) / math.log1p(-limit.amount))
            notes += (clean > len(sizes)) * [
                f"Even with no cost at all, it takes {clean:,} episodes to prove this limit."
            ]
    is_count = (sizes == sizes.round()).all() and (sizes <= episodes.lengths).all()
    if limit.unit == "step" and not is_count:
        notes.append(mean_is_no_cap(limit.name))
    cap = settings.max_multiplier
    if cap is not None and entry["verdict"] != "met" and entry["multiplier"] >= cap * (1 - 1e-6):
        notes.append(f"The multiplier is at its cap of {cap:g} (--max-multiplier).")
    return notes
