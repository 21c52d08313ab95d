"""Finds edits made to code while it was moved, in a change that mostly moves code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from reviewtool.base.text import counted
from reviewtool.diff.align import common_ends, gaps, matching_runs
from reviewtool.diff.change import Change, Line, LineKind, Side
from reviewtool.diff.file_roles import is_code, is_source, is_test, language_of
from reviewtool.diff.moves.finder import find_moves
from reviewtool.diff.moves.move import Move, MoveEdit, Moves
from reviewtool.diff.moves.track import IMPORT
from reviewtool.leads.elsewhere import shown_code
from reviewtool.leads.lead import Lead, shortened
from reviewtool.leads.lexer import STRING, is_comment, without_comments
from reviewtool.leads.manifests import formats_of
from reviewtool.leads.moved_functions import (
    FileFunction,
    FunctionPair,
    PairedFunctions,
    functions_in,
    pair_functions,
)
from reviewtool.leads.test_cases import ASSERTION
from reviewtool.syntax.grammars import parsed_language

_DECLARED = re.compile(
    r"\b(?:def|class|fn|func|function|let|const|var|for|as|type|struct|enum|void) (\w+)"
    r"|\b(\w++)(?: :?= |: )"
)
_TOKEN = re.compile(rf"{STRING}|@?\w+|[-+*/%<>=!&|]+|\S")
# Matches a continuation line, whose indentation does not matter even in Python.
_CONTINUATION = re.compile(r"""\s*(?:[-+*|&.)\]}]|[rf]?["']|(?:and|or)\b)|.*,$""")
_METHOD = re.compile(r"\bdef \w+\(\s*self\b")
_RECEIVER = re.compile(r"\bself\b(?:\.|, ?)?")
_CLOSING = re.compile(r"[\s)\]};,]*|\s*end")
# A file may always have this many separate warnings about edits to moved code; more may be merged.
_FEW = 3
_LINES_PER_LEAD = 30
_MOST_ALIKE = 2  # more identical edits than this are merged into one warning
_QUOTED = 36


class MovedEdits:
    def __init__(self, change: Change) -> None:
        self._change = change

    @cached_property
    def _moves(self) -> Moves:
        return find_moves(self._change)

    @cached_property
    def _renamed(self) -> tuple[set[str], set[str]]:
        """The names whose declarations were removed, and those added, for recognising renames."""
        kinds: tuple[LineKind, ...] = ("removed", "added")
        found = (_DECLARED.findall(shown_code(self._change, kind, is_source)) for kind in kinds)
        before, after = (set(map("".join, each)) for each in found)
        return before - after, after - before

    @cached_property
    def _is_mostly_moved(self) -> bool:
        """Whether the change mostly moves code. If not, edits to moved code get no warning."""
        across = sum(x.target.size for x in self._moves if x.source.file != x.target.file)
        return max(self._moves.total.moved_in / 0.8, across / 0.7) >= self._change.added

    def leads(self, path: str) -> Iterator[Lead]:
        # Skip dependency manifests, where sorting the entries looks like moving and editing them.
        if formats_of(path) or not self._moves.in_file(path, "new") or not self._is_mostly_moved:
            return
        seen: Counter[str] = Counter()
        for summary, edits in self._grouped(path):
            lines = (line for edit in edits for line in (*edit.removed, *edit.added))
            seen[subject := "\n".join((summary, *(line.text.strip() for line in lines)))] += 1
            at = min(edit.line for edit in edits)
            yield Lead("edited-move", path, at, "new", summary, f"{subject}\n{seen[subject]}")

    def _is_same_code(self, path: str, edit: MoveEdit, renames: dict[str, str]) -> bool:
        if not is_code(path) or (language_of(path) == "python" and _is_reindented(edit)):
            return False
        was, now = _tokens(edit.removed), _tokens(edit.added)
        gone, come = self._renamed
        return len(was) == len(now) and all(
            a == b or (a in gone and b in come and renames.setdefault(a, b) == b)
            for a, b in zip(was, now, strict=True)
        )

    def _grouped(self, path: str) -> list[tuple[str, list[MoveEdit]]]:
        alike = defaultdict(list)
        for summary, edit in self._described(path):
            alike[summary].append(edit)
        groups = []
        for summary, edits in alike.items():
            if len(edits) > _MOST_ALIKE:
                groups.append((f"{summary} ({len(edits)} times)", edits))
            else:
                groups += [(summary, [edit]) for edit in edits]
        if len(groups) <= max(_FEW, self._moves.tally(path).moved_in // _LINES_PER_LEAD):
            return groups
        # Too many to warn of singly. Merge them, except a few deletions, which are easiest to miss.
        lost = [group for group in groups if _is_loss(group[1][0])][:_FEW]
        rest = [edit for group in groups if group not in lost for edit in group[1]]
        return [*lost, (f"Edited while it moved, in {counted(len(rest), 'place')}", rest)]

    def _described(self, path: str) -> Iterator[tuple[str, MoveEdit]]:
        if not (moves := [move for move in self._moves.in_file(path, "new") if not move.in_place]):
            return
        for pair in self._moved_pairs.get(path, ()):
            yield from self._real(pair.old.path, path, _edits_of(pair))
            new = pair.new.function
            if new.visibility != pair.old.function.visibility:
                summary = f"Edited while it moved: now {new.visibility or 'public'}"
                yield summary, MoveEdit((), (), new.line)
        for move in moves:
            if not is_code(path) or _tokens(move.unchanged("new")):
                yield from self._real(move.source.file, path, self._outside_functions(move))

    def _real(
        self, source: str, target: str, edits: Iterable[MoveEdit]
    ) -> Iterator[tuple[str, MoveEdit]]:
        """Yield the edits, with summaries, that change more than comments, imports or layout."""
        renames: dict[str, str] = {}
        for edit in edits:
            removed = self._code(source, "old", edit.removed)
            added = self._code(target, "new", edit.added)
            code = MoveEdit(removed, added, (added and added[0].new) or edit.line)
            if is_test(target) and not ASSERTION.search(_code_of(removed)):
                continue  # in a moved test, only edits to assertions matter
            if (removed or added) and not self._is_same_code(target, code, renames):
                yield _summary(code), code

    def _code(self, path: str, side: Side, lines: Iterable[Line]) -> tuple[Line, ...]:
        read = parsed_language(path) and functions_in(
            self._change, self._change.by_path[path], side
        )
        prose = read.prose if read else ()
        lines = [line for line in lines if line.text.strip() and line.number(side) not in prose]
        if not is_code(path):
            return tuple(lines)
        return tuple(
            replace(line, text=without_comments(line.text).rstrip())
            for line in lines
            if not (is_comment(line.text) or IMPORT.match(line.text.lstrip()))
        )

    def _outside_functions(self, move: Move) -> Iterator[MoveEdit]:
        """Yield the edits in a moved block, except in new functions or ones compared separately."""
        source, target = move.source.file, move.target.file
        before, after = self._compared[source, "old"], self._compared[target, "new"]
        for edit in move.edits:
            numbers = {line.new for line in edit.added}
            whole = [self._new_functions.get((target, n), ()) for n in numbers]
            new = {n for lines in whole if numbers.issuperset(lines) for n in lines}
            added = tuple(x for x in edit.added if x.new not in after and x.new not in new)
            is_replaced = any(line.text.strip() for line in added)
            if not is_replaced and edit.line in after and edit.line - 1 in after:
                continue
            # Skip lines of functions compared separately, unless edited and replaced by new code.
            removed = tuple(
                x
                for x in edit.removed
                if x.old not in before or (is_replaced and not before[x.old])
            )
            if not all(_CLOSING.fullmatch(line.text) for line in (*removed, *added)):
                yield MoveEdit(removed, added, min(edit.line, move.target.last))

    @cached_property
    def _paired(self) -> PairedFunctions:
        files = (x for x in self._change.files if self._moves.touches(x.path))
        return pair_functions(self._change, (file for file in files if parsed_language(file.path)))

    @cached_property
    def _new_functions(self) -> dict[tuple[str, int | None], range]:
        return {(x.path, x.function.line): x.function.lines for x in self._paired.new}

    @cached_property
    def _moved_pairs(self) -> dict[str, list[FunctionPair]]:
        pairs = defaultdict(list)
        for pair in self._paired.pairs:
            if not pair.is_same and self._has_moved(pair):
                pairs[pair.new.path].append(pair)
        return pairs

    @cached_property
    def _compared(self) -> dict[tuple[str, Side], dict[int | None, bool]]:
        """Map (path, side) to {line: is its function unchanged}, for moved or unchanged ones."""
        lines = defaultdict[tuple[str, Side], dict[int | None, bool]](dict)
        same = (pair for pair in self._paired.pairs if pair.is_same)
        for pair in (*same, *(pair for each in self._moved_pairs.values() for pair in each)):
            old, new = pair.old, pair.new
            lines[old.path, "old"].update(dict.fromkeys(old.function.lines, pair.is_same))
            lines[new.path, "new"].update(dict.fromkeys(new.function.lines, pair.is_same))
        return lines

    def _has_moved(self, pair: FunctionPair) -> bool:
        """Whether a function moved to another file, or most of its lines moved within its file."""
        source, target = pair.old.path, pair.new.path
        old, new = pair.old.function, pair.new.function
        if source != target:
            return True
        moves = {n: self._moves.at(target, "new", n) for n in new.lines}
        own = [
            number
            for number, move in moves.items()
            if move and not move.in_place and move.source.file == source
            if move.opposite("new", number) in old.lines
        ]
        return new.line in own and 2 * len(own) > len(new.lines)


def _edits_of(pair: FunctionPair) -> Iterator[MoveEdit]:
    old, new = pair.old.function, pair.new.function
    # Ignore the `self` that a function gains when it becomes a method.
    was_method, is_method = (_METHOD.search("\n".join(each.text)) for each in (old, new))
    text = [_RECEIVER.sub("", x) for x in new.text] if is_method and not was_method else new.text
    runs = matching_runs(old.text, text)
    for removed, added in gaps(runs, len(old.text), len(new.text)):
        line = new.lines[min(added.start, len(new.text) - 1)]
        yield MoveEdit(_lines(pair.old, "old", removed), _lines(pair.new, "new", added), line)


def _lines(placed: FileFunction, side: Side, indexes: range) -> tuple[Line, ...]:
    numbered = ((placed.function.lines[n], placed.function.text[n]) for n in indexes)
    if side == "old":
        return tuple(Line("removed", number, None, text) for number, text in numbered)
    return tuple(Line("added", None, number, text) for number, text in numbered)


def _code_of(lines: Iterable[Line]) -> str:
    return " ".join(without_comments(x.text).strip() for x in lines if not is_comment(x.text))


def _tokens(lines: Iterable[Line]) -> list[str]:
    """Split the lines into tokens, ignoring comments, quote style and trailing commas."""
    tokens = [token.replace("'", '"') for token in _TOKEN.findall(_code_of(lines))]
    following = zip(tokens, [*tokens[1:], ")"], strict=False)
    return [token for token, then in following if not (token in ",;" and then in ")]}")]


def _is_loss(edit: MoveEdit) -> bool:
    return bool(edit.removed) and not edit.added


def _is_reindented(edit: MoveEdit) -> bool:
    was, now = ([line.text.strip() for line in lines] for lines in (edit.removed, edit.added))
    pairs = zip(edit.removed, edit.added, strict=False)
    return was == now and any(
        a.text.rstrip() != b.text.rstrip() and not _CONTINUATION.match(b.text) for a, b in pairs
    )


def _summary(edit: MoveEdit) -> str:
    """Describe the edit by only the tokens that differ, such as "a → b"."""
    was, now = (" ".join(x.text.strip() for x in lines) for lines in (edit.removed, edit.added))
    old, new = list(_TOKEN.finditer(was)), list(_TOKEN.finditer(now))
    head, tail = common_ends([each[0] for each in old], [each[0] for each in new])
    differing = [each[0] for side in (old, new) for each in side[head : len(side) - tail]]
    # Keep the name after a removed prefix: show `request.user → user`, not just `request.`.
    if tail and differing[-1:] == ["."]:
        tail -= 1
    # Include the `(` that matches a differing `)`: show `(f) => f`, not `f) => f`.
    if head and old[head - 1][0] == "(" and differing.count(")") > differing.count("("):
        head -= 1
    lost, gained = (
        shortened(text[own[0].start() : own[-1].end()].strip(", "), _QUOTED) if own else ""
        for text, tokens in ((was, old), (now, new))
        for own in [tokens[head : len(tokens) - tail]]
    )
    if lost and gained:
        return f"Edited while it moved: {lost} → {gained}"
    if lost or gained:
        return f"{'Lost' if lost else 'Added'} while it moved: {lost or gained}"
    return "Edited while it moved: the white space differs"
