"""How much replay a run gets."""

from leeway.core.errors import InputError
from leeway.core.settings import Settings

MAX_REPLAY_BYTES = 8 * 10**9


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
