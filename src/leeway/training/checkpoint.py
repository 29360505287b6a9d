"""Saving a loop in mid-run, and carrying on from there."""

from pathlib import Path
from typing import Any

import jax
import numpy as np

from leeway.storage.files import read_tensors, reading, write_tensors
from leeway.training.loop import Loop

_ENVS = "envs."


def save(path: Path, loop: Loop, record: dict[str, Any], with_envs: bool) -> None:
    """`with_envs` is false when the environments broke off in mid-step."""
    tensors = {_name(where): leaf for where, leaf in jax.tree.leaves_with_path(loop.snapshot())}
    envs = loop.envs.snapshot() if with_envs else {}
    tensors |= {_ENVS + name: array for name, array in envs.items()}
    write_tensors(path, tensors, {**record, "steps": loop.steps, "rng": loop.rng.bit_generator.state})


def restore(path: Path, loop: Loop) -> tuple[dict[str, Any], bool]:
    """Put a fresh `loop` where the saved one was. Returns the saved record, and whether that is exact."""
    tensors, record = read_tensors(path)
    envs = {name.removeprefix(_ENVS): array for name, array in tensors.items() if name.startswith(_ENVS)}
    with reading(path):
        snapshot = jax.tree.map_with_path(lambda where, _: np.array(tensors[_name(where)]), loop.snapshot())
        loop.restore(snapshot, record["steps"], envs)
        loop.rng.bit_generator.state = record["rng"]
    return record, bool(envs)


def _name(where: Any) -> str:
    return jax.tree_util.keystr(where, simple=True, separator=".")
