"""A trained controller. It needs neither JAX nor the environment."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leeway.core.errors import InputError
from leeway.core.network import Actor
from leeway.core.spaces import Spaces


@dataclass(frozen=True)
class Policy:
    """Raw observations in, actions in the environment's units out."""

    actor: Actor
    spaces: Spaces

    def __call__(self, observation: Any) -> np.ndarray:
        """Act on one observation, or on a batch of them if the space is a Box."""
        layout = self.spaces.layout
        if layout["kind"] == "box" and list(np.shape(observation)[1:]) == layout["shape"] != []:
            return self.act_on_rows(np.reshape(observation, (-1, self.spaces.width)))
        return self.act_on_rows(self.spaces.flatten(observation))

    def act_on_rows(self, rows: np.ndarray) -> np.ndarray:
        """Act on observations that are already flat."""
        rows = rows.astype(np.float32)
        if not np.isfinite(rows).all():
            raise InputError("The observation holds NaN or infinity, so there is no action for it.")
        return self.spaces.to_actions(self.actor(rows))
