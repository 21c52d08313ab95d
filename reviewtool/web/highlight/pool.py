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
from typing import Any

from reviewtool.web.highlight import worker

_MOST_WORKERS = 4
_PATIENCE_SECONDS = 0.25
_REPLY_SECONDS = 15


@cache
def lexer_parent() -> tuple[socket.socket, "subprocess.Popen[bytes]"]:
    """Starts the process that lexers are forked from, and returns a socket to it.

    Forks of the caller share it, and it exits when the last of them does.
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
    def __init__(self, batch_seconds: float) -> None:
        self.is_alive = True
        self._connection, theirs = socket.socketpair()
        self._connection.settimeout(_REPLY_SECONDS)
        self._replies = self._connection.makefile("rb")
        with theirs:
            try:
                socket.send_fds(lexer_parent()[0], [b"."], [theirs.fileno()])
            except OSError:  # the parent has died
                lexer_parent.cache_clear()
                socket.send_fds(lexer_parent()[0], [b"."], [theirs.fileno()])
        self._connection.sendall(marshal.dumps(batch_seconds))

    def ask(self, request: tuple[Any, ...]) -> Iterator[list[str]]:
        """Sends a lexing request and yields batches of line colours, until the lexer gives up."""
        try:
            self._connection.sendall(marshal.dumps(request))
            while (batch := marshal.load(self._replies)) is not None:
                yield batch
        except (OSError, EOFError, ValueError):
            self.hang_up()

    def hang_up(self) -> None:
        """Ends an `ask` in any thread. The process exits when it next reads or writes."""
        self.is_alive = False
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self._replies.close()
        self._connection.close()


class Pool:
    def __init__(self, batch_seconds: float) -> None:
        self._batch_seconds = batch_seconds
        self._idle: LexerProcess | None = None
        self._busy: set[LexerProcess] = set()
        self._is_closed = False
        self._changed = Condition()

    @contextmanager
    def worker(self) -> Iterator[LexerProcess | None]:
        """Lends out a lexer process, or None if the pool is closed or none could be started."""
        taken = self._take()
        try:
            yield taken
        finally:
            if taken:
                self._give_back(taken)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            for busy in self._busy:
                busy.hang_up()
            if self._idle:
                self._idle.close()
            self._idle = None

    def _take(self) -> LexerProcess | None:
        with self._changed:
            self._changed.wait_for(lambda: self._idle or not self._busy, _PATIENCE_SECONDS)
            self._changed.wait_for(lambda: self._idle or len(self._busy) < _MOST_WORKERS)
            taken, self._idle = self._idle or self._spawn(), None
            if taken:
                self._busy.add(taken)
            return taken

    def _give_back(self, taken: LexerProcess) -> None:
        with self._changed:
            self._busy.remove(taken)
            if taken.is_alive and not self._idle:
                self._idle = taken
            else:
                taken.close()
            self._changed.notify_all()

    def _spawn(self) -> LexerProcess | None:
        try:
            return None if self._is_closed else LexerProcess(self._batch_seconds)
        except OSError:
            return None


def _pygments_folder() -> str:
    folders = [entry for entry in sys.path if Path(entry).is_absolute()]
    with suppress(OSError):  # the current folder may have been deleted
        folders = [entry for entry in folders if Path(entry) != Path.cwd()]
    spec = PathFinder.find_spec("pygments", folders)
    if spec is None or spec.origin is None:
        raise FileNotFoundError("pygments")
    return str(Path(spec.origin).parent.parent)
