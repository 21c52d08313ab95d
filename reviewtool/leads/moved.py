"""Picks the edits to moved code that a reviewer could miss, since the rest of it is folded."""

import re
from collections.abc import Iterator
from functools import cached_property

from reviewtool.diff.change import Change, LineKind
from reviewtool.diff.file_roles import is_code, is_source
from reviewtool.diff.moves import find_moves
from reviewtool.leads.excerpts import LINE_CHARS, code_of
from reviewtool.leads.lead import Lead
from reviewtool.leads.manifests import formats_of
from reviewtool.leads.moved_edits import MovedEdits

_DECLARED = re.compile(
    r"\b(?:def|class|fn|func|function|let|const|var|for|as|type|struct|enum|void) (\w+)"
    r"|\b(\w++)(?: :?= |: )"
)
_LOGIC = re.compile(r"[^\w\s.:]|(?<!:):(?!:)|\b(?:\d+|and|or|not|await|[Tt]rue|[Ff]alse)\b")
# In its new home, a name may need another module or visibility before it.
_QUALIFIER = re.compile(r"\b(?!self|this)\w+(?:\.|::)(?=[A-Z]|\w+[.(\[:\"])|\b(?:pub|export) ")
_LONG_BLOCK = 15
_FEW_EDITS = 3


class MovedLines:
    def __init__(self, change: Change) -> None:
        self._change = change

    def edits(self, path: str) -> Iterator[Lead]:
        # The entries of a manifest are so alike that sorting them looks like edited moves.
        moves = find_moves(self._change)
        if not moves.in_file(path, "new") or formats_of(path):
            return
        is_refactor = moves.total.moved_in >= 0.8 * self._change.added
        for lead in self._edits.leads(path):
            if is_refactor or self._is_easy_to_miss(path, lead.line or 0):
                yield lead

    def _is_easy_to_miss(self, path: str, line: int) -> bool:
        """Among other work, code that moved is often reworked too, and is read as new."""
        move = find_moves(self._change).at(path, "new", line)
        if not (move and is_code(path) and 0 < move.edit_count <= _FEW_EDITS):
            return False
        if move.source.file == path and move.shift.words:
            return False  # it was only wrapped or unwrapped
        edit = min(move.edits, key=lambda each: abs(each.line - line))
        before, after = (code_of(x.text for x in lines) for lines in edit[:2])
        was, now = _QUALIFIER.sub("", before), _QUALIFIER.sub("", after)
        if self._is_mostly_moved and move.source.file != path:
            return was != now or before == after  # equal code differs in its indentation
        return move.target.size >= _LONG_BLOCK and _LOGIC.findall(was) != _LOGIC.findall(now)

    @cached_property
    def _is_mostly_moved(self) -> bool:
        sizes = (move.target.size for move in find_moves(self._change) if not move.in_place)
        return sum(sizes) >= 0.6 * self._change.added

    @cached_property
    def _edits(self) -> MovedEdits:
        before, after = self._declared("removed"), self._declared("added")
        return MovedEdits(self._change, before - after, after - before)

    def _declared(self, kind: LineKind) -> set[str]:
        files = (x for x in self._change.files if x.content == "text" and not x.generated)
        hunks = (hunk for file in files if is_source(file.path) for hunk in file.hunks)
        code = code_of(x.text[:LINE_CHARS] for hunk in hunks for x in hunk.lines if x.kind == kind)
        return set(map("".join, _DECLARED.findall(code)))
