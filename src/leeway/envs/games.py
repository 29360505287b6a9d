"""Gymnasium ids whose games come with an extra."""

from typing import Any

import gymnasium

from leeway.core.errors import require_extra
from leeway.core.machine import keep_freed_memory

_ATARI_COPIES = 8


def register_minatar() -> None:
    require_extra("minatar", "minatar")
    from minatar.gym import register_envs

    if "MinAtar/Breakout-v1" not in gymnasium.registry:
        register_envs()


def make_atari(task: str, arguments: dict[str, Any]) -> gymnasium.vector.VectorEnv:
    """ale-py's vector environment gives four grey 84 by 84 frames. Rewards stay unclipped, so returns are scores."""
    require_extra("atari", "ale_py")
    import ale_py

    keep_freed_memory()  # Before the emulator starts its threads.
    gymnasium.register_envs(ale_py)
    usual: dict[str, Any] = {"num_envs": _ATARI_COPIES, "frameskip": 4, "reward_clipping": False}
    return gymnasium.make_vec(task, vectorization_mode="vector_entry_point", **(usual | arguments))
