"""Finds text in the paths and hunks of a change."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from reviewtool.diff.change import FileDiff, Line


class Match(Struct, frozen=True):
    file: FileDiff
    line: Line | None  # the matching line, or None if the match is in the file's path
    start: int
    end: int


def search(files: Sequence[FileDiff], query: str) -> Iterator[Match]:
    """Yield each path and diff line that contains `query`, ignoring case if it is lower case."""
    pattern = re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)
    for file in files:
        if found := pattern.search(file.path):
            yield Match(file, None, *found.span())
        for hunk in file.hunks:
            for line in hunk.lines:
                if found := pattern.search(line.text):
                    yield Match(file, line, *found.span())
