"""How a server ends: by a signal, and by `stop`, which sends one or leaves a request."""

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

_CLEAN_UP_SECONDS = 10.0
_LAST_SECONDS = 0.5
# A kill loses nothing, so a server that does not respond is not waited for.
_PATIENCE_SECONDS = 3.0
_STOP_REQUEST = "stop-request"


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
        # The clean-up can stall, and Python drops an exception that lands in a finalizer.
        _exit_after(_CLEAN_UP_SECONDS, status=1)
        raise Stopped

    for number in numbers:
        signal.signal(number, interrupt)
    try:
        yield
    except Stopped:
        # Python would otherwise wait for a worker thread that is stuck in git or a model call.
        _exit_after(_LAST_SECONDS, status=0)


def _exit_after(seconds: float, *, status: int) -> None:
    timer = threading.Timer(seconds, os._exit, [status])
    timer.daemon = True
    timer.start()


def end_if_due(store: "Store") -> None:
    """The server calls this often."""
    if os.path.lexists(store.folder / _STOP_REQUEST):
        signal.raise_signal(signal.SIGTERM)
    # Without its folder it could save nothing, and `stop` could not find it.
    if not os.path.lexists(store.folder / "server.lock"):
        raise ReviewError(f"{store.folder} was removed. Start again with `reviewtool`.")


def forget_stop_request(store: "Store") -> None:
    (store.folder / _STOP_REQUEST).unlink(missing_ok=True)


def stop_server(store: "Store") -> bool:
    """Returns once the review's server has gone; False if it had none."""
    from reviewtool.store.durable import replace_file
    from reviewtool.store.presence import process_space, running_server

    server = running_server(store)
    if server is None:
        return False

    def has_gone() -> bool:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while running_server(store) == server and time.monotonic() < deadline:
            time.sleep(0.02)
        return running_server(store) != server

    if server.process_space == process_space():
        with suppress(PermissionError):
            for number in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError):
                    os.kill(server.pid, number)
                if has_gone():
                    return True
            raise ReviewError(
                f"Process {server.pid} does not end, even when killed. Check its disk."
            )
    # No signal leaves a sandbox or a container, but the review's folder is shared.
    replace_file(store.folder / _STOP_REQUEST, b"", durable=False)
    if has_gone():
        return True
    raise ReviewError(
        f"Review {store.folder.name} is served outside this sandbox, container or account, as "
        f"process {server.pid}, which was asked to stop and has not. Stop it there."
    )
