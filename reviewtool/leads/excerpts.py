"""Exposes the lines and syntax of a changed file's old or new version, to detect risky edits."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff, Hunk, Side
from reviewtool.diff.file_roles import language_of
from reviewtool.leads.lexer import code_of, enclosure, squeezed, without_logging, words_in
from reviewtool.syntax.declarations import Declaration
from reviewtool.syntax.rust_tests import RUST_TEST
from reviewtool.syntax.structure import Construct, Structure, structure_of

# Longer lines are taken for data or minified code, and are skipped or cut to keep regexes fast.
LINE_CHARS = 500
_MATCHES_PER_LINE = 3
_EDIT_CHARS = 4_000
_APART = 8  # two edits to a function count as separate if more than this many lines apart
# Words such as `pass` that do no real work, so adding one does not count as replacing code.
_FILLER = words_in(
    "pass let _ await void ok if else end return true True false False nil null None "
    "try except catch rescue begin with contextlib suppress allow"
)


class Edit(Struct, frozen=True, dict=True):
    """A block of consecutive changed lines, on either the old or the new side."""

    lines: range = range(0)
    code: str = ""
    opposite: str = ""  # the code that replaced these lines, or that these lines replaced
    is_commented_out: bool = False

    @cached_property
    def other_words(self) -> set[str]:
        """The words that only the diff's other side has here, ignoring logging and `pass` etc."""
        return words_in(without_logging(self.opposite)) - words_in(self.code) - _FILLER


class Excerpt(Struct, frozen=True, dict=True):
    side: "FileSide"
    start: int  # the line number, in the file, of `lines[0]`
    lines: Sequence[str]
    heading: str | None = None  # the text after the hunk's @@ marker; None for a whole file

    @cached_property
    def text(self) -> str:
        return "".join(f"{line if len(line) <= LINE_CHARS else '…'}\n" for line in self.lines)

    @cached_property
    def structure(self) -> Structure | None:
        """The parsed declarations and constructs that overlap the diff's hunks."""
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

    def holds(self, span: range) -> bool:
        return self.start <= span.start and span.stop <= self.start + len(self.lines)

    def matches(self, pattern: str, places: str = "code") -> Iterator[re.Match[str]]:
        """Yield the regex's matches on changed lines, in `places`: code, comment or string."""
        seen: Counter[int] = Counter()
        for match in re.finditer(pattern, self.text, re.M):
            span = self.span(*match.span())
            seen[span.start] += 1
            is_read = seen[span.start] <= _MATCHES_PER_LINE and self.side.changed_in(span)
            is_prose = is_read and span.start in self.side.prose
            if (
                is_read
                and ("string" if is_prose else enclosure(self.text, match.start())) in places
            ):
                yield match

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
        """Yield (one-line range, code) for each changed line, except comments and blanks."""
        for number in self.side.changed_in(range(self.start, self.start + len(self.lines))):
            if (code := self.code([number])) and number not in self.side.prose:
                yield range(number, number + 1), code

    def span(self, start: int, end: int) -> range:
        return range(self.line_at(start), self.line_at(max(start, end - 1)) + 1)


class FileSide:
    """The old or new side of a changed file, readable as hunks or as the whole text."""

    def __init__(self, file: FileDiff, side: Side, change: Change) -> None:
        self._file, self.name, self._change = file, side, change
        self.path, self.language = file.path, language_of(file.path) or ""
        self._hunks = [hunk for hunk in file.hunks if not _is_layout(hunk)]
        self._ranges = [_range(hunk, side) for hunk in self._hunks]
        lines = (line for hunk in self._hunks for line in hunk.lines if line.kind != "context")
        self._changed = [number for line in lines if (number := line.number(side))]

    @cached_property
    def hunks(self) -> list[Excerpt]:
        other = "added" if self.name == "old" else "removed"
        return [
            Excerpt(self, at.start, [x.text for x in hunk.lines if x.kind != other], hunk.heading)
            for hunk, at in zip(self._hunks, self._ranges, strict=True)
            if at
        ]

    @cached_property
    def whole(self) -> list[Excerpt]:
        """The file's full text as one excerpt, or an excerpt per hunk if the text is unknown."""
        text = self._change.text(self._file, self.name) if self._hunks else None
        return [Excerpt(self, 1, text.lines)] if text and text.complete else self.hunks

    def forget(self) -> None:
        """Free the cached parse trees now, since a reference cycle would keep them in memory."""
        for name in ("hunks", "whole", "_functions"):
            vars(self).pop(name, None)

    @cached_property
    def prose(self) -> frozenset[int]:
        found = (excerpt.structure for excerpt in (self.whole if self.language else ()))
        return frozenset().union(*(structure.prose for structure in found if structure))

    @cached_property
    def inline_tests(self) -> frozenset[int]:
        """The line numbers of the tests inside a Rust source file. Empty for other files."""
        excerpts = self.whole if self.language == "rust" else ()
        declared = (each for excerpt in excerpts for each in excerpt.declarations)
        return frozenset().union(*(x.lines for x in declared if RUST_TEST.search(x.modifiers)))

    @cached_property
    def _functions(self) -> dict[int, Declaration]:
        declared = (
            each for excerpt in self.whole if self.language for each in excerpt.declarations
        )
        functions = [each for each in declared if each.kind in ("function", "method")]
        return {number: each for each in reversed(functions) for number in each.lines}

    def function_at(self, line: int) -> Declaration | None:
        return self._functions.get(line)

    @cached_property
    def _edits(self) -> dict[int, Edit]:
        found: dict[int, Edit] = {}
        for hunk in self._hunks:
            for is_context, group in groupby(hunk.lines, key=lambda line: line.kind == "context"):
                rows = [(x.number(self.name), x.text[:LINE_CHARS]) for x in group if not is_context]
                if numbers := [number for number, _ in rows if number]:
                    own = code_of(text for number, text in rows if number)[:_EDIT_CHARS]
                    other = [text for number, text in rows if not number]
                    first, put = own.partition("\n")[0], code_of(other)[:_EDIT_CHARS]
                    is_off = first not in put and any(first in text for text in other)
                    lines = range(numbers[0], numbers[-1] + 1)
                    found |= dict.fromkeys(numbers, Edit(lines, own, put, is_off))
        return found

    def edit_at(self, line: int) -> Edit:
        return self._edits.get(line) or Edit()

    def opposite(self, line: int) -> str:
        return self.edit_at(line).opposite

    def is_alone(self, line: int) -> bool:
        """Whether `line` is changed, and its function has no other block of changes nearby."""
        own, function = self.edit_at(line).lines, self.function_at(line)
        within = function.lines if function else range(own.start - 2, own.stop + 2)
        above = range(max(own.start - _APART, within.start), own.start - 1)
        below = range(own.stop + 1, min(own.stop + _APART, within.stop))
        return bool(own) and not (self.touches(above) or self.touches(below))

    @cached_property
    def opposite_words(self) -> set[str]:
        """The words in the file's added lines (for the old side) or removed lines (new side)."""
        lines = (x for hunk in self._hunks for x in hunk.lines if not x.number(self.name))
        return words_in(code_of(line.text[:LINE_CHARS] for line in lines))

    def already_has(self, text: str) -> bool:
        return text in self._unchanged

    def distinctive(self, code: str) -> set[str]:
        """Return the words of 3+ letters in `code` that are on no unchanged line of the file."""
        return {word for word in words_in(code) - self._unchanged_words if len(word) > 2}

    @cached_property
    def _unchanged_words(self) -> set[str]:
        return words_in(self._unchanged)

    @cached_property
    def _unchanged(self) -> str:
        changed = set(self._changed)
        lines = ((n, x) for each in self.whole for n, x in enumerate(each.lines, each.start))
        return "".join(f"{text}\n" for number, text in lines if number not in changed)

    def is_new_block(self, line: int) -> bool:
        """Whether the line is in a file, or a long block, that was added or removed whole."""
        around, above = (self.changed_in(range(line - n, line + 4)) for n in (3, 12))
        is_deep = (len(around) > 5 or len(above) > 12) and not self.opposite(line)
        return is_deep or self._file.status in ("added", "deleted")

    def keeps(self, line: int, code: str) -> bool:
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
        return bisect_left(self._touched, span.start) < bisect_left(self._touched, span.stop)

    def stays(self, line: int) -> bool:
        """Whether the function at `line` (or else the file) is in both the old and new code."""
        if (declared := self.function_at(line)) is None:
            return self._file.status not in ("added", "deleted")
        changed = len(self.changed_in(declared.lines))
        return not self.changed_in(declared.header[:1]) or 2 * changed <= len(declared.lines)

    def hunk_of(self, span: range) -> int | None:
        hunks = self._ranges
        index = bisect_left(hunks, span.start + 1, key=lambda hunk: hunk.stop)
        return index if index < len(hunks) and hunks[index].start < span.stop else None

    def shows(self, span: range) -> bool:
        return self.hunk_of(span) is not None


def _is_layout(hunk: Hunk) -> bool:
    sides = ("".join(x.text for x in hunk.lines if x.kind != kind) for kind in ("added", "removed"))
    return len({squeezed(text).replace("(", "").replace(")", "") for text in sides}) == 1


def _range(hunk: Hunk, side: Side) -> range:
    if side == "old":
        return range(hunk.old_start, hunk.old_start + hunk.old_count)
    return range(hunk.new_start, hunk.new_start + hunk.new_count)
