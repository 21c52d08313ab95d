"""Tells whether what one file gained or lost only came from another place, or went to one.

A test may also have gone with the code that it tested.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from reviewtool.diff.change import Change, Line, LineKind, Side
from reviewtool.diff.file_roles import is_code, is_source, role_of
from reviewtool.diff.moves import find_moves
from reviewtool.leads.excerpts import LINE_CHARS, code_of
from reviewtool.leads.facts import Fact
from reviewtool.leads.lexer import STRING, squeezed, words_in

_DECLARED = re.compile(
    r"\b(?:def|class|fn|func(?: \(.*?\))?|function|struct|public [\w<> ]+) (\w{6,})"
)
_PIECE = re.compile(rf"{STRING}|[\w@/.-]*\w")


def _lines(change: Change, applies: Callable[[str], bool]) -> Iterator[Line]:
    files = (x for x in change.files if x.content == "text" and not x.generated and applies(x.path))
    return (line for file in files for hunk in file.hunks for line in hunk.lines)


def shown_code(change: Change, kind: LineKind, applies: Callable[[str], bool]) -> str:
    return code_of(x.text[:LINE_CHARS] for x in _lines(change, applies) if x.kind == kind)


class Elsewhere:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._moved: dict[tuple[str, Side], set[int | None]] = {}

    def holds(self, path: str, side: Side, fact: Fact) -> bool:
        if side == "old" and fact.uses and fact.uses & self._retired:
            return True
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
    def _retired(self) -> set[str]:
        """The functions and types that the change removes, and that no other line of it names."""
        names = set(_DECLARED.findall(shown_code(self._change, "removed", is_source)))
        kept = (shown_code(self._change, kind, is_code) for kind in ("added", "context"))
        return names - words_in("\n".join(kept))

    @cached_property
    def _traces(self) -> dict[Side, Counter[str]]:
        """The changed lines of each side, and the words and strings in them."""
        found: dict[Side, Counter[str]] = {"old": Counter(), "new": Counter()}
        for line in _lines(self._change, lambda x: role_of(x) != "docs" or x.endswith(".txt")):
            if line.kind != "context":
                code = code_of([text := line.text[:LINE_CHARS]])
                words = words_in(code)
                pieces = {text, code, *_PIECE.findall(code)} - words
                found["new" if line.new else "old"].update({*map(squeezed, pieces), *words})
        return found
