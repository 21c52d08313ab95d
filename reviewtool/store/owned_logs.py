"""Two kinds of log: the reviewer's, in the user's data folder, and the agent's, in the worktree."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Generic

from msgspec import Struct

from reviewtool.base.fingerprint import fingerprint
from reviewtool.store.durable import read_file
from reviewtool.store.log import Log, R


class ReviewerLog(Log[R]):
    """A log of the reviewer's actions, read from their data folder, or else from the worktree."""

    def content(self) -> bytes:
        is_trusted = self._places.data or self._places.copy_has_reviewer()
        return super().content() if is_trusted else b""


class LogLine(Struct, Generic[R], frozen=True):
    data: bytes  # the line's bytes, without the newline
    record: R | None  # the parsed record; None if the line is damaged

    @property
    def identity(self) -> str:
        """A hash of the log line as first written, kept even if its sequence number is changed."""
        return (self.record and self.record.copy_of) or sha256(self.data).hexdigest()[:24]


class AgentLog(Log[R]):
    """A log that the agent writes in the worktree. Reads add any lost lines from its backup."""

    appends = True

    @property
    def path(self) -> Path:
        return self._places.shared / self.name

    def fingerprint(self) -> object:
        folders = self._places.trusted, self._places.copy
        return tuple(fingerprint(folder / self.name) for folder in folders)

    def content(self) -> bytes:
        kept, written = self.kept_and_written()
        if written.startswith(kept):
            return written
        old, _, new = self.compare(kept, written)
        return joined([*old, *new])

    def kept_and_written(self) -> tuple[bytes, bytes]:
        kept = read_file(self._places.trusted / self.name) or b""
        return kept, read_file(self.path) or b""

    def compare(
        self, kept: bytes, written: bytes
    ) -> tuple[list[LogLine[R]], list[LogLine[R]], list[LogLine[R]]]:
        """Compares the backup of a log, `kept`, with the worktree's version, `written`.

        Returns the backup's lines, the worktree's lines that the backup has, and those that it
        lacks. Lines are matched by hash, since `git stash` or the like can shift their positions.
        """
        own = list(self._lines(written))
        identities = {line.identity for line in own}
        # Keep every backed-up line, except a damaged one that was deleted from the worktree's log.
        old = [line for line in self._lines(kept) if line.record or line.identity in identities]
        unmatched = Counter(line.identity for line in old)
        known: list[LogLine[R]] = []
        new: list[LogLine[R]] = []
        for line in own:
            (known if unmatched[line.identity] > 0 else new).append(line)
            unmatched[line.identity] -= 1
        return old, known, new

    def _lines(self, data: bytes) -> Iterator[LogLine[R]]:
        for line in filter(bytes.strip, data.split(b"\n")):
            record = self.parse_line(line)
            yield LogLine(line, None if isinstance(record, str) else record)


def joined(lines: list[LogLine[R]]) -> bytes:
    return b"".join(line.data + b"\n" for line in lines)
