"""Flags that several commands share, and their NAME=VALUE forms."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

from tyro import conf

from leeway.core.limits import named_values


def env_args(given: Sequence[str]) -> dict[str, Any]:
    return {key: _literal(text) for key, text in named_values("--env-arg", "KEY=VALUE", given).items()}


def _literal(text: str) -> Any:
    """A Python literal, or else the text itself. `false` as text would be true, so it is read as False."""
    with suppress(ValueError, SyntaxError):
        value = ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
        return list(value) if isinstance(value, tuple) else value
    return text


def repeatable(metavar: str) -> Any:
    return conf.arg(metavar=metavar, help_behavior_hint="(repeatable)")


EnvArgs = Annotated[list[str], conf.UseAppendAction, repeatable("KEY=VALUE")]
RunPath = Annotated[str, conf.Positional, conf.arg(metavar="RUN")]


@dataclass(frozen=True)
class ProblemFlags:
    """What to solve."""

    task: Annotated[str, conf.Positional, conf.arg(metavar="TASK")]
    """A built-in task, a Gymnasium id, file.py:callable or module:callable."""
    limit: Annotated[list[str], conf.UseAppendAction, repeatable("NAME=AMOUNT/UNIT")] = field(default_factory=list)
    """A limit on the cost info[NAME]. UNIT is step, episode, discounted:0.99 or chance."""
    bound: Annotated[list[str], conf.UseAppendAction, repeatable("NAME=LOW..HIGH")] = field(default_factory=list)
    """info[NAME] is a measured signal, and a step outside this range costs 1."""
    price: Annotated[list[str], conf.UseAppendAction, repeatable("[NAME=]P")] = field(default_factory=list)
    """The return that one unit of excess is worth, or none."""
    safety: float | None = None
    """From 0 to 1; smaller tightens a Real-World RL task's constraints. Unset: 1."""
    env_arg: EnvArgs = field(default_factory=list)
    """A keyword argument for the environment."""
    max_episode_steps: int | None = None
    """Cut episodes at this length."""

    def keywords(self) -> dict[str, Any]:
        """As the library takes them."""
        bare = len(self.price) == 1 and "=" not in self.price[0]
        prices = self.price[0] if bare else named_values("--price", "NAME=P for each limit, or one bare P", self.price)
        return {
            "limits": named_values("--limit", "NAME=AMOUNT/UNIT", self.limit),
            "bounds": named_values("--bound", "NAME=LOW..HIGH", self.bound),
            "prices": prices or None,
            "safety": self.safety,
            "env_args": env_args(self.env_arg),
            "max_episode_steps": self.max_episode_steps,
        }
