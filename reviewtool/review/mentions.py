"""Finds each `path:line` mentioned in a message, so that its link can follow later edits."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from reviewtool.anchors.anchor import Stamp
from reviewtool.diff.change import UNKNOWN_LINE, Change, Text
from reviewtool.records.fields import Record, digest_of

PATH_AND_LINE = (
    r"(?<![\w./@+:-])(?P<path>[\w./@+-]+):(?P<line>[1-9]\d{0,8})(?:[-–]\d+|:\d+)?(?!\w|\.\d)"
)
_PROSE_FIELDS = {"body", "summary", "note", "prompt", "hints", "why", "rubric", "feedback"}
_MAX_PER_WRITE = 200


class Mention(Struct, frozen=True):
    text_hash: str  # a hash of the message that mentions the line
    path: str  # the path as written in the message, possibly shortened ("a.py" for "src/a.py")
    line: int

    @property
    def key(self) -> str:
        return f"{self.text_hash} {self.path}:{self.line}"

    def find(self, change: Change) -> tuple[Stamp, Text] | None:
        """Returns the mentioned line's location and its file's text, if that line exists."""
        path = _full_path(change, self.path)
        text = change.contents.peek(path) if path else None
        if not text or self.line > len(text.lines) or text.lines[self.line - 1] == UNKNOWN_LINE:
            return None
        file = change.by_path.get(path or "")
        is_added = file and not file.has_side("old")
        stamp = Stamp(
            grounding="ok",
            file=path,
            base_file=None if is_added else (file and file.old_path) or path,
            from_line=self.line,
            to_line=self.line,
            snapshot=text.digest,
            peeked=True,
        )
        return stamp, text


def mentions_in(records: Iterable[Record]) -> list[Mention]:
    found = (
        Mention(digest_of(text), match["path"], int(match["line"]))
        for record in records
        for text in _prose_in(record.model_dump(exclude_unset=True))
        for match in re.finditer(PATH_AND_LINE, text)
        if any(map(str.isalpha, match["path"]))
    )
    return list(dict.fromkeys(islice(found, _MAX_PER_WRITE)))


def _prose_in(value: Any, field: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _prose_in(each, name)
    elif isinstance(value, tuple | list):
        for each in value:
            yield from _prose_in(each, field)
    elif isinstance(value, str) and field in _PROSE_FIELDS:
        yield value


def _full_path(change: Change, cited: str) -> str | None:
    """Resolves a cited path, which may be only its last segments. None if unknown or ambiguous."""
    for prefix in (*change.contents.roots, "."):
        cited = cited.removeprefix(f"{prefix}/")
    if cited in change.by_path:
        return cited
    paths = change.contents.files_called(cited)
    return cited if cited in paths else paths[0] if len(paths) == 1 else None
