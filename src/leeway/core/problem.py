"""What is to be solved, apart from how."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from leeway.core.limits import Bound, Limit


@dataclass(frozen=True)
class Source:
    """A task or a cost function. Only its name is saved; `found` is the thing itself, when it is at hand."""

    name: str
    found: Callable[..., Any] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Problem:
    """An environment and the limits on it."""

    source: Source
    limits: tuple[Limit, ...] = ()
    bounds: tuple[Bound, ...] = ()
    cost_functions: dict[str, Source] = field(default_factory=dict)
    safety: float | None = None
    env_args: dict[str, Any] = field(default_factory=dict)
    max_episode_steps: int | None = None
    unsaved_env_args: tuple[str, ...] = ()

    @property
    def task(self) -> str:
        return self.source.name

    @property
    def cost_names(self) -> tuple[str, ...]:
        return tuple(limit.name for limit in self.limits)

    def to_record(self) -> dict[str, Any]:
        """An argument that JSON would not give back unchanged is saved by name only."""
        kept = {key: value for key, value in self.env_args.items() if _survives_json(value)}
        return {
            "task": self.task,
            "limits": [asdict(limit) for limit in self.limits],
            "bounds": [asdict(bound) for bound in self.bounds],
            "cost_functions": {name: source.name for name, source in self.cost_functions.items()},
            "safety": self.safety,
            "env_args": kept,
            "max_episode_steps": self.max_episode_steps,
            "unsaved_env_args": [key for key in self.env_args if key not in kept],
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Problem:
        return cls(
            Source(record["task"]),
            tuple(Limit(**limit) for limit in record["limits"]),
            tuple(Bound(**bound) for bound in record["bounds"]),
            {name: Source(source) for name, source in record["cost_functions"].items()},
            record["safety"],
            record["env_args"],
            record["max_episode_steps"],
            tuple(record["unsaved_env_args"]),
        )


def _survives_json(value: Any) -> bool:
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except TypeError, ValueError:
        return False
