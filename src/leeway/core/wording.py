"""A result in plain words."""

import re
from collections.abc import Mapping
from typing import Any


def number(value: float, digits: int = 4) -> str:
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"


def task_title(task: str) -> str:
    """A task's name without its file's folder."""
    return re.sub(r"^.*[/\\](?=[^/\\]*\.py:)", "", task)


def unit_phrase(unit: str) -> str:
    kind, _, discount = unit.partition(":")
    phrases = {"step": "per step", "episode": "per episode", "chance": "chance per episode"}
    return phrases.get(kind, f"per episode, discounted at {discount}")


def with_interval(figures: Mapping[str, float]) -> str:
    return f"{number(figures['mean'])} (95% interval {number(figures['low'])} to {number(figures['high'])})"


def describe_return(result: Mapping[str, Any]) -> str:
    penalized = result["penalized_return"]
    return f"Return {with_interval(result['return'])}" + (
        "." if penalized is None else f"; penalized {number(penalized)}."
    )


def describe_limit(entry: Mapping[str, Any]) -> str:
    text = f"Cost {with_interval(entry)} against a limit of {number(entry['limit'])} {unit_phrase(entry['unit'])}"
    if entry["excess"] and entry["verdict"] != "met":
        text += f", over by {number(entry['excess'])}"
    if entry["unit"] == "chance":
        return f"{text}."
    return f"{text}. Worst episode {number(entry['worst'])}; 95th percentile {number(entry['p95'])}."


def mean_is_no_cap(name: str) -> str:
    return (
        f"The limit on {name} bounds its mean over an episode; single steps may go far higher. "
        f"For a cap, use --bound {name}=..HIGH with a limit on the share of steps past it."
    )


def describe_episodes(result: Mapping[str, Any]) -> str:
    text = (
        f"Judged on {result['episodes']:,} fresh episodes of the {result['policy']} policy: "
        f"mean length {number(result['mean_length'])} steps, {result['ended_early']:.0%} ended early."
    )
    return text + (f" The simulation diverged in {result['diverged']:,} of them." if result["diverged"] else "")
