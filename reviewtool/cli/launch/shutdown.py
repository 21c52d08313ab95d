"""How a server ends: by a signal, and by `stop`, which sends one or leaves a request."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from reviewtool.base.errors import ReviewError

if TYPE_CHECKING:
    from reviewtool.store.store import Store

_CLEAN_UP_SECONDS = 10.0
_LAST_SECONDS = 0.5
# A kill loses nothing, so a server that does not respond is not waited for.
_PATIENCE_SECONDS = 3.0
_CHECK_SECONDS = 0.25
_STOP_REQUEST = "stop-request"

# Unlike an Event, it is safe to use in a signal handler.
_signals: SimpleQueue[None] = SimpleQueue()


class Stopped(KeyboardInterrupt):
    """The process was asked to end."""


@contextmanager
def until_stopped() -> Iterator[None]:
    """Turns Ctrl-C, `stop` and a closed terminal into an orderly end of the block."""

    def interrupt() -> None:
        _note_signal()
        raise Stopped

    _on_signal(interrupt)
    try:
        yield
    except Stopped:
        # Python would otherwise wait for a worker thread that is stuck in git or a model call.
        _exit_after(_LAST_SECONDS, status=0)


def defer_signals() -> None:
    """From now on a signal interrupts nothing, and takes effect in `wait_until_stopped`.

    An exception from a handler can land anywhere. Python drops it in a finalizer, and just after
    a lock is taken it leaves the lock held, so that the clean-up waits for ever.
    """
    _on_signal(_note_signal)


def _note_signal() -> None:
    _on_signal(lambda: None)  # a second one must not cut the clean-up short
    _exit_after(_CLEAN_UP_SECONDS, status=1)
    _signals.put(None)


def _on_signal(act: Callable[[], None]) -> None:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda *_: act())


def _exit_after(seconds: float, *, status: int) -> None:
    timer = threading.Timer(seconds, os._exit, [status])
    timer.daemon = True
    timer.start()


def wait_until_stopped(store: "Store", *steps: Callable[[], None]) -> None:
    """Raises `Stopped` at a signal or a request to stop, or whatever one of `steps` raises."""
    while True:
        if os.path.lexists(store.folder / _STOP_REQUEST):
            _note_signal()
        # Briefly, since a signal that lands on another thread does not wake this one.
        with suppress(Empty):
            _signals.get(timeout=_CHECK_SECONDS)
            raise Stopped
        for step in steps:
            step()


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
        f"Review {store.id} is served outside this sandbox, container or account, as "
        f"process {server.pid}, which was asked to stop and has not. Stop it there."
    )
