"""What moving code means for leads: a move alone is none, and an edit on the way is one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from reviewtool.diff.change import Change, FileDiff, Line, Side
from reviewtool.diff.file_roles import is_code, is_source, is_test
from reviewtool.diff.moves import find_moves
from reviewtool.diff.moves.move import other_side
from reviewtool.leads.excerpts import LINE_CHARS
from reviewtool.leads.lead import Lead, shortened
from reviewtool.leads.lexer import is_comment, squeezed, without_comments, words_of
from reviewtool.leads.manifests import formats_of
from reviewtool.leads.summaries import Finding

_JOINING = {"&&", "||", "and", "or"}
_ASSERTS = re.compile(r"(?i)assert|expect|want|require|should|must|verify|\bt\.|[=!]=")
_DEFINED = re.compile(r"(?:\w+ ){0,3}?(?:def|fn|func|function|class|const|type|struct) (\w+)")
_DECLARED = re.compile(
    r"\b(?:def|class|fn|func|function|let|const|var|for|as|type|struct|enum|void) (\w+)"
    r"|\b(\w+)(?: :?= |: )"
)
# What is left is the same for `a.py` and `a/__init__.py`, or for `a.js` and `a.ts`.
_INDEX = re.compile(r"(?:/(?:__init__|index|mod))?\.\w+$")


class _Changed(NamedTuple):
    """The removed or the added lines of a change."""

    at: dict[tuple[str, int], tuple[str, int]]  # the text, and how often it came before
    counts: Counter[str]
    counts_by_file: Counter[tuple[str, str]]
    in_blocks: set[tuple[str, int | None]]
    defining: defaultdict[str, set[str]]  # by a name, the paths
    declared: set[str]  # variables too
    words: Counter[str]  # of the source


class MovedLines:
    """The lines of the blocks that moved, and lines too few for a block that changed files."""

    def __init__(self, change: Change) -> None:
        self._files, self._moves = change.files, find_moves(change)

    def accounts_for(self, rule: str, path: str, found: Finding) -> bool:
        """Whether it is there only because code moved, or a name changed with its declaration."""
        fact, here = found.fact, self._changed[found.side]
        there = self._changed[other_side(found.side)]
        if rule == "export" and there.defining[fact.name] - {path}:
            return True
        if fact.code and self._is_reshuffled(found):
            return True
        places = [(path, number) for number in fact.changed]
        lines = [here.at[place] for place in places]
        is_elsewhere = all(there.counts[x] > there.counts_by_file[path, x] for x, _ in lines)
        # Past the number that the other side has, they are copies.
        is_first = any(before < there.counts[text] for text, before in lines)
        return bool(places) and (here.in_blocks.issuperset(places) or (is_elsewhere and is_first))

    def _is_reshuffled(self, found: Finding) -> bool:
        """Whether each word that it gains or loses is elsewhere on the other side, or is new."""
        old, new = self._changed["old"], self._changed["new"]
        was = Counter(words_of(found.before.code if found.before else ""))
        now = Counter(words_of(found.after.code if found.after else ""))
        if found.event == "gained" and "fails" in found.fact.traits:
            now.update(words_of(found.fact.detail))  # an old condition may have a new outcome
        if found.before and found.after and was == now:
            return False
        # A name that came or went with its declaration is a rename or a new helper.
        was, now = (
            Counter(x for x in a - b if x not in own.declared or x in other.declared)
            for a, b, own, other in ((was, now, old, new), (now, was, new, old))
        )
        # Nested branches that were joined gain only the word that joins them.
        if (was + now).keys() - _JOINING:
            was, now = (Counter(each.keys() - _JOINING) for each in (was, now))
        is_lost = any(old.words[word] > new.words[word] for word in was)
        return not (is_lost or any(new.words[word] > old.words[word] for word in now))

    def lives_on(self, deleted: FileDiff) -> bool:
        """Whether most of it was added elsewhere, or another file is imported by its name."""
        lines = [x.text.strip() for hunk in deleted.hunks for x in hunk.lines if len(x.text) > 4]
        moved = sum(line in self._changed["new"].counts for line in lines)
        return 2 * moved > len(lines) or _INDEX.sub("", deleted.path) in self._modules

    @cached_property
    def _modules(self) -> set[str]:
        return {
            _INDEX.sub("", x.path) for x in self._files if is_code(x.path) and x.has_side("new")
        }

    def edits(self, path: str) -> Iterator[Lead]:
        seen: Counter[str] = Counter()
        # The entries of a manifest are so alike that sorting them looks like edited moves.
        for move in () if formats_of(path) else self._moves.in_file(path, "new"):
            opening = next((text for x in move.old_lines if (text := x.text.strip())), "")
            seen[subject := f"{move.source.file} {opening}"] += 1
            edited = (
                (line.new, f"now {shortened(line.text)}")
                if line in edit.added
                else (min(edit.line, move.target.last), "a line was dropped")
                for edit in move.edits
                if not is_code(path) or _code(edit.added) != _code(edit.removed)
                for line in (*edit.added, *edit.removed)
                if line.text.strip() and not (is_code(path) and is_comment(line.text))
                if not is_test(path) or _ASSERTS.search(line.text)
            )
            if not move.in_place and (first := next(edited, None)):
                summary, subject = (
                    f"Edited while it moved: {first[1]}",
                    f"{subject} {seen[subject]}",
                )
                yield Lead("edited-move", path, first[0], "new", summary, subject)

    @cached_property
    def _changed(self) -> dict[Side, _Changed]:
        return {"old": self._read("old"), "new": self._read("new")}

    def _read(self, side: Side) -> _Changed:
        changed = _Changed({}, Counter(), Counter(), set(), defaultdict(set), set(), Counter())
        for file in (x for x in self._files if x.content == "text" and not x.generated):
            is_product = is_source(file.path)
            for line in (line for hunk in file.hunks for line in hunk.lines):
                if line.kind != "context" and (number := line.number(side)):
                    text = line.text.strip()
                    changed.at[file.path, number] = text, changed.counts[text]
                    changed.counts[text] += 1
                    if defined := _DEFINED.match(text):
                        changed.defining[defined[1]].add(file.path)
                    if is_product and not is_comment(code := text[:LINE_CHARS]):
                        changed.declared.update(map("".join, _DECLARED.findall(code)))
                        changed.words.update(words_of(code))
                    changed.counts_by_file[file.path, text] += 1
            for move in self._moves.in_file(file.path, side):
                changed.in_blocks.update((file.path, x.number(side)) for x in move.unchanged(side))
        return changed


def _code(lines: Iterable[Line]) -> str:
    return squeezed("".join(without_comments(x.text) for x in lines if not is_comment(x.text)))
