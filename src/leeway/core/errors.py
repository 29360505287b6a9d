"""The two ways a job fails, each with a message written for the user."""

import difflib
import importlib.util
from collections.abc import Iterable


class InputError(ValueError):
    """The request cannot be carried out as given. The message names the cause and the remedy."""


class RunError(RuntimeError):
    """A sound request broke down while it ran."""


def unknown(kind: str, given: object, known: Iterable[str], remedy: str | None = None) -> InputError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    names = list(known)
    nearest = difflib.get_close_matches(str(given), names, n=1)
    suggestion = f" Did you mean {nearest[0]!r}?" if nearest else ""
    remedy = remedy or f"Choose from: {', '.join(names)}."
    return InputError(f"Unknown {kind} {given!r}.{suggestion} {remedy}")


def require_extra(extra: str, module: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"This needs Leeway's {extra!r} extra. In Leeway's source folder, run: pip install \".[{extra}]\" "
            f"(the extra is leeway-rl[{extra}])."
        )
