"""Indexes which changed files add which lines. Lines are hashed, so callers must verify a hit."""

from array import array
from collections.abc import Iterable, Sequence

from reviewtool.anchors.passages import has_words
from reviewtool.base.cache import Cache
from reviewtool.diff.change import Change, FileDiff

_added: Cache[tuple[str, str], Sequence[int]] = Cache(1_000_000, lambda found: 30 + len(found))
_adders: Cache[tuple[tuple[str, str], ...], dict[int, str | None]] = Cache(1)


def line_hashes(lines: Iterable[str]) -> frozenset[int]:
    return frozenset(hash(line) for line in lines if has_words(line))


def added_hashes(file: FileDiff) -> Sequence[int]:
    def read() -> Sequence[int]:
        lines = (line for hunk in file.hunks for line in hunk.lines)
        return array("q", line_hashes(line.text for line in lines if line.kind == "added"))

    return _added.get_or_make((file.path, file.version), read)


def sole_adders(change: Change) -> dict[int, str | None]:
    """Map the hash of each added line to the file that adds it, or to None if several do."""
    files = [file for file in change.files if file.added]

    def index() -> dict[int, str | None]:
        adders: dict[int, str | None] = {}
        for file in files:
            for line in added_hashes(file):
                adders[line] = None if line in adders else file.path
        return adders

    return _adders.get_or_make(tuple((file.path, file.version) for file in files), index)
