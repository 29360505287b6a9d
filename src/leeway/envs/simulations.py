"""Many simulations of one MuJoCo model, stepped by `mujoco.batch`: what all built-in tasks share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np
from gymnasium.spaces import Box
from mujoco.batch import Batch, SimulationError

from leeway.core.errors import InputError, unknown
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.envs.batched import random_state, restore_random_state

EPISODE_STEPS = 1000
_STATE_FIELDS = ("qpos", "qvel", "act")
# MuJoCo counts these when it finds a bad number, then resets the simulation and carries on.
_DIVERGENCE_WARNINGS = [int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{n}")) for n in ("QPOS", "QVEL", "QACC", "CTRL")]


def load_model(name: str) -> Any:
    model = mujoco.MjModel.from_xml_path(str(Path(__file__).parent / "models" / name))
    # These speed up large scenes. On one robot they only take time, and the physics is the same without.
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_ISLAND) | int(mujoco.mjtDisableBit.mjDSBL_MIDPHASE)
    return model


class Readings(NamedTuple):
    """What a task makes of the state, with a row for each simulation."""

    observation: np.ndarray
    costs: np.ndarray
    margins: np.ndarray  # How far each constraint's signal is past its bound; 0 for a cost that has no bound.


class Simulations(ABC):
    """`Envs` for a built-in task. `costs` picks from its `constraints`."""

    episode_steps: int | None = EPISODE_STEPS

    def __init__(self, batch: Batch, substeps: int, camera: str, constraints: list[str], costs: Sequence[str]) -> None:
        self.batch, self.count, self.rng = batch, len(batch.qpos), np.random.RandomState()
        self.step_seconds: float | None = batch.model.opt.timestep * substeps
        self._camera, self._constraints = camera, constraints
        self._cost_columns = [constraints.index(name) for name in costs]
        self._renderer: Any = None
        self._elapsed = np.zeros(self.count, int)
        batch.forward()
        self._readings = self._begin(np.ones(self.count, bool), placed=False)
        low, high = batch.model.actuator_ctrlrange.T.astype(np.float32)
        self.spaces = Spaces(Box(-np.inf, np.inf, self._readings.observation.shape[1:], np.float64), Box(low, high))

    @abstractmethod
    def _place(self, sim: int) -> None:
        """Put one simulation in a random first pose."""

    @abstractmethod
    def _begin(self, which: np.ndarray, placed: bool) -> Readings:
        """The readings after the simulations `which` were reset, `placed` at random or not."""

    @abstractmethod
    def _advance(self) -> None:
        """Run the physics for one control step."""

    @abstractmethod
    def _judge(self, previous_actions: np.ndarray) -> tuple[Readings, np.ndarray, np.ndarray]:
        """The readings, rewards and terminations of the step just made."""

    def seed(self, seeds: np.ndarray) -> None:
        self.rng.seed(seeds)

    def reset(self, which: np.ndarray, start: Mapping[str, Any] | None = None) -> np.ndarray:
        """`start` gives any of qpos, qvel and act in place of a random pose; the rest are the model's."""
        self.batch.reset(which, stage=mujoco.mjtStage.mjSTAGE_NONE)
        if start:
            self._write_state(which, start)
        else:
            for sim in np.flatnonzero(which).tolist():
                self._place(sim)
        self.batch.forward(which)
        self._keep(self._begin(which, placed=not start), which)
        self._elapsed[which] = 0
        return self._readings.observation[which]

    def step(self, actions: np.ndarray) -> Outcome:
        controls = self.batch.ctrl
        previous_actions, valid = controls.copy(), np.ones(self.count, bool)
        controls[:] = actions
        try:
            self._advance()
        except SimulationError as error:
            valid[error.ids] = False
        readings, reward, terminated = self._judge(previous_actions)
        valid &= ~self.batch.warning[:, _DIVERGENCE_WARNINGS, 1].any(1) & np.isfinite(readings.observation).all(1)
        # A diverged copy keeps its last real readings, and its episode is over.
        self._keep(readings, valid)
        self._elapsed += 1
        return Outcome(
            observation=self._readings.observation.copy(),
            reward=np.where(valid, reward, 0),
            cost=self._readings.costs[:, self._cost_columns],
            margin=self._readings.margins[:, self._cost_columns],
            terminated=terminated & valid,
            truncated=(self._elapsed >= EPISODE_STEPS) | ~valid,
            valid=valid,
        )

    def snapshot(self) -> dict[str, np.ndarray]:
        return {name: array.copy() for name, array in self._live_arrays().items()} | random_state(self.rng)

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        for name, array in self._live_arrays().items():
            array[:] = snapshot[name]
        restore_random_state(self.rng, snapshot)

    def info(self) -> dict[str, Any]:
        info = {}
        for name, cost, margin in zip(
            self._constraints, self._readings.costs[0], self._readings.margins[0], strict=True
        ):
            info[name], info[f"{name}_margin"] = float(cost), float(margin)
        return info

    def frame(self) -> np.ndarray:
        model = self.batch.model
        self._renderer = self._renderer or mujoco.Renderer(model, height=360, width=480)
        data = self.batch.get_data(0)
        mujoco.mj_forward(model, data)
        self._renderer.update_scene(data, camera=self._camera)
        for effect in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            self._renderer.scene.flags[effect] = False  # They take most of a software renderer's time.
        return self._renderer.render()

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()

    def _live_arrays(self) -> dict[str, np.ndarray]:
        return {"state": self.batch.state, "elapsed": self._elapsed, **self._readings._asdict()}

    def _keep(self, readings: Readings, which: np.ndarray) -> None:
        for kept, fresh in zip(self._readings, readings, strict=True):
            kept[which] = fresh[which]

    def _write_state(self, which: np.ndarray, start: Mapping[str, Any]) -> None:
        for name, values in start.items():
            if name not in _STATE_FIELDS:
                raise unknown("reset option", name, _STATE_FIELDS)
            field = self.batch.bind(name)
            if np.shape(values) != field.shape[1:]:
                raise InputError(f"{name} needs {field.shape[1]} numbers, but has shape {np.shape(values)}.")
            field[which] = values
