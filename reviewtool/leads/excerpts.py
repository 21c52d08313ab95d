"""Runs of lines from one side of a file, as the rules read them."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff, Hunk, Side
from reviewtool.diff.file_roles import language_of
from reviewtool.leads.lexer import enclosure, is_comment, squeezed, without_comments, words_in
from reviewtool.syntax import Construct, Declaration, Structure, structure_of

# Longer lines are data or minified code. Leaving them out bounds every pattern's cost.
LINE_CHARS = 500
_MATCHES_PER_LINE = 3
_NEARBY = 60
_EDIT_CHARS = 4_000
_RUST_TEST = re.compile(r"#\[(?:cfg\((?:all\()?)?(?:\w+::)?(?:rs)?test\b")


class Passage(Struct, frozen=True, dict=True):
    side: "FileSide"
    start: int  # the number of the first line
    lines: Sequence[str]
    heading: str | None = None  # a hunk's; None for the whole file

    @cached_property
    def text(self) -> str:
        return "".join(f"{line if len(line) <= LINE_CHARS else '…'}\n" for line in self.lines)

    @cached_property
    def structure(self) -> Structure | None:
        """Of what the hunks show."""
        side, start = self.side, 0 if self.heading is None else self.start
        text = "\n".join((*self.lines, ""))
        return structure_of(
            side.path,
            text,
            side.shows,
            is_edited=side.touches,
            start=start,
            heading=self.heading or "",
        )

    @property
    def declarations(self) -> Sequence[Declaration]:
        found = self.structure.declarations if self.structure else ()
        return [each for each in found if self.holds(each.header)]

    def constructs(self, kind: str) -> Sequence[Construct]:
        found = self.structure.constructs[kind] if self.structure else ()
        return [each for each in found if self.holds(each.head)]

    @cached_property
    def words(self) -> set[str]:
        return words_in(self.text)

    def holds(self, span: range) -> bool:
        """False for what the edge of a hunk cuts."""
        return self.start <= span.start and span.stop <= self.start + len(self.lines)

    def matches(self, pattern: str, places: str = "code") -> Iterator[re.Match[str]]:
        """The first few on each changed line that start in "code", a "comment" or a "string"."""
        seen: Counter[int] = Counter()
        for match in re.finditer(pattern, self.text, re.M):
            span = self.span(*match.span())
            seen[span.start] += 1
            is_read = seen[span.start] <= _MATCHES_PER_LINE and self.side.changed_in(span)
            if is_read and self.place_of(match.start()) in places:
                yield match

    def place_of(self, offset: int) -> str:
        is_prose = self.line_at(offset) in self.side.prose
        return "string" if is_prose else enclosure(self.text, offset)

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.text.split("\n")))

    def line_at(self, offset: int) -> int:
        return self.start + bisect_right(self._offsets, offset)

    def line(self, number: int) -> str:
        index = number - self.start
        return self.lines[index][:LINE_CHARS] if 0 <= index < len(self.lines) else ""

    def code(self, numbers: Iterable[int]) -> str:
        return code_of(map(self.line, numbers))

    def changed_lines(self) -> Iterator[tuple[range, str]]:
        """The code of each that has any."""
        for number in self.side.changed_in(range(self.start, self.start + len(self.lines))):
            if (code := self.code([number])) and number not in self.side.prose:
                yield range(number, number + 1), code

    def span(self, start: int, end: int) -> range:
        """The numbers of the lines that hold `text[start:end]`."""
        return range(self.line_at(start), self.line_at(max(start, end - 1)) + 1)


class FileSide:
    """One side of a file: each hunk, or on demand the whole text."""

    def __init__(self, file: FileDiff, side: Side, change: Change) -> None:
        self._file, self.name, self._change = file, side, change
        self.path, self.language = file.path, language_of(file.path) or ""
        self._hunks = [hunk for hunk in file.hunks if not _is_layout(hunk)]
        self._ranges = [_range(hunk, side) for hunk in self._hunks]
        lines = (line for hunk in self._hunks for line in hunk.lines if line.kind != "context")
        self._changed = [number for line in lines if (number := line.number(side))]

    @cached_property
    def hunks(self) -> list[Passage]:
        other = "added" if self.name == "old" else "removed"
        return [
            Passage(self, at.start, [x.text for x in hunk.lines if x.kind != other], hunk.heading)
            for hunk, at in zip(self._hunks, self._ranges, strict=True)
            if at
        ]

    @cached_property
    def whole(self) -> list[Passage]:
        """Falls back on the hunks when only a patch is known."""
        text = self._change.text(self._file, self.name) if self._hunks else None
        return [Passage(self, 1, text.lines)] if text and text.complete else self.hunks

    def forget(self) -> None:
        """Its passages point back at it, so their trees would else wait for the cycle collector."""
        for name in ("hunks", "whole", "_functions"):
            vars(self).pop(name, None)

    @cached_property
    def prose(self) -> frozenset[int]:
        found = (passage.structure for passage in (self.whole if self.language else ()))
        return frozenset().union(*(structure.prose for structure in found if structure))

    @cached_property
    def inline_tests(self) -> frozenset[int]:
        """The lines of the tests that Rust keeps beside the code."""
        passages = self.whole if self.language == "rust" else ()
        declared = (each for passage in passages for each in passage.declarations)
        return frozenset().union(*(x.lines for x in declared if _RUST_TEST.search(x.marks)))

    @cached_property
    def _functions(self) -> dict[int, Declaration]:
        declared = (
            each for passage in self.whole if self.language for each in passage.declarations
        )
        functions = [each for each in declared if each.kind in ("function", "method")]
        return {number: each for each in reversed(functions) for number in each.lines}

    def function_at(self, line: int) -> Declaration | None:
        """The outermost one."""
        return self._functions.get(line)

    @cached_property
    def _replacements(self) -> dict[int, str]:
        found: dict[int, str] = {}
        for hunk in self._hunks:
            for is_context, group in groupby(hunk.lines, key=lambda line: line.kind == "context"):
                edit = [] if is_context else list(group)
                code = code_of(x.text[:LINE_CHARS] for x in edit if not x.number(self.name))
                found |= {
                    number: code[:_EDIT_CHARS] for x in edit if (number := x.number(self.name))
                }
        return found

    def opposite(self, line: int) -> str:
        """The code that the other side has in the place of the edit that holds this line."""
        return self._replacements.get(line, "")

    @cached_property
    def opposite_words(self) -> set[str]:
        """Those in the code of all the other side's changed lines."""
        lines = (x for hunk in self._hunks for x in hunk.lines if not x.number(self.name))
        return words_in(code_of(line.text[:LINE_CHARS] for line in lines))

    def is_habit(self, text: str) -> bool:
        """Whether lines that did not change hold this text too."""
        return text in self._unchanged

    @cached_property
    def _unchanged(self) -> str:
        changed = set(self._changed)
        lines = ((n, x) for each in self.whole for n, x in enumerate(each.lines, each.start))
        return "\n".join(text for number, text in lines if number not in changed)

    def swaps_in(self, span: range) -> bool:
        """Whether the hunk that shows these lines has changed lines on the other side too."""
        index = self.hunk_of(span)
        return index is not None and index in self._two_sided

    @cached_property
    def _two_sided(self) -> set[int]:
        hunks = enumerate(self._hunks)
        return {n for n, hunk in hunks if not all(x.number(self.name) for x in hunk.lines)}

    def is_new_block(self, line: int) -> bool:
        """Whether it is in a new file, or deep in lines that replace none."""
        around, above = (self.changed_in(range(line - n, line + 4)) for n in (3, 12))
        is_deep = (len(around) > 5 or len(above) > 12) and not self.opposite(line)
        return is_deep or not self.is_on_both_sides(None)

    def keeps(self, line: int, code: str) -> bool:
        """Whether the other side has this code too, at that line or in its place."""
        is_unchanged = not self.changed_in(range(line, line + 1))
        return is_unchanged or "" != squeezed(code) in squeezed(self.opposite(line))

    def changed_in(self, span: range) -> Sequence[int]:
        changed = self._changed
        return changed[bisect_left(changed, span.start) : bisect_left(changed, span.stop)]

    @cached_property
    def _touched(self) -> list[int]:
        pairs = (pair for hunk in self._hunks for pair in pairwise(hunk.lines))
        lines = (x for a, b in pairs if not a.kind == b.kind == "context" for x in (a, b))
        return sorted({*self._changed, *(n for x in lines if (n := x.number(self.name)))})

    def touches(self, span: range) -> bool:
        """Whether it holds a changed line, or one that is next to an edit."""
        return bisect_left(self._touched, span.start) < bisect_left(self._touched, span.stop)

    def is_on_both_sides(self, declared: Declaration | None) -> bool:
        """Whether its first line stays, or most of it. What is out of sight does."""
        if declared is None:
            return self._file.status not in ("added", "deleted")
        changed = len(self.changed_in(declared.lines))
        return not self.changed_in(declared.header[:1]) or 2 * changed <= len(declared.lines)

    def hunk_of(self, span: range) -> int | None:
        """The index of the first hunk that shows any of these lines."""
        hunks = self._ranges
        index = bisect_left(hunks, span.start + 1, key=lambda hunk: hunk.stop)
        return index if index < len(hunks) and hunks[index].start < span.stop else None

    def shows(self, span: range) -> bool:
        return self.hunk_of(span) is not None


def nearby(lines: range, line: int) -> range:
    """Bounds the cost of asking about each line of a very long function."""
    return range(max(lines.start, line - _NEARBY), min(lines.stop, line + _NEARBY))


def code_of(lines: Iterable[str]) -> str:
    """Without comments and blank lines."""
    code = (without_comments(line).strip() for line in lines if not is_comment(line))
    return "\n".join(filter(None, code))


def _is_layout(hunk: Hunk) -> bool:
    """Whether it is only a formatter's work, in which no rule would find anything."""
    sides = ("".join(x.text for x in hunk.lines if x.kind != kind) for kind in ("added", "removed"))
    return len({squeezed(text).replace("(", "").replace(")", "") for text in sides}) == 1


def _range(hunk: Hunk, side: Side) -> range:
    if side == "old":
        return range(hunk.old_start, hunk.old_start + hunk.old_count)
    return range(hunk.new_start, hunk.new_start + hunk.new_count)
