"""A trained controller. It needs neither JAX nor the environment."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from leeway.core.errors import InputError
from leeway.core.network import Actor, Network
from leeway.core.spaces import Spaces


@dataclass(frozen=True)
class Controller:
    """A function from an observation to an action, fitted to be judged as a policy is."""

    function: Callable[[Any], Any]
    spaces: Spaces
    kind = "controller"

    def seeded(self, seed: Any) -> Controller:
        return self

    def act_on_rows(self, rows: np.ndarray) -> np.ndarray:
        observations = map(self.spaces.unflatten, rows)
        actions = np.array([self.function(observation) for observation in observations], self.spaces.actions.dtype)
        return actions.reshape(len(rows), *self.spaces.actions.shape)


@dataclass(frozen=True)
class Policy:
    """Raw observations in, actions in the environment's units out."""

    actor: Actor
    spaces: Spaces
    stochastic: bool = False
    rng: np.random.Generator = field(default_factory=np.random.default_rng, compare=False, repr=False)

    @property
    def kind(self) -> str:
        return "stochastic" if self.stochastic else "deterministic"

    def seeded(self, seed: Any) -> Policy:
        """A copy whose random choices, if it makes any, follow from `seed`."""
        return replace(self, rng=np.random.default_rng(seed))

    @cached_property
    def precise_actor(self) -> Actor:
        """In float64, where any runtime gets the same actions to well within a float32's precision."""

        def precise(part: Any) -> Any:
            return type(part)(*(np.asarray(array, float) for array in part))

        scaler, network, log_spread = self.actor
        layers, norm, torso = network
        torso = torso and torso._replace(layers=tuple(map(precise, torso.layers)))
        return Actor(precise(scaler), Network(tuple(map(precise, layers)), precise(norm), torso), log_spread)

    def __call__(self, observation: Any) -> np.ndarray:
        """Act on one observation, or on a batch of them if the space is a Box."""
        layout = self.spaces.layout
        if layout["kind"] == "box" and list(np.shape(observation)[1:]) == layout["shape"] != []:
            return self.act_on_rows(np.reshape(observation, (-1, self.spaces.width)))
        return self.act_on_rows(self.spaces.flatten(observation))

    def act_on_rows(self, rows: np.ndarray) -> np.ndarray:
        """Act on observations that are already flat."""
        if not np.isfinite(rows).all():
            raise InputError("The observation holds NaN or infinity, so there is no action for it.")
        outputs = self.precise_actor(rows)
        return self.spaces.from_outputs(self.actor.with_noise(outputs, self.rng) if self.stochastic else outputs)
