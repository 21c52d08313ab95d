"""The words on a change's lines, which tell new behaviour from a rewrite."""

import re
from collections.abc import Iterable
from functools import cached_property

from reviewtool.diff.change import Change, Side
from reviewtool.diff.file_roles import is_source
from reviewtool.leads.excerpts import LINE_CHARS

_WORD = re.compile(r"\w+")
_DISTINCTIVE = 5  # characters


class Vocabulary:
    def __init__(self, change: Change) -> None:
        self._files = [x for x in change.files if x.content == "text" and not x.generated]

    def only_on(self, side: Side, words: Iterable[str]) -> list[str]:
        """Those that the source's changed lines on the other side do not hold."""
        other = self._removed if side == "new" else self._added
        return [word for word in words if not other.issuperset(_WORD.findall(word))]

    def is_echoed(self, word: str) -> bool:
        """Whether the change's tests, docs or settings speak of it too."""
        parts = _WORD.findall(word)
        return len(word) >= _DISTINCTIVE and self._around.issuperset(parts)

    @cached_property
    def _added(self) -> set[str]:
        return set(_WORD.findall(self._text("added", in_source=True)))

    @cached_property
    def _removed(self) -> set[str]:
        return set(_WORD.findall(self._text("removed", in_source=True)))

    @cached_property
    def _around(self) -> set[str]:
        return set(_WORD.findall(self._text("added", in_source=False)))

    def _text(self, kind: str, *, in_source: bool) -> str:
        files = (file for file in self._files if is_source(file.path) == in_source)
        lines = (line for file in files for hunk in file.hunks for line in hunk.lines)
        return "\n".join(line.text[:LINE_CHARS] for line in lines if line.kind == kind)
