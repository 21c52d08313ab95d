"""Each log has one owner, whose folder it is written in, and a copy in the other folder."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Generic

from msgspec import Struct

from reviewtool.store.durable import fingerprint, read_file
from reviewtool.store.log import Log, R
from reviewtool.store.places import Places


class _OwnedLog(Log[R]):
    def __init__(self, places: Places, name: str, model: type[R]) -> None:
        super().__init__(Path(name), model)
        self._places = places


class ReviewerLog(_OwnedLog[R]):
    """The worktree's copy is read only by an agent that cannot see the data folder."""

    @property
    def path(self) -> Path:
        return self._places.trusted / self.name

    def content(self) -> bytes:
        is_trusted = self._places.data or self._places.copy_has_reviewer()
        return super().content() if is_trusted else b""


class Line(Struct, Generic[R], frozen=True):
    data: bytes  # without its line end
    record: R | None  # None if the line is bad

    @property
    def identity(self) -> str:
        """The same for a line and its renumbered copy."""
        return (self.record and self.record.copy_of) or sha256(self.data).hexdigest()[:24]


class AgentLog(_OwnedLog[R]):
    """Written in the worktree. What the data folder has kept counts even once it is lost there."""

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
    ) -> tuple[list[Line[R]], list[Line[R]], list[Line[R]]]:
        """The kept lines; the written ones that are among those; and the new ones.

        Lines are matched by identity, since their positions differ once a log has gone back.
        """
        own = list(self._lines(written))
        identities = {line.identity for line in own}
        # Only a bad line can be taken out by hand.
        old = [line for line in self._lines(kept) if line.record or line.identity in identities]
        unmatched = Counter(line.identity for line in old)
        known: list[Line[R]] = []
        new: list[Line[R]] = []
        for line in own:
            (known if unmatched[line.identity] > 0 else new).append(line)
            unmatched[line.identity] -= 1
        return old, known, new

    def _lines(self, data: bytes) -> Iterator[Line[R]]:
        for line in filter(bytes.strip, data.split(b"\n")):
            record = self.parse_line(line)
            yield Line(line, None if isinstance(record, str) else record)


def joined(lines: list[Line[R]]) -> bytes:
    return b"".join(line.data + b"\n" for line in lines)
