"""The simulations of one Real-World RL domain."""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from leeway.envs.rwrl_domains import Domain, Physics
from leeway.envs.simulations import Readings, Simulations, load_model


def constraint_names(domain: Domain) -> list[str]:
    """The default constraints, which are observed, and then the optional one."""
    return [*domain.margins, "action_roc"]


class RwrlEnvs(Simulations):
    def __init__(self, domain: Domain, safety: float, costs: Sequence[str], count: int, threads: int = 1) -> None:
        self.domain, self.safety = domain, safety
        batch = Batch(load_model(domain.model), count, nthread=threads, persistent=True)
        self._physics = Physics(*map(batch.bind, Physics._fields))
        batch.bind("ncon")
        super().__init__(batch, domain.substeps, domain.camera, constraint_names(domain), costs)
        self._default_orientations = self._physics.xmat.copy()

    def _place(self, sim: int) -> None:
        self.domain.place(self.batch, sim, self.rng)

    def _begin(self, which: np.ndarray, placed: bool) -> Readings:
        physics, stale = self._physics, placed and self.domain.stale_first_flags
        return self._measure(physics._replace(xmat=self._default_orientations) if stale else physics, physics.ctrl)

    def _advance(self) -> None:
        # A later stage would recompute the forces, which the original reads from the last substep.
        self.batch.step(nstep=self.domain.substeps, stage=mujoco.mjtStage.mjSTAGE_VEL)

    def _judge(self, previous_actions: np.ndarray) -> tuple[Readings, np.ndarray, np.ndarray]:
        physics = self._physics
        return self._measure(physics, previous_actions), self.domain.reward(physics), np.zeros(self.count, bool)

    def _measure(self, flagged: Physics, previous_actions: np.ndarray) -> Readings:
        margins = [margin(flagged, self.safety) for margin in self.domain.margins.values()]
        change = np.abs(flagged.ctrl - previous_actions).max(1) - self.domain.action_change * self.safety
        all_margins = np.column_stack([*margins, change])
        parts = [part.reshape(self.count, -1) for part in self.domain.observe(self._physics)]
        return Readings(
            np.concatenate([*parts, all_margins[:, :-1] < 0], axis=1), (all_margins >= 0).astype(float), all_margins
        )
