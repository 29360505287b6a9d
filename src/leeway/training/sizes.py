"""How much memory and how many cores a run takes."""

from leeway.core.algorithms import uses_replay
from leeway.core.errors import InputError
from leeway.core.machine import usable_cores
from leeway.core.settings import Settings
from leeway.core.spaces import Spaces

MAX_REPLAY_BYTES, MAX_ROLLOUT_BYTES = 8 * 10**9, 10**9
_LEAST_COPIES_A_THREAD = 4


def physics_threads(settings: Settings, spaces: Spaces) -> int:
    """A replay learner works while the copies step, so it keeps half of the cores."""
    cores = usable_cores() // 2 if uses_replay(settings.algo, spaces) else usable_cores()
    return max(min(cores, settings.envs // _LEAST_COPIES_A_THREAD), 1)


def learner_threads(settings: Settings, spaces: Spaces) -> int:
    spared = physics_threads(settings, spaces) if uses_replay(settings.algo, spaces) else 0
    return max(usable_cores() - spared, 1)


def experience_bytes(settings: Settings, spaces: Spaces, costs: int) -> int:
    """The size of the replay or of a rollout. Refuses what the algorithm cannot keep."""
    width = spaces.transition_width(costs)
    if not uses_replay(settings.algo, spaces):
        size = 4 * width * settings.unroll * settings.envs
        if size > MAX_ROLLOUT_BYTES:
            raise InputError(
                f"A rollout would take {size / 1e9:.1f} GB, and the most is {MAX_ROLLOUT_BYTES / 1e9:g} GB. "
                "Lower --unroll or --envs."
            )
        return size
    if spaces.discrete:
        raise InputError(f"{settings.algo} needs a Box of actions, not {spaces.actions}. Use auto, ppo or their kin.")
    return 4 * width * replay_capacity(settings, width, settings.envs)


def replay_capacity(settings: Settings, transition_width: int, copies: int) -> int:
    """Rounded up to a power of two, so that runs of similar length share compiled code."""
    most = MAX_REPLAY_BYTES // (4 * transition_width)
    needed = min(settings.replay_size, settings.steps + copies)
    if needed > most:
        raise InputError(
            f"The replay would take {needed * 4 * transition_width / 1e9:.1f} GB, and the most is "
            f"{MAX_REPLAY_BYTES / 1e9:g} GB. Give --replay-size {most} or less."
        )
    return min(settings.replay_size, most, max(2**16, 1 << needed.bit_length()))
