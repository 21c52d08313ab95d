"""A pool of lexer processes. One is kept idle, and more start only while the others are busy."""

import marshal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from pathlib import Path
from threading import Condition, Timer
from typing import Any

from reviewtool.web.highlight import worker

_MOST_WORKERS = 4
_PATIENCE_SECONDS = 0.25
_REQUEST_SECONDS = 15


class LexerProcess:
    def __init__(self, batch_seconds: float) -> None:
        # Run isolated, so that Python imports nothing from the unreviewed repository.
        flags = ["-I", "-P", "-S"]
        self._process = subprocess.Popen(
            [sys.executable, *flags, worker.__file__, _pygments_folder(), str(batch_seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=Path(sys.executable).anchor,
            start_new_session=True,  # so that Ctrl-C reaches only the server
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: tuple[Any, ...]) -> Iterator[list[str]]:
        """Sends a lexing request and yields batches of line colours. A timeout kills the lexer."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        deadline = Timer(_REQUEST_SECONDS, self.kill)
        deadline.daemon = True
        deadline.start()
        try:
            requests.write(marshal.dumps(request))
            requests.flush()
            while (batch := marshal.load(replies)) is not None:
                yield batch
        except (OSError, EOFError, ValueError):
            self.kill()
        finally:
            deadline.cancel()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


class Pool:
    def __init__(self, batch_seconds: float) -> None:
        self._batch_seconds = batch_seconds
        self._idle: LexerProcess | None = None
        self._busy: set[LexerProcess] = set()
        self._is_closed = False
        self._changed = Condition()

    def warm(self) -> None:
        with self._changed:
            if not (self._idle or self._busy):
                self._idle = self._spawn()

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
                busy.kill()
            if self._idle:
                self._idle.close()
            self._idle = None

    def _take(self) -> LexerProcess | None:
        with self._changed:
            self._changed.wait_for(lambda: self._idle or not self._busy, _PATIENCE_SECONDS)
            self._changed.wait_for(lambda: self._idle or len(self._busy) < _MOST_WORKERS)
            taken, self._idle = self._idle, None
            if taken and not taken.is_alive:
                taken.close()
                taken = None
            if taken := taken or self._spawn():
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
