"""An environment's observation and action spaces, as a learner and a saved policy need them."""

from collections import OrderedDict
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

from leeway.core.errors import InputError
from leeway.core.torso import sides

MAX_WIDTH, MAX_IMAGE_WIDTH = 10_000, 100_000
_LEAST_IMAGE_SIDE = 8
# Anything larger stands in for infinity, as float32's maximum often does.
_LARGEST_ACTION = 1e30


class Spaces:
    """Turns observations into flat rows, and a learner's -1 to 1 into the environment's actions."""

    def __init__(self, observations: gymnasium.Space, actions: gymnasium.Space) -> None:
        self.layout = _describe(observations)
        self.discrete = isinstance(actions, Discrete)
        if not (self.discrete or (isinstance(actions, Box) and actions.dtype.kind == "f")):
            raise InputError(
                f"The action space is {actions}. Wrap the environment to take a Box of floats, or a Discrete."
            )
        self.observations = observations
        self.actions: Any = actions
        self.low, self.high = (np.ravel(getattr(actions, end, 0)).astype(float) for end in ("low", "high"))
        if np.abs([self.low, self.high]).max() > _LARGEST_ACTION:
            raise InputError(
                f"The action space {actions} is unbounded. Give it the actuators' real range: "
                "gymnasium.spaces.Box(low=..., high=...)."
            )
        self.width, self.action_width = gymnasium.spaces.flatdim(observations), gymnasium.spaces.flatdim(actions)
        widest = MAX_IMAGE_WIDTH if self.image else MAX_WIDTH
        for kind, width, most in [("observation", self.width, widest), ("action", self.action_width, MAX_WIDTH)]:
            if width > most:
                raise InputError(
                    f"The {kind} has {width:,} numbers, and the most is {most:,}. Wrap the environment to give fewer."
                )

    @property
    def image(self) -> tuple[int, ...] | None:
        """The observation's shape, if it is a picture or a stack of them."""
        shape = self.layout.get("shape", ())
        pictorial = len(shape) == 3 and self.layout["dtype"] in ("uint8", "bool")
        return tuple(shape) if pictorial and min(sides(shape)) >= _LEAST_IMAGE_SIDE else None

    @property
    def float_type(self) -> np.dtype:
        """The widest that any part of an observation has, and at least float32."""
        return np.dtype(np.float64 if _has_float64(self.layout) else np.float32)

    def transition_width(self, costs: int) -> int:
        """The numbers in a stored transition: two observations, the action, costs, reward, bonus and discount."""
        return 2 * self.width + self.action_width + costs + 3

    def flatten(self, observation: Any) -> np.ndarray:
        """One observation as a row, in the space's own order, with discrete parts one-hot."""
        row = np.asarray(gymnasium.spaces.flatten(self.observations, observation))
        if row.shape != (self.width,):
            raise InputError(
                f"The observation has {row.size} numbers, but its space has {self.width}: {self.observations}."
            )
        return row

    def unflatten(self, row: np.ndarray) -> Any:
        return gymnasium.spaces.unflatten(self.observations, row)

    def from_outputs(self, outputs: np.ndarray) -> np.ndarray:
        """The actions that a network's outputs stand for."""
        return self.to_actions(outputs if self.discrete else np.tanh(outputs))

    def to_actions(self, unit_actions: np.ndarray) -> np.ndarray:
        """Of discrete actions, the one with the largest entry."""
        if self.discrete:
            return self.actions.start + unit_actions.argmax(-1)
        actions = self.low + (unit_actions + 1.0) * (self.high - self.low) / 2
        shape = unit_actions.shape[:-1] + self.actions.shape
        return actions.clip(self.low, self.high).astype(self.actions.dtype).reshape(shape)

    def to_record(self) -> dict[str, Any]:
        if self.discrete:
            return {"observations": self.layout, "choices": _describe(self.actions)}
        low, high = self.actions.low.tolist(), self.actions.high.tolist()
        return {"observations": self.layout, "low": low, "high": high, "dtype": self.actions.dtype.name}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Spaces:
        if "choices" in record:
            return cls(_build(record["observations"]), _build(record["choices"]))
        low, high = (np.array(record[end], record["dtype"]) for end in ("low", "high"))
        return cls(_build(record["observations"]), Box(low, high, dtype=low.dtype.type))


def _describe(space: gymnasium.Space) -> dict[str, Any]:
    match space:
        case Box():
            return {"kind": "box", "shape": list(space.shape), "dtype": np.dtype(space.dtype).name}
        case MultiBinary():
            return {"kind": "box", "shape": list(space.shape), "dtype": "int8"}
        case Discrete():
            return {"kind": "discrete", "n": int(space.n), "start": int(space.start)}
        case MultiDiscrete():
            return {"kind": "multidiscrete", "n": space.nvec.tolist(), "start": space.start.tolist()}
        case Tuple():
            return {"kind": "tuple", "parts": [_describe(part) for part in space]}
        case Dict():
            return {"kind": "dict", "parts": [[key, _describe(part)] for key, part in space.items()]}
    raise InputError(
        f"Observations of type {type(space).__name__} are not supported. "
        "Use Box, Discrete, MultiDiscrete or MultiBinary, alone or inside a Dict or Tuple."
    )


def _has_float64(layout: dict[str, Any]) -> bool:
    parts = [part if layout["kind"] == "tuple" else part[1] for part in layout.get("parts", [])]
    return layout.get("dtype") == "float64" or any(map(_has_float64, parts))


def _build(layout: dict[str, Any]) -> gymnasium.Space:
    match layout["kind"]:
        case "box":
            # Flattening reads only the shape and type, so the range is not saved.
            return Box(0, 1, tuple(layout["shape"]), layout["dtype"])
        case "discrete":
            return Discrete(layout["n"], start=layout["start"])
        case "multidiscrete":
            return MultiDiscrete(layout["n"], start=layout["start"])
        case "tuple":
            return Tuple(_build(part) for part in layout["parts"])
    return Dict(OrderedDict((key, _build(part)) for key, part in layout["parts"]))
