"""Tells whether what one file gained or lost only came from another place, or went to one."""

import re
from collections import Counter
from functools import cached_property

from reviewtool.diff.change import Change, Side
from reviewtool.diff.file_roles import role_of
from reviewtool.diff.moves import find_moves
from reviewtool.leads.excerpts import LINE_CHARS, code_of
from reviewtool.leads.facts import Fact
from reviewtool.leads.lexer import STRING, squeezed

_PIECE = re.compile(rf"{STRING}|[\w@/.-]*\w")


class Elsewhere:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._moved: dict[tuple[str, Side], set[int | None]] = {}

    def holds(self, path: str, side: Side, fact: Fact) -> bool:
        if (path, side) not in self._moved:
            moves = find_moves(self._change).in_file(path, side)
            lines = (line for move in moves if not move.in_place for line in move.unchanged(side))
            self._moved[path, side] = {line.number(side) for line in lines}
        # A test may have been renamed or touched up on its way.
        if len(self._moved[path, side].intersection(fact.changed)) > 0.7 * len(fact.changed):
            return True
        if not (trace := squeezed(fact.trace)):
            return False
        removed, added = self._traces["old"][trace], self._traces["new"][trace]
        # Several that were lost may have become one. Of those gained, any more are copies.
        return added > 0 if side == "old" else removed >= max(added, 1)

    @cached_property
    def _traces(self) -> dict[Side, Counter[str]]:
        """The changed lines of each side, and the words and strings in them."""
        found: dict[Side, Counter[str]] = {"old": Counter(), "new": Counter()}
        files = (x for x in self._change.files if x.content == "text" and not x.generated)
        hunks = (
            hunk
            for file in files
            if role_of(file.path) != "docs" or file.path.endswith(".txt")
            for hunk in file.hunks
        )
        for line in (line for hunk in hunks for line in hunk.lines if line.kind != "context"):
            code = code_of([line.text[:LINE_CHARS]])
            pieces = map(
                squeezed,
                (line.text[:LINE_CHARS], code, *_PIECE.findall(code), *re.findall(r"\w+", code)),
            )
            found["new" if line.new else "old"].update(set(pieces))
        return found
