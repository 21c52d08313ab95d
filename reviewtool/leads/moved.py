"""What moving code means for leads: a move alone is none, and an edit on the way is one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from reviewtool.diff.change import Change, FileDiff, Line, Side
from reviewtool.diff.file_roles import is_code, is_source
from reviewtool.diff.moves import find_moves
from reviewtool.diff.moves.move import Move, other_side
from reviewtool.leads.excerpts import LINE_CHARS
from reviewtool.leads.lead import Lead
from reviewtool.leads.lexer import is_comment, words_of
from reviewtool.leads.manifests import formats_of
from reviewtool.leads.moved_edits import MovedEdits
from reviewtool.leads.summaries import Finding

_JOINING = {"&&", "||", "and", "or"}
_DEFINED = re.compile(r"(?m)^(?:\w+ ){0,3}?(?:def|fn|func|function|class|const|type|struct) (\w+)")
_DECLARED = re.compile(
    r"\b(?:def|class|fn|func|function|let|const|var|for|as|type|struct|enum|void) (\w+)"
    r"|\b(\w++)(?: :?= |: )"
)
# What is left is the same for `a.py` and `a/__init__.py`, or for `a.js` and `a.ts`.
_INDEX = re.compile(r"(?:/(?:__init__|index|mod))?\.\w+$")


class _Changed(NamedTuple):
    """The removed or the added lines of a change."""

    texts: dict[str, dict[int, str]]  # by path and line
    places: defaultdict[str, list[tuple[str, int]]]  # of each text, in page order
    defining: defaultdict[str, set[str]]  # by a name, the paths
    declared: set[str]  # variables too


class _InFile(NamedTuple):
    counts: Counter[str]  # of its changed lines
    words: Counter[str]
    in_blocks: set[int | None]


class MovedLines:
    """The lines of the blocks that moved, and lines too few for a block that changed files."""

    def __init__(self, change: Change) -> None:
        self._change, self._files, self._moves = change, change.files, find_moves(change)
        self._read_files: dict[tuple[str, Side], _InFile] = {}

    def accounts_for(self, rule: str, path: str, found: Finding) -> bool:
        """Whether it is there only because code moved, or a name changed with its declaration."""
        fact, side, other = found.fact, found.side, other_side(found.side)
        here, there = self._changed[side], self._changed[other]
        defined = [fact.name] if rule == "export" else _DEFINED.findall(fact.code)
        if any(there.defining[name] - {path} for name in defined):
            return True
        if fact.changed and self._in_file(path, side).in_blocks.issuperset(fact.changed):
            return True
        lines = [(number, here.texts[path][number]) for number in fact.changed]
        stayed = self._in_file(path, other).counts
        is_elsewhere = all(len(there.places[text]) > stayed[text] for _, text in lines)
        # Past the number that the other side has, they are copies.
        is_first = ((path, n) in here.places[x][: len(there.places[x])] for n, x in lines)
        if is_elsewhere and any(is_first):
            return True
        return bool(fact.code) and self._is_reshuffled(path, found)

    def _is_reshuffled(self, path: str, found: Finding) -> bool:
        """Whether each word that it gains or loses is elsewhere on its file's other side."""
        was, now = (Counter(words_of(x.code if x else "")) for x in (found.before, found.after))
        if was == now:
            return found.event != "changed"
        if found.event == "gained" and "fails" in found.fact.traits:
            now.update(words_of(found.fact.detail))  # an old condition may have a new outcome
        # A name that came or went with its declaration is a rename or a new helper.
        lost, gained = set(was - now) - self._undeclared, set(now - was) - self._newly_declared
        # Nested branches that were joined gain only the word that joins them.
        if (lost | gained) - _JOINING:
            lost, gained = lost - _JOINING, gained - _JOINING
        before, after = self._in_file(path, "old").words, self._in_file(path, "new").words
        return all(before[x] <= after[x] for x in lost) and all(
            after[x] <= before[x] for x in gained
        )

    def lives_on(self, deleted: FileDiff) -> bool:
        """Whether most of it was added elsewhere, or another file is imported by its name."""
        lines = [x.text.strip() for hunk in deleted.hunks for x in hunk.lines if len(x.text) > 4]
        moved = sum(bool(self._changed["new"].places.get(line)) for line in lines)
        return 2 * moved > len(lines) or _INDEX.sub("", deleted.path) in self._modules

    @cached_property
    def _modules(self) -> set[str]:
        return {
            _INDEX.sub("", x.path) for x in self._files if is_code(x.path) and x.has_side("new")
        }

    def edits(self, path: str) -> Iterator[Lead]:
        # The entries of a manifest are so alike that sorting them looks like edited moves.
        if self._moves.in_file(path, "new") and not formats_of(path):
            yield from self._edits.leads(path)

    @cached_property
    def _edits(self) -> MovedEdits:
        return MovedEdits(self._change, self._undeclared, self._newly_declared)

    def _same(self, move: Move, side: Side) -> Iterator[Line]:
        """Its lines that do what they did."""
        yield from move.unchanged(side)
        renames: dict[str, str] = {}
        for edit in move.edits:
            if self._edits.is_same_code(move.target.file, edit, renames):
                yield from edit.added if side == "new" else edit.removed

    @cached_property
    def _undeclared(self) -> set[str]:
        return self._changed["old"].declared - self._changed["new"].declared

    @cached_property
    def _newly_declared(self) -> set[str]:
        return self._changed["new"].declared - self._changed["old"].declared

    @cached_property
    def _changed(self) -> dict[Side, _Changed]:
        return {"old": self._read("old"), "new": self._read("new")}

    def _read(self, side: Side) -> _Changed:
        changed = _Changed({}, defaultdict(list), defaultdict(set), set())
        for file in (x for x in self._files if x.content == "text" and not x.generated):
            lines = (x for hunk in file.hunks for x in hunk.lines if x.kind != "context")
            texts = {number: x.text.strip() for x in lines if (number := x.number(side))}
            changed.texts[file.path] = texts
            for number, text in texts.items():
                changed.places[text].append((file.path, number))
            code = "\n".join(text[:LINE_CHARS] for text in texts.values() if not is_comment(text))
            for name in _DEFINED.findall(code):
                changed.defining[name].add(file.path)
            if is_source(file.path):
                changed.declared.update(map("".join, _DECLARED.findall(code)))
        return changed

    def _in_file(self, path: str, side: Side) -> _InFile:
        if (path, side) not in self._read_files:
            texts = self._changed[side].texts[path].values()
            words = (w for x in texts if not is_comment(x) for w in words_of(x[:LINE_CHARS]))
            moved = (x for move in self._moves.in_file(path, side) for x in self._same(move, side))
            in_blocks = {line.number(side) for line in moved}
            self._read_files[path, side] = _InFile(Counter(texts), Counter(words), in_blocks)
        return self._read_files[path, side]
