"""Reads git objects through one long-lived `git cat-file --batch` process."""

import subprocess
import threading
import weakref
from collections.abc import Callable, Collection
from contextlib import suppress

from reviewtool.sources.git import Git


class Blobs:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._end: Callable[[], object] = lambda: None

    def sizes(self, ids: Collection[str]) -> dict[str, int]:
        """Returns each git object's size in bytes, by id. Missing objects are left out."""
        if not ids:
            return {}
        output = self._git.run("cat-file", "--batch-check", stdin="\n".join([*ids, ""]).encode())
        rows = (row.split() for row in output.decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if len(row) == 3}

    def read(self, id: str, limit: int) -> bytes | None:
        with self._lock:
            for _ in range(2):  # retry once, since `git cat-file` may have died since the last read
                try:
                    return self._read(id, limit)
                except (OSError, EOFError):
                    self._stop()
            return None

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _read(self, id: str, limit: int) -> bytes | None:
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch", stderr=subprocess.DEVNULL)
            self._end = weakref.finalize(self, _end_process, self._process)
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(f"{id}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if not header:
            raise EOFError
        if len(header) != 3:
            return None
        if (size := int(header[2])) > limit:
            self._stop()  # restarting git is cheaper than reading a huge blob
            return None
        data = replies.read(size)
        if replies.read(1) != b"\n":
            raise EOFError
        return data

    def _stop(self) -> None:
        self._end()
        self._process = None


def _end_process(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
