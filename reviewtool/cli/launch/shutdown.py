"""Ends a command that runs in the foreground, and closes a review."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from reviewtool.base.errors import Confined, ReviewError
from reviewtool.server import client

if TYPE_CHECKING:
    from reviewtool.store.store import Store

_PATIENCE_SECONDS = 8.0


@contextmanager
def until_stopped() -> Iterator[None]:
    """Turns Ctrl-C, `kill` and a closed terminal into an orderly end of the block."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    # Under `nohup`, SIGHUP is ignored and must stay ignored.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in numbers:  # a second signal must not interrupt the clean-up
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)
    with suppress(KeyboardInterrupt):
        yield


def close_review(store: "Store") -> bool:
    """Stops serving the review and waits until it has stopped. False if it was not being served."""
    from reviewtool.store.data_folder import key_of
    from reviewtool.store.durable import replace_file
    from reviewtool.store.presence import STOP_REQUEST, is_served

    with suppress(Confined):
        if store.places.data and client.stop(key_of(store.places.data)):
            return True
    if not is_served(store):
        return False
    # A sandbox cannot reach the server's socket, so leave a file that the server watches for.
    replace_file(store.folder / STOP_REQUEST, b"", durable=False)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_served(store):
        if time.monotonic() > deadline:
            raise ReviewError(
                f"Review {store.id} is served outside this sandbox, container or account. "
                "It was asked to stop and has not. Stop it there."
            )
        time.sleep(0.02)
    return True
