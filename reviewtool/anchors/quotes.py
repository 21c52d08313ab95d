"""Finds a quote in a text, ignoring white space."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec import Struct

from reviewtool.diff.change import UNKNOWN_LINE, Side
from reviewtool.diff.compare import without_whitespace


class TextRange(Struct, frozen=True):
    from_line: int
    to_line: int
    from_col: int | None = None
    to_col: int | None = None


def find_quote(
    quote: str, lines: Sequence[str], side: Side, first_line: int = 1
) -> Iterator[TextRange]:
    """Yield each match of `quote` in `lines`, ignoring white space and a diff's + or - prefixes."""
    if UNKNOWN_LINE in quote:
        return
    bare = [without_whitespace(line) for line in lines]
    starts = list(accumulate(map(len, bare), initial=0))
    haystack, needle = "".join(bare), without_whitespace(quote)
    is_signed = needle not in haystack
    if is_signed:
        needle = without_whitespace(_without_signs(quote, side))
    at = haystack.find(needle) if needle else -1
    while at >= 0:
        end = at + len(needle)
        first, last = bisect_right(starts, at) - 1, bisect_right(starts, end - 1) - 1
        # A stripped + or - may have been an operator, so such a quote must match whole lines.
        if not is_signed or (starts[first], starts[last + 1]) == (at, end):
            yield TextRange(
                first + first_line,
                last + first_line,
                _column(lines[first], at - starts[first]),
                _column(lines[last], end - 1 - starts[last]) + 1,
            )
        at = haystack.find(needle, at + 1)


def _without_signs(quote: str, side: Side) -> str:
    own = "+" if side == "new" else "-"
    lines = [line for line in quote.split("\n") if line.strip()]
    signs = {line[0] for line in lines}
    if own not in signs or not signs <= set("+- "):
        return ""
    return "".join(line[1:] for line in lines if line[0] in (own, " "))


def _column(line: str, bare_column: int) -> int:
    """Convert a column counted without white space to a column in the real line."""
    column = 0
    for word in line.split():
        column = line.index(word, column)
        if bare_column < len(word):
            break
        column, bare_column = column + len(word), bare_column - len(word)
    return column + bare_column
