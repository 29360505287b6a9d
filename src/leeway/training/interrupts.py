"""Ctrl-C and SIGTERM, put off until training reaches a point where it can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Yield a list that a signal is added to. It acts as usual when the block ends; a second one, at once."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    usual = {number: handler for number, handler in usual.items() if handler not in (signal.SIG_IGN, None)}

    def put_back() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def defer(number: int, frame: FrameType | None) -> None:
        received.append(number)
        put_back()

    for number in usual:
        signal.signal(number, defer)
    try:
        yield received
    finally:
        put_back()
    if received:
        signal.raise_signal(received[0])
