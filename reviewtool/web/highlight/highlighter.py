"""Highlighted lines on demand: lexed from the top, only as far as asked, and cached."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePosixPath
from threading import Lock
from typing import overload

from reviewtool.base.cache import Cache
from reviewtool.diff.change import UNKNOWN_LINE, Text
from reviewtool.web.highlight.languages import PLAIN, language_named, language_of
from reviewtool.web.highlight.pool import Pool
from reviewtool.web.highlight.restart_points import section_starts
from reviewtool.web.highlight.worker import BATCH_LINES, CLASSES

Pieces = Sequence[tuple[str, str]]

LONGEST_LINE = 1_000
_BYTES_PER_LINE = 80


@dataclass
class _Lexed:
    styles: list[str] = field(default_factory=list)  # as the worker spells them; only grows
    is_final: bool = False  # whatever has no style by now stays plain
    lock: Lock = field(default_factory=Lock)

    def weight(self) -> int:
        return 500 + _BYTES_PER_LINE * len(self.styles)


class Highlighter:
    """Safe to share between threads."""

    def __init__(self, *, batch_seconds: float = 1.0, cache_bytes: int = 8_000_000) -> None:
        """A file is given up once a batch of its lines takes `batch_seconds` of processor time."""
        self._pool = Pool(batch_seconds)
        self._cache: Cache[str, _Lexed] = Cache(cache_bytes, _Lexed.weight)
        self._lock = Lock()

    def start(self) -> None:
        """Warms a worker, without waiting for it."""
        self._pool.warm()

    def close(self) -> None:
        self._pool.close()

    def tokens(self, path: str, text: Text, upto: int) -> Sequence[Pieces]:
        """The (CSS class, text) pieces of at least the first `upto` lines. They are not escaped."""
        language = language_of(path, text.lines[0] if text.lines else "")
        return self._highlight(language, PurePosixPath(path).name, text, upto)

    def lines(self, path: str, text: Text, numbers: Iterable[int]) -> dict[int, Pieces]:
        """The pieces of these lines. Of a long file, only their sections are lexed."""
        wanted = sorted(number for number in numbers if 0 < number <= len(text.lines))
        starts = section_starts(path, text) if wanted else []
        found = {}
        for after, group in groupby(wanted, lambda number: bisect_left(starts, number)):
            start, stop = starts[after - 1], starts[after] if after < len(starts) else None
            section = Text(text.lines[start:stop], text.complete) if len(starts) > 1 else text
            here = list(group)
            tokens = self.tokens(path, section, here[-1] - start)
            found.update({number: tokens[number - start - 1] for number in here})
        return found

    def snippet(self, language: str, code: str) -> Sequence[Pieces]:
        lines = tuple(code.removesuffix("\n").split("\n")) if code else ()
        return self._highlight(language_named(language), "", Text(lines), len(lines))

    def _highlight(self, language: str | None, name: str, text: Text, upto: int) -> "_Lines":
        upto = max(0, min(upto, len(text.lines)))
        if language == PLAIN or not upto:
            return _Lines(text.lines, [], upto)
        key = f"{text.digest} {language or '/' + name}"
        with self._lock:
            lexed = self._cache.get_or_make(key, _Lexed)
        if len(lexed.styles) < upto:
            with lexed.lock:
                self._lex(lexed, key, language, name, text, upto)
        return _Lines(text.lines, lexed.styles, upto)

    def _lex(
        self, lexed: _Lexed, key: str, language: str | None, name: str, text: Text, upto: int
    ) -> None:
        if lexed.is_final or len(lexed.styles) >= upto:
            return
        stop = upto + -upto % BATCH_LINES
        request = key, language, name, _stretches(text), len(lexed.styles), stop
        with self._pool.worker() as worker:
            if worker is None:
                return
            for batch in worker.ask(request):
                lexed.styles += batch
        lexed.is_final = len(lexed.styles) < stop
        self._cache.put(key, lexed)


def _stretches(text: Text) -> list[str]:
    """What to lex. Each starts afresh, since a patch's gap may hide the end of a string."""
    lines = [line if len(line) <= LONGEST_LINE else "" for line in text.lines]
    groups = [lines] if text.complete else [[*g] for _, g in groupby(lines, UNKNOWN_LINE.__eq__)]
    sources = ("\n".join(group) + "\n" for group in groups)
    return [s.replace(UNKNOWN_LINE, " ").replace("\r", " ").replace("\ufeff", " ") for s in sources]


class _Lines(Sequence[Pieces]):
    """Cuts a line into its pieces when it is looked at."""

    def __init__(self, lines: Sequence[str], styles: Sequence[str], count: int) -> None:
        self._lines, self._styles, self._count = lines, styles, count

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Pieces: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Pieces]: ...
    def __getitem__(self, index: int | slice) -> Pieces | Sequence[Pieces]:
        if isinstance(index, slice):
            return [self._pieces(number) for number in range(self._count)[index]]
        return self._pieces(range(self._count)[index])

    def _pieces(self, index: int) -> Pieces:
        line = self._lines[index]
        pieces, start = [], 0
        for code in self._styles[index] if index < len(self._styles) else "":
            length, style = divmod(ord(code), len(CLASSES))
            pieces.append((CLASSES[style], line[start : start + length]))
            start += length
        if start == len(line):
            return pieces
        return [("", line)] if line else []
