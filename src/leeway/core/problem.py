"""What is to be solved, apart from how."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from leeway.core.limits import Bound, Limit


@dataclass(frozen=True)
class Problem:
    """An environment, by name, and the limits on it."""

    task: str
    limits: tuple[Limit, ...] = ()
    bounds: tuple[Bound, ...] = ()
    safety: float | None = None
    env_args: dict[str, Any] = field(default_factory=dict)
    max_episode_steps: int | None = None
    unsaved_env_args: tuple[str, ...] = ()

    @property
    def cost_names(self) -> tuple[str, ...]:
        return tuple(limit.name for limit in self.limits)

    def to_record(self) -> dict[str, Any]:
        """An argument that JSON would not give back unchanged is saved by name only."""
        kept = {key: value for key, value in self.env_args.items() if _survives_json(value)}
        unsaved = tuple(key for key in self.env_args if key not in kept)
        return asdict(replace(self, env_args=kept, unsaved_env_args=unsaved))

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Problem":
        limits = tuple(Limit(**limit) for limit in record["limits"])
        bounds = tuple(Bound(**bound) for bound in record["bounds"])
        unsaved = tuple(record["unsaved_env_args"])
        return cls(**{**record, "limits": limits, "bounds": bounds, "unsaved_env_args": unsaved})


def _survives_json(value: Any) -> bool:
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except (TypeError, ValueError):
        return False
