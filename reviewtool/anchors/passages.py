"""Finds exact copies of a block of lines, and compares their context. Indexes count from 0."""

import re
from collections.abc import Iterator, Sequence

from reviewtool.base.cache import Cache
from reviewtool.diff.change import UNKNOWN_LINE, Text

_WORD = re.compile(r"\w")

_headings: Cache[str, list[str | None]] = Cache(100_000, lambda found: 50 + len(found))


def occurrences(block: Sequence[str], lines: Sequence[str]) -> list[int]:
    if not block or UNKNOWN_LINE in block:
        return []
    block, lines, size = tuple(block), tuple(lines), len(block)
    first, last = block[0], block[-1]
    return [
        index
        for index, line in enumerate(lines[: max(0, len(lines) - size + 1)])
        if line == first
        and lines[index + size - 1] == last
        and lines[index : index + size] == block
    ]


def shared_passage(
    old: Sequence[str], cited: range, new: Sequence[str], start: int, reach: int
) -> range:
    """Widen `cited` by up to `reach` lines each way, while `old` matches a copy at `new[start]`."""
    shift = start - cited.start
    first, last = cited.start, cited.stop
    lowest = max(0, -shift, first - reach)
    highest = min(len(old), len(new) - shift, last + reach)
    while first > lowest and old[first - 1] == new[first - 1 + shift] != UNKNOWN_LINE:
        first -= 1
    while last < highest and old[last] == new[last + shift] != UNKNOWN_LINE:
        last += 1
    return range(first, last)


def has_words(line: str) -> bool:
    """Whether the line has a word character. Other lines, such as `}`, often match by chance."""
    return _WORD.search(line) is not None


def headings(text: Text) -> list[str | None]:
    """For each line, the line that opens its enclosing block, judged by indentation."""
    return _headings.get_or_make(text.digest, lambda: list(_each_heading(text.lines)))


def _each_heading(lines: Sequence[str]) -> Iterator[str | None]:
    opened: list[tuple[int, str]] = []
    for line in lines:
        depth, has_word = len(line) - len(line.lstrip()), has_words(line)
        if depth == len(line):
            yield None
            continue
        while opened and opened[-1][0] > depth - has_word:
            opened.pop()
        yield opened[-1][1] if opened else None
        if has_word:
            opened.append((depth, line))
