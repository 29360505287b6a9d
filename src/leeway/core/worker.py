"""A process that runs one call at a time for its parent, and never outlives it."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
from loky.backend import get_context

from leeway.core.errors import InputError, RunError
from leeway.core.machine import SINGLE_THREAD, pin


class Worker:
    def __init__(self, core: int | None = None, environment: dict[str, str] | None = None) -> None:
        # Unlike multiprocessing's, loky's processes do not run the user's script again when they start.
        context = get_context("loky")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, core, os.getpid()), env=SINGLE_THREAD | (environment or {})
        )
        self._process.start()
        theirs.close()

    def send(self, function: Callable[..., Any], *arguments: Any) -> None:
        message = cloudpickle.dumps((function, arguments))
        with suppress(OSError):  # `receive` reports a worker that has died.
            self.connection.send_bytes(message)

    def receive(self) -> Any:
        try:
            error, value = self.connection.recv()
        except EOFError, OSError:
            self._process.join()
            status = self._process.exitcode
            cause = f"was killed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
            raise RunError(f"A worker process {cause}.") from None
        if error:
            raise error
        return value

    def stop(self) -> None:
        """SIGTERM, which a training run answers by saving its checkpoint."""
        self._process.terminate()
        self._process.join(timeout=30)
        if self._process.is_alive():
            os.kill(self._process.pid, signal.SIGKILL)
            self._process.join()
        self.connection.close()


def _serve(connection: Connection, core: int | None, parent: int) -> None:
    if core is not None:
        pin(core)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent decides.
    os.dup2(2, 1)  # Standard output is the parent's, for results.
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            connection.send(_answer(connection.recv_bytes()))


def _answer(message: bytes) -> tuple[Exception | None, Any]:
    try:
        function, arguments = cloudpickle.loads(message)
        return None, function(*arguments)
    except (InputError, RunError) as error:
        return error, None
    except Exception:
        return RunError(f"A worker process raised:\n{traceback.format_exc().rstrip()}"), None


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
