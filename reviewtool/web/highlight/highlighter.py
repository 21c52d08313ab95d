"""Highlights lines on demand. A file is lexed only as far as needed, and the result is cached."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import PurePosixPath
from threading import Lock

from msgspec import Struct, field

from reviewtool.base.cache import Cache
from reviewtool.diff.change import UNKNOWN_LINE, Text
from reviewtool.web.highlight.languages import PLAIN, language_named, language_of
from reviewtool.web.highlight.pool import Pool
from reviewtool.web.highlight.restart_points import section_starts
from reviewtool.web.highlight.worker import CLASSES

Pieces = Sequence[tuple[str, str]]

LONGEST_LINE = 1_000
_BYTES_PER_LINE = 80
_CACHE_BYTES = 8_000_000


class _Lexed(Struct):
    styles: list[str] = []  # the encoded syntax colours of each line lexed so far
    is_final: bool = False  # lexing has ended or failed, so any remaining lines stay plain
    lock: Lock = field(default_factory=Lock)

    def weight(self) -> int:
        return 500 + _BYTES_PER_LINE * len(self.styles)


class Highlighter:
    """A thread-safe syntax highlighter, which splits lines into (CSS class, text) pieces."""

    def __init__(self) -> None:
        self._pool = Pool()
        self._cache: Cache[str, _Lexed] = Cache(_CACHE_BYTES, _Lexed.weight)
        self._lock = Lock()

    def close(self) -> None:
        self._pool.close_idle()

    def lines(self, path: str, text: Text, numbers: Iterable[int]) -> dict[int, Pieces]:
        """Returns each line as (CSS class, unescaped text) pieces, by line number.

        A long file is split at definitions, and only the parts that hold those lines are lexed.
        """
        wanted = sorted(number for number in numbers if 0 < number <= len(text.lines))
        starts = section_starts(path, text) if wanted else []
        language = language_of(path, text.lines[0] if text.lines else "")
        found: dict[int, Pieces] = {}
        for after, group in groupby(wanted, lambda number: bisect_left(starts, number)):
            start, stop = starts[after - 1], starts[after] if after < len(starts) else None
            section = Text(text.lines[start:stop], text.complete) if len(starts) > 1 else text
            here = list(group)
            styles = self._styles(language, PurePosixPath(path).name, section, here[-1] - start)
            found |= {number: _pieces(section, styles, number - start - 1) for number in here}
        return found

    def snippet_line(self, language: str, lines: Sequence[str], index: int) -> Pieces:
        """Highlights line `index` of a Markdown code block, as (CSS class, text) pairs."""
        text = Text(tuple(lines))
        return _pieces(text, self._styles(language_named(language), "", text, len(lines)), index)

    def _styles(self, language: str | None, name: str, text: Text, upto: int) -> list[str]:
        if language == PLAIN:
            return []
        key = f"{text.digest} {language or '/' + name}"
        with self._lock:
            lexed = self._cache.get_or_make(key, _Lexed)
        if len(lexed.styles) >= upto:
            return lexed.styles
        with lexed.lock, suppress(OSError):  # if no lexer can start, the lines stay plain
            if not lexed.is_final and len(lexed.styles) < upto:
                request = key, language, name, _stretches(text), len(lexed.styles), upto
                with self._pool.worker() as worker:
                    for batch in worker.ask(request):
                        lexed.styles += batch
                lexed.is_final = len(lexed.styles) < upto
                self._cache.put(key, lexed)
        return lexed.styles


def _stretches(text: Text) -> list[str]:
    """Returns the text to lex, with long lines blanked, split wherever a patch omits lines."""
    lines = [line if len(line) <= LONGEST_LINE else "" for line in text.lines]
    groups = [lines] if text.complete else [[*g] for _, g in groupby(lines, UNKNOWN_LINE.__eq__)]
    sources = ("\n".join(group) + "\n" for group in groups)
    return [s.replace(UNKNOWN_LINE, " ").replace("\r", " ").replace("\ufeff", " ") for s in sources]


def _pieces(text: Text, styles: list[str], index: int) -> Pieces:
    line, pieces, start = text.lines[index], [], 0
    for code in styles[index] if index < len(styles) else "":
        length, style = divmod(ord(code), len(CLASSES))
        pieces.append((CLASSES[style], line[start : start + length]))
        start += length
    if start == len(line):
        return pieces
    return [("", line)] if line else []
