"""What moving code means for leads: a move alone is none, and an edit on the way is one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from reviewtool.diff.change import Change, Side
from reviewtool.diff.file_roles import is_code
from reviewtool.diff.moves import find_moves
from reviewtool.leads.facts import Fact
from reviewtool.leads.lead import Lead
from reviewtool.leads.lexer import is_comment
from reviewtool.leads.manifests import is_manifest

_DEFINED = re.compile(r"(?:\w+ ){0,3}?(?:def|fn|func|function|class|const|type|struct) (\w+)")


class _Changed(NamedTuple):
    """The removed or the added lines of a change."""

    at: dict[tuple[str, int], tuple[str, int]]  # the text, and how often it came before
    counts: Counter[str]
    counts_by_file: Counter[tuple[str, str]]
    in_blocks: set[tuple[str, int | None]]
    defining: defaultdict[str, set[str]]  # by a name, the paths


class MovedLines:
    """The lines of the blocks that moved, and lines too few for a block that changed files."""

    def __init__(self, change: Change) -> None:
        self._files, self._moves = change.files, find_moves(change)

    def only_moved(self, path: str, side: Side, fact: Fact) -> bool:
        here, there = self._changed[side], self._changed["new" if side == "old" else "old"]
        places = [(path, number) for number in fact.changed]
        lines = [here.at[place] for place in places]
        is_elsewhere = all(there.counts[x] > there.counts_by_file[path, x] for x, _ in lines)
        # Past the number that the other side has, they are copies.
        is_first = any(before < there.counts[text] for text, before in lines)
        return bool(places) and (here.in_blocks.issuperset(places) or (is_elsewhere and is_first))

    def is_defined_elsewhere(self, path: str, side: Side, name: str) -> bool:
        """Whether the other side's lines define it in another file."""
        return bool(self._changed["new" if side == "old" else "old"].defining[name] - {path})

    def edits(self, path: str) -> Iterator[Lead]:
        seen: Counter[str] = Counter()
        # The entries of a manifest are so alike that sorting them looks like edited moves.
        for move in () if is_manifest(path) else self._moves.in_file(path, "new"):
            opening = next((text for x in move.old_lines if (text := x.text.strip())), "")
            seen[subject := f"{move.source.file} {opening}"] += 1
            edited = (
                line.new if line in edit.added else min(edit.line, move.target.last)
                for edit in move.edits
                for line in (*edit.added, *edit.removed)
                if line.text.strip() and not (is_code(path) and is_comment(line.text))
            )
            if not move.in_place and (line := next(edited, None)):
                subject = f"{subject} {seen[subject]}"
                yield Lead("edited-move", path, line, "new", "Edited while it moved", subject)

    @cached_property
    def _changed(self) -> dict[Side, _Changed]:
        return {"old": self._read("old"), "new": self._read("new")}

    def _read(self, side: Side) -> _Changed:
        changed = _Changed({}, Counter(), Counter(), set(), defaultdict(set))
        for file in (x for x in self._files if x.content == "text" and not x.generated):
            for line in (line for hunk in file.hunks for line in hunk.lines):
                if line.kind != "context" and (number := line.number(side)):
                    text = line.text.strip()
                    changed.at[file.path, number] = text, changed.counts[text]
                    changed.counts[text] += 1
                    if defined := _DEFINED.match(text):
                        changed.defining[defined[1]].add(file.path)
                    changed.counts_by_file[file.path, text] += 1
            for move in self._moves.in_file(file.path, side):
                changed.in_blocks.update((file.path, x.number(side)) for x in move.unchanged(side))
        return changed
