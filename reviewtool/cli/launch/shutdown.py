"""How a server ends: by a signal, and by `stop`, which sends one."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import TYPE_CHECKING

from reviewtool.base.errors import ReviewError

if TYPE_CHECKING:
    from reviewtool.store.store import Store

_LAST_SECONDS = 0.5
# A kill loses nothing, so a server that does not respond is not waited for.
_ESCALATION = ((signal.SIGTERM, 3.0), (signal.SIGKILL, 3.0))


class Stopped(KeyboardInterrupt):
    """The process was asked to end."""


@contextmanager
def until_stopped() -> Iterator[None]:
    """Turns Ctrl-C, `stop` and a closed terminal into an orderly end of the block."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)

    def interrupt(number: int, frame: FrameType | None) -> None:
        for each in numbers:
            signal.signal(each, lambda *_: None)  # a second one must not cut the clean-up short
        raise Stopped

    for number in numbers:
        signal.signal(number, interrupt)
    try:
        yield
    except Stopped:
        # Python would otherwise wait for a worker thread that is stuck in git or a model call.
        timer = threading.Timer(_LAST_SECONDS, os._exit, [0])
        timer.daemon = True
        timer.start()


def stop_server(store: "Store") -> bool:
    """Returns once the review's server has gone; False if it had none."""
    from reviewtool.store.presence import process_space, running_server

    server = running_server(store)
    if server is None:
        return False
    elsewhere = ReviewError(
        f"Review {store.folder.name} is served by another user, container or machine, as process "
        f"{server.pid}. Stop it there."
    )
    if server.process_space != process_space():
        raise elsewhere
    for number, seconds in _ESCALATION:
        try:
            with suppress(ProcessLookupError):
                os.kill(server.pid, number)
        except PermissionError:
            raise elsewhere from None
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if running_server(store) != server:
                return True
            time.sleep(0.02)
    raise ReviewError(f"Process {server.pid} does not end, even when killed. Check its disk.")
