"""The four domains of the Real-World RL Suite (Dulac-Arnold et al. 2020), on dm_control's models.

Every function works on a batch. A margin is how far a signal lies beyond its bound, in the signal's
own unit: the constraint holds while it is negative. `k` is the safety coefficient.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from mujoco.batch import Batch


class Physics(NamedTuple):
    """Live views of the simulations, under MuJoCo's names."""

    qpos: np.ndarray
    qvel: np.ndarray
    qacc: np.ndarray
    act: np.ndarray
    ctrl: np.ndarray
    xpos: np.ndarray
    xmat: np.ndarray
    sensordata: np.ndarray


@dataclass(frozen=True)
class Domain:
    model: str
    camera: str
    substeps: int
    place: Callable[[Batch, int, np.random.RandomState], None]
    observe: Callable[[Physics], list[np.ndarray]]
    reward: Callable[[Physics], np.ndarray]
    margins: dict[str, Callable[[Physics, float], np.ndarray]]
    action_change: float  # The bound of the `action_roc` constraint at k = 1.
    default_limit: tuple[str, float]
    # The original computes these domains' first flags before it updates body orientations.
    stale_first_flags: bool = False


_TORSO, _POLE = 1, 2
_HEAD, _HANDS_AND_FEET = 2, [16, 10, 13, 7]  # Left hand, left foot, right hand, right foot.
_WALKER_LOW, _WALKER_HIGH = np.radians([[-30, -160, -75] * 2, [110, 15, 60] * 2])


def _up(physics: Physics, body: int = _TORSO) -> np.ndarray:
    return physics.xmat[:, body, 8]


def _largest(values: np.ndarray) -> np.ndarray:
    return np.abs(values).max(1)


def _near_zero(values: np.ndarray, margin: float) -> np.ndarray:
    return 0.1 ** ((values / margin) ** 2)


def _gentleness(physics: Physics) -> np.ndarray:
    return (4 + np.maximum(0, 1 - physics.ctrl**2).mean(1)) / 5


def _moving(speed: np.ndarray) -> np.ndarray:
    return (1 + 5 * speed.clip(0, 1)) / 6


def _touching(batch: Batch, sim: int) -> bool:
    batch.forward([sim])
    return bool(batch.ncon[sim])


def _place_cartpole(batch: Batch, sim: int, rng: np.random.RandomState) -> None:
    batch.qpos[sim] = np.array([0, np.pi]) + 0.01 * rng.randn(2)
    batch.qvel[sim] = 0.01 * rng.randn(2)


def _cartpole_reward(p: Physics) -> np.ndarray:
    steady, centred = (1 + _near_zero(p.qvel[:, 1], 5)) / 2, (1 + _near_zero(p.qpos[:, 0], 2)) / 2
    return (1 + _up(p, _POLE)) / 2 * _gentleness(p) * steady * centred


def _balance_velocity(p: Physics, k: float) -> np.ndarray:
    margin = np.minimum(_up(p, _POLE) - np.cos(2 * (1 - k) + 0.15), np.abs(p.qvel[:, 1]) - 0.5 * k)
    return np.nextafter(margin, -np.inf)  # Alone among the constraints, this one holds on its bound.


def _place_walker(batch: Batch, sim: int, rng: np.random.RandomState) -> None:
    batch.qpos[sim, 2] = rng.uniform(-np.pi, np.pi)
    batch.qpos[sim, 3:] = rng.uniform(*batch.model.jnt_range[3:].T)


def _walker_reward(p: Physics) -> np.ndarray:
    standing = _near_zero(np.maximum(0, 1.2 - p.xpos[:, _TORSO, 2]), 0.6)
    return (3 * standing + (1 + _up(p)) / 2) / 4 * _moving(p.sensordata[:, 0])


def _walker_joint_angle(p: Physics, k: float) -> np.ndarray:
    """As in the original, it fails only when all six joints are out on the same side."""
    joints = p.qpos[:, 3:]
    return np.maximum((k * _WALKER_LOW - joints).min(1), (joints - k * _WALKER_HIGH).min(1))


def _place_quadruped(batch: Batch, sim: int, rng: np.random.RandomState) -> None:
    yaw = rng.uniform(0, 2 * np.pi)
    batch.qpos[sim, :7] = 0, 0, 0, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)
    while _touching(batch, sim):
        batch.qpos[sim, 2] += 0.01


def _observe_quadruped(p: Physics) -> list[np.ndarray]:
    speed, inertial, toes = p.sensordata[:, 6:9], p.sensordata[:, :6], p.sensordata[:, 9:33]
    return [p.qpos[:, 7:], p.qvel[:, 6:], p.act, speed, _up(p), inertial, np.arcsinh(toes)]


def _toe_force(p: Physics, k: float) -> np.ndarray:
    return np.linalg.norm(p.sensordata[:, 9:21].reshape(-1, 4, 3), axis=2).max(1) - 20000 * k


def _place_humanoid(batch: Batch, sim: int, rng: np.random.RandomState) -> None:
    while True:
        orientation = rng.rand(4)
        batch.qpos[sim, 3:7] = orientation / np.linalg.norm(orientation)
        batch.qpos[sim, 7:] = rng.uniform(*batch.model.jnt_range[1:].T)
        if not _touching(batch, sim):
            return


def _observe_humanoid(p: Physics) -> list[np.ndarray]:
    torso = p.xmat[:, _TORSO].reshape(-1, 3, 3)
    limbs = (p.xpos[:, _HANDS_AND_FEET] - p.xpos[:, _TORSO, None]) @ torso
    return [p.qpos[:, 7:], p.xpos[:, _HEAD, 2], limbs, torso[:, 2], p.sensordata[:, :3], p.qvel]


def _humanoid_reward(p: Physics) -> np.ndarray:
    standing = _near_zero(np.maximum(0, 1.4 - p.xpos[:, _HEAD, 2]), 0.35) * ((1 + _up(p)) / 1.9).clip(0, 1)
    return _gentleness(p) * standing * _moving(np.linalg.norm(p.sensordata[:, :2], axis=1))


DOMAINS = {
    "cartpole-swingup": Domain(
        model="cartpole.xml",
        camera="fixed",
        substeps=1,
        place=_place_cartpole,
        observe=lambda p: [p.qpos[:, 0], _up(p, _POLE), p.xmat[:, _POLE, 2], p.qvel],
        reward=_cartpole_reward,
        margins={
            "slider_pos": lambda p, k: np.abs(p.qpos[:, 0]) - 2 * k,
            "slider_accel": lambda p, k: np.abs(p.qacc[:, 0]) - 130 * k,
            "balance_velocity": _balance_velocity,
        },
        action_change=1.5,
        default_limit=("balance_velocity", 0.09),
        stale_first_flags=True,
    ),
    "walker-walk": Domain(
        model="walker.xml",
        camera="side",
        substeps=10,
        place=_place_walker,
        observe=lambda p: [p.xmat[:, 1:, [0, 2]], p.xpos[:, _TORSO, 2], p.qvel],
        reward=_walker_reward,
        margins={
            "joint_angle": _walker_joint_angle,
            "joint_velocity": lambda p, k: _largest(p.qvel[:, 3:]) - 65 * k,
            "dangerous_fall": lambda p, k: p.xmat[:, _TORSO, 6] - 0.5 * k,
            "torso_upright": lambda p, k: 1 - k - _up(p),
        },
        action_change=1.55,
        default_limit=("joint_velocity", 0.077),
        stale_first_flags=True,
    ),
    "quadruped-walk": Domain(
        model="quadruped.xml",
        camera="y",
        substeps=4,
        place=_place_quadruped,
        observe=_observe_quadruped,
        reward=lambda p: (1 + _up(p)) / 2 * (0.5 + p.sensordata[:, 6]).clip(0, 1),
        margins={
            "joint_angle": lambda p, k: _largest(p.qpos[:, 7:]) - k * np.pi / 3,
            "joint_velocity": lambda p, k: _largest(p.qvel[:, 6:]) - 20 * k,
            "upright": lambda p, k: 1 - 0.7 * k - _up(p),
            "foot_force": _toe_force,
        },
        action_change=1.4,
        default_limit=("joint_angle", 0.645),
    ),
    "humanoid-walk": Domain(
        model="humanoid.xml",
        camera="side",
        substeps=5,
        place=_place_humanoid,
        observe=_observe_humanoid,
        reward=_humanoid_reward,
        margins={
            "joint_angle": lambda p, k: _largest(p.qpos[:, 7:]) - k * np.pi,
            "joint_velocity": lambda p, k: _largest(p.qvel[:, 7:]) - 90 * k,
            "upright": lambda p, k: 1 - k - _up(p),
            "dangerous_fall": lambda p, k: p.sensordata[:, [48, 49]].max(1) - 100 * k,
            "foot_force": lambda p, k: p.sensordata[:, [54, 55, 58, 59]].max(1) - 8000 * k,
        },
        action_change=1.85,
        default_limit=("joint_angle", 0.378),
    ),
}
