"""Constrained reinforcement learning: the best policy within your limits, and a verdict on each."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from leeway.core.errors import InputError, RunError
    from leeway.core.policy import Policy
    from leeway.core.progress import Progress
    from leeway.core.settings import Settings
    from leeway.envs.built_in import make
    from leeway.storage.run_folder import Run, load
    from leeway.tools.check import check
    from leeway.tools.export import export
    from leeway.tools.frontier import frontier
    from leeway.tools.report.build import report
    from leeway.tools.sweep.runner import sweep
    from leeway.tools.tensorboard import TensorBoard
    from leeway.tools.video import video
    from leeway.training.api import evaluate, resume, train

__all__ = [
    "InputError",
    "Policy",
    "Progress",
    "Run",
    "RunError",
    "Settings",
    "TensorBoard",
    "check",
    "evaluate",
    "export",
    "frontier",
    "load",
    "make",
    "report",
    "resume",
    "sweep",
    "train",
    "video",
]

# Imported on first use, so that `leeway --help` and `leeway.load` do not wait for JAX or MuJoCo.
_HOMES = {
    "core.errors": ["InputError", "RunError"],
    "core.policy": ["Policy"],
    "core.progress": ["Progress"],
    "core.settings": ["Settings"],
    "envs.built_in": ["make"],
    "storage.run_folder": ["Run", "load"],
    "tools.check": ["check"],
    "tools.export": ["export"],
    "tools.frontier": ["frontier"],
    "tools.report.build": ["report"],
    "tools.sweep.runner": ["sweep"],
    "tools.tensorboard": ["TensorBoard"],
    "tools.video": ["video"],
    "training.api": ["evaluate", "resume", "train"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"leeway.{home}"), name)
    raise AttributeError(f"module 'leeway' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
