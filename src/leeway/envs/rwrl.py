"""Many simulations of one Real-World RL domain, stepped by `mujoco.batch`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from gymnasium.spaces import Box
from mujoco.batch import Batch, SimulationError

from leeway.core.errors import InputError, unknown
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.envs.rwrl_domains import Domain, Physics

EPISODE_STEPS = 1000
_STATE_FIELDS = ("qpos", "qvel", "act")
# MuJoCo counts these when it finds a bad number, then resets the simulation and carries on.
_DIVERGENCE_WARNINGS = [int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{n}")) for n in ("QPOS", "QVEL", "QACC", "CTRL")]


def constraint_names(domain: Domain) -> list[str]:
    """The default constraints, which are observed, and then the optional one."""
    return [*domain.margins, "action_roc"]


class RwrlEnvs:
    """`Envs` for a built-in task."""

    episode_steps: int | None = EPISODE_STEPS

    def __init__(self, domain: Domain, safety: float, costs: Sequence[str], count: int, threads: int = 1) -> None:
        self.domain, self.safety, self.count = domain, safety, count
        self.rng = np.random.RandomState()
        self._cost_columns = [constraint_names(domain).index(name) for name in costs]
        model = mujoco.MjModel.from_xml_path(str(Path(__file__).parent / "models" / domain.model))
        self.step_seconds: float | None = model.opt.timestep * domain.substeps
        self.batch = Batch(model, count, nthread=threads, persistent=True)
        self._physics = Physics(*map(self.batch.bind, Physics._fields))
        self.batch.bind("ncon")
        self.batch.forward()
        self._default_orientations = self._physics.xmat.copy()
        self._renderer: Any = None
        self._elapsed = np.zeros(count, int)
        self._margins, self._observation = self._measure(self._physics, self._physics.ctrl)
        low, high = model.actuator_ctrlrange.T.astype(np.float32)
        self.spaces = Spaces(Box(-np.inf, np.inf, self._observation.shape[1:], np.float64), Box(low, high))

    def seed(self, seeds: np.ndarray) -> None:
        self.rng.seed(seeds)

    def reset(self, which: np.ndarray, start: Mapping[str, Any] | None = None) -> np.ndarray:
        """`start` gives any of qpos, qvel and act in place of a random pose; the rest are the model's."""
        self.batch.reset(which, stage=mujoco.mjtStage.mjSTAGE_NONE)
        physics = self._physics
        if start:
            self._write_state(which, start)
        else:
            for sim in np.flatnonzero(which).tolist():
                self.domain.place(self.batch, sim, self.rng)
        self.batch.forward(which)
        stale = self.domain.stale_first_flags and not start
        flagged = physics._replace(xmat=self._default_orientations) if stale else physics
        margins, observation = self._measure(flagged, physics.ctrl)
        self._margins[which], self._observation[which] = margins[which], observation[which]
        self._elapsed[which] = 0
        return observation[which]

    def step(self, actions: np.ndarray) -> Outcome:
        physics = self._physics
        previous_actions = physics.ctrl.copy()
        physics.ctrl[:] = actions
        valid = np.ones(self.count, bool)
        try:
            # A later stage would recompute the forces, which the original reads from the last substep.
            self.batch.step(nstep=self.domain.substeps, stage=mujoco.mjtStage.mjSTAGE_VEL)
        except SimulationError as error:
            valid[error.ids] = False
        margins, observation = self._measure(physics, previous_actions)
        valid &= ~self.batch.warning[:, _DIVERGENCE_WARNINGS, 1].any(1) & np.isfinite(observation).all(1)
        # A diverged copy keeps its last real readings, and its episode is over.
        self._margins[valid], self._observation[valid] = margins[valid], observation[valid]
        self._elapsed += 1
        return Outcome(
            observation=self._observation.copy(),
            reward=np.where(valid, self.domain.reward(physics), 0),
            cost=(self._margins[:, self._cost_columns] >= 0).astype(float),
            terminated=np.zeros(self.count, bool),
            truncated=(self._elapsed >= EPISODE_STEPS) | ~valid,
            valid=valid,
        )

    def snapshot(self) -> dict[str, np.ndarray]:
        _, keys, *position = self.rng.get_state()
        live = {name: array.copy() for name, array in self._live_arrays().items()}
        return {**live, "rng_keys": np.asarray(keys), "rng_position": np.array(position, float)}

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        for name, array in self._live_arrays().items():
            array[:] = snapshot[name]
        position, has_gaussian, gaussian = snapshot["rng_position"]
        self.rng.set_state(("MT19937", snapshot["rng_keys"], int(position), int(has_gaussian), gaussian))

    def info(self) -> dict[str, Any]:
        info = {}
        for name, margin in zip(constraint_names(self.domain), self._margins[0].tolist(), strict=True):
            info[name], info[f"{name}_margin"] = float(margin >= 0), margin
        return info

    def frame(self) -> np.ndarray:
        model = self.batch.model
        self._renderer = self._renderer or mujoco.Renderer(model, height=360, width=480)
        data = self.batch.get_data(0)
        mujoco.mj_forward(model, data)
        self._renderer.update_scene(data, camera=self.domain.camera)
        for effect in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            self._renderer.scene.flags[effect] = False  # They take most of a software renderer's time.
        return self._renderer.render()

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()

    def _live_arrays(self) -> dict[str, np.ndarray]:
        return {
            "state": self.batch.state,
            "elapsed": self._elapsed,
            "margins": self._margins,
            "observation": self._observation,
        }

    def _write_state(self, which: np.ndarray, start: Mapping[str, Any]) -> None:
        for name, values in start.items():
            if name not in _STATE_FIELDS:
                raise unknown("reset option", name, _STATE_FIELDS)
            field = getattr(self._physics, name)
            if np.shape(values) != field.shape[1:]:
                raise InputError(f"{name} needs {field.shape[1]} numbers, but has shape {np.shape(values)}.")
            field[which] = values

    def _measure(self, flagged: Physics, previous_actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        margins = [margin(flagged, self.safety) for margin in self.domain.margins.values()]
        change = np.abs(flagged.ctrl - previous_actions).max(1) - self.domain.action_change * self.safety
        all_margins = np.column_stack([*margins, change])
        parts = [part.reshape(self.count, -1) for part in self.domain.observe(self._physics)]
        return all_margins, np.concatenate([*parts, all_margins[:, :-1] < 0], axis=1)
