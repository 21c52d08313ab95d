"""A pool of lexer processes. One is kept idle, and more start only while the others are busy."""

import marshal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from threading import Condition
from time import monotonic
from typing import Any

from reviewtool.web.highlight import worker

_MOST_WORKERS = 4
_PATIENCE_SECONDS = 0.25
_REPLY_SECONDS = 15


@cache
def lexer_parent() -> tuple[socket.socket, "subprocess.Popen[bytes]"]:
    """Starts the process that lexers are forked from, and returns a socket to it.

    The process exits once the caller and all the caller's forks have closed the socket.
    """
    ours, theirs = socket.socketpair()
    # Run isolated, so that Python imports nothing from the unreviewed repository.
    command = [sys.executable, "-I", "-S", worker.__file__, _pygments_folder()]
    nowhere = subprocess.DEVNULL
    with theirs:
        return ours, subprocess.Popen(
            command, stdin=theirs.fileno(), stdout=nowhere, stderr=nowhere, cwd="/"
        )


class LexerProcess:
    """A connection to one lexer, which exits when the connection closes."""

    def __init__(self) -> None:
        self._connection, theirs = socket.socketpair()
        self._connection.settimeout(_REPLY_SECONDS)
        with theirs:
            try:
                socket.send_fds(lexer_parent()[0], [b"."], [theirs.fileno()])
            except OSError:  # the process that forks lexers has died, so restart it
                lexer_parent.cache_clear()
                socket.send_fds(lexer_parent()[0], [b"."], [theirs.fileno()])

    def is_alive(self) -> bool:
        with suppress(OSError):
            self._connection.send(b"")  # fails if either end has closed
            return True
        return False

    def ask(self, request: tuple[Any, ...]) -> Iterator[list[str]]:
        """Sends a lexing request and yields batches of line colours. Stops early on a timeout."""
        deadline = monotonic() + _REPLY_SECONDS
        try:
            self._connection.sendall(marshal.dumps(request))
            with self._connection.makefile("rb") as replies:
                while (batch := marshal.load(replies)) is not None:
                    yield batch
                    if monotonic() > deadline:
                        raise TimeoutError
        except (OSError, EOFError, ValueError):
            self.close()

    def close(self) -> None:
        self._connection.close()


class Pool:
    def __init__(self) -> None:
        self._idle: LexerProcess | None = None
        self._busy = 0
        self._changed = Condition()

    @contextmanager
    def worker(self) -> Iterator[LexerProcess]:
        """Lends out a lexer process. Raises OSError if none can be started."""
        with self._changed:
            self._changed.wait_for(lambda: self._idle or not self._busy, _PATIENCE_SECONDS)
            self._changed.wait_for(lambda: self._idle or self._busy < _MOST_WORKERS)
            if self._idle and not self._idle.is_alive():
                self.close_idle()
            taken, self._idle = self._idle or LexerProcess(), None
            self._busy += 1
        try:
            yield taken
        finally:
            with self._changed:
                self.close_idle()
                self._idle = taken
                self._busy -= 1
                self._changed.notify_all()

    def close_idle(self) -> None:
        with self._changed:
            if self._idle:
                self._idle.close()
            self._idle = None


def _pygments_folder() -> str:
    folders = [entry for entry in sys.path if Path(entry).is_absolute()]
    with suppress(OSError):  # the current folder may have been deleted
        folders = [entry for entry in folders if Path(entry) != Path.cwd()]
    spec = PathFinder.find_spec("pygments", folders)
    if spec is None or spec.origin is None:
        raise FileNotFoundError("pygments")
    return str(Path(spec.origin).parent.parent)
