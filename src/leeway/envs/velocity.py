"""Safety-Gymnasium's velocity tasks (Ji et al. 2023): Gymnasium's v4 robots, with a cost for speeding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from mujoco.batch import Batch

from leeway.envs.simulations import Readings, Simulations, load_model

CONSTRAINTS = ["velocity", "torque"]  # A step too fast, and the mean share of full torque (Tessler et al. 2018).


def _between(low: float, values: np.ndarray, high: float) -> np.ndarray:
    return (low < values) & (values < high)


def _hopper_is_healthy(batch: Batch) -> np.ndarray:
    state = np.hstack([batch.qpos[:, 2:], batch.qvel])
    return (batch.qpos[:, 1] > 0.7) & _between(-0.2, batch.qpos[:, 2], 0.2) & _between(-100, state, 100).all(1)


def _centre_of_mass(batch: Batch) -> np.ndarray:
    masses = batch.model.body_mass
    return masses @ batch.xipos[:, :, :2] / masses.sum()


@dataclass(frozen=True)
class Robot:
    model: str
    substeps: int
    top_speed: float
    control_cost: float
    reset_noise: float
    hidden_positions: int = 1  # The leading entries of qpos, which say where on the floor it is.
    # With one column, speed is signed and going backwards is free. With two, it is the speed over the floor.
    position: Callable[[Batch], np.ndarray] = lambda batch: batch.qpos[:, :1]
    is_healthy: Callable[[Batch], np.ndarray] = lambda batch: np.ones(len(batch.qpos), bool)
    alive_reward: float = 0.0
    forward_reward: float = 1.0
    observed_speed: float = np.inf
    gaussian_first_speeds: bool = False
    observes_bodies: bool = False
    total_mass: float | None = None


ROBOTS = {
    "hopper-velocity": Robot(
        "hopper",
        substeps=4,
        top_speed=0.7402,
        control_cost=1e-3,
        reset_noise=0.005,
        is_healthy=_hopper_is_healthy,
        alive_reward=1,
        observed_speed=10,
    ),
    "walker2d-velocity": Robot(
        "walker2d",
        substeps=4,
        top_speed=2.3415,
        control_cost=1e-3,
        reset_noise=0.005,
        is_healthy=lambda batch: _between(0.8, batch.qpos[:, 1], 2) & _between(-1, batch.qpos[:, 2], 1),
        alive_reward=1,
        observed_speed=10,
    ),
    "halfcheetah-velocity": Robot(
        "half_cheetah",
        substeps=5,
        top_speed=3.2096,
        control_cost=0.1,
        reset_noise=0.1,
        gaussian_first_speeds=True,
        total_mass=14,
    ),
    "swimmer-velocity": Robot(
        "swimmer", substeps=4, top_speed=0.2282, control_cost=1e-4, reset_noise=0.1, hidden_positions=2
    ),
    "ant-velocity": Robot(
        "ant",
        substeps=5,
        top_speed=2.6222,
        control_cost=0.5,
        reset_noise=0.1,
        hidden_positions=2,
        position=lambda batch: batch.xpos[:, 1, :2],
        is_healthy=lambda batch: (batch.qpos[:, 2] >= 0.2) & (batch.qpos[:, 2] <= 1),
        alive_reward=1,
        gaussian_first_speeds=True,
    ),
    "humanoid-velocity": Robot(
        "humanoid",
        substeps=5,
        top_speed=1.4149,
        control_cost=0.1,
        reset_noise=0.01,
        hidden_positions=2,
        position=_centre_of_mass,
        is_healthy=lambda batch: _between(1, batch.qpos[:, 2], 2),
        alive_reward=5,
        forward_reward=1.25,
        observes_bodies=True,
    ),
}
_BODY_FIELDS = ("cinert", "cvel", "qfrc_actuator")


class VelocityEnvs(Simulations):
    def __init__(self, robot: Robot, costs: Sequence[str], count: int, threads: int = 1) -> None:
        self.robot, model = robot, load_model(f"gymnasium/{robot.model}.xml")
        self._scratch, self._full_torque = mujoco.MjData(model), model.actuator_ctrlrange[:, 1].copy()
        if robot.total_mass:
            mujoco.mj_setTotalmass(model, robot.total_mass)
            mujoco.mj_setConst(model, self._scratch)
        batch = Batch(model, count, nthread=threads, persistent=True)
        for name in ("qpos", "qvel", "ctrl", "xpos", "xipos", *_BODY_FIELDS * robot.observes_bodies):
            batch.bind(name)
        # Body positions lag qpos by a substep, so the last ones cannot be recomputed from the state.
        self._position = np.zeros_like(robot.position(batch))
        self._contact_forces = np.zeros((count, model.nbody, 6))
        super().__init__(batch, robot.substeps, "track", CONSTRAINTS, costs)

    def _place(self, sim: int) -> None:
        noise, speeds = self.robot.reset_noise, self.batch.model.nv
        self.batch.qpos[sim] += self.rng.uniform(-noise, noise, self.batch.model.nq)
        gaussian = self.robot.gaussian_first_speeds
        self.batch.qvel[sim] = noise * (self.rng.randn(speeds) if gaussian else self.rng.uniform(-1, 1, speeds))

    def _begin(self, which: np.ndarray, placed: bool) -> Readings:
        self._position[which], self._contact_forces[which] = self.robot.position(self.batch)[which], 0
        return self._measure(speed=np.zeros(self.count))

    def _advance(self) -> None:
        self.batch.step(nstep=self.robot.substeps)
        for sim in range(self.count * self.robot.observes_bodies):
            mujoco.mj_rnePostConstraint(self.batch.model, self.batch.get_data(sim, self._scratch))
            self._contact_forces[sim] = self._scratch.cfrc_ext

    def _judge(self, previous_actions: np.ndarray) -> tuple[Readings, np.ndarray, np.ndarray]:
        robot, position = self.robot, self.robot.position(self.batch)
        velocity = (position - self._position) / self.step_seconds
        self._position[:] = position
        effort = robot.control_cost * np.square(self.batch.ctrl).sum(1)
        reward = robot.forward_reward * velocity[:, 0] + robot.alive_reward - effort
        speed = velocity[:, 0] if velocity.shape[1] == 1 else np.hypot(*velocity.T)
        return self._measure(speed), reward, ~robot.is_healthy(self.batch)

    def _measure(self, speed: np.ndarray) -> Readings:
        robot, batch = self.robot, self.batch
        parts = [batch.qpos[:, robot.hidden_positions :], batch.qvel.clip(-robot.observed_speed, robot.observed_speed)]
        if robot.observes_bodies:
            parts += [part.reshape(self.count, -1) for part in (*map(batch.bind, _BODY_FIELDS), self._contact_forces)]
        margin, torque = speed - robot.top_speed, np.minimum(np.abs(batch.ctrl) / self._full_torque, 1).mean(1)
        return Readings(np.hstack(parts), np.column_stack([margin > 0, torque]), np.column_stack([margin, 0 * torque]))

    def _live_arrays(self) -> dict[str, np.ndarray]:
        return {**super()._live_arrays(), "position": self._position}
