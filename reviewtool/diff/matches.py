"""The files in which a search of the repository found something."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from reviewtool.diff.change import Text

_KEPT_TEXTS = 128  # a look-up goes through the nearest files more than once


class Suffix(NamedTuple):
    """The files with one suffix, such as ".py", or else all the others."""

    text: str
    is_wanted: bool = True

    def admits(self, path: str) -> bool:
        return path.endswith(self.text) == self.is_wanted


ANY_SUFFIX = Suffix("")


class Matches:
    """A common word is in thousands of files, so each is read only when its turn comes.

    That is also when it is held to the rule on peeking. So there is no count, and no list of paths.
    """

    def __init__(self, lines: Mapping[str, str], peek: "Callable[[str], Text | None]") -> None:
        self._lines, self._peek = lines, lru_cache(_KEPT_TEXTS)(peek)

    def __or__(self, other: "Matches") -> "Matches":
        return Matches({**self._lines, **other._lines}, self._peek)

    def texts(
        self, order: Callable[[str], Any], wanted: Callable[[str], object] = bool, like: str = ""
    ) -> "Iterator[tuple[str, Text]]":
        """Of the `wanted` paths in which the pattern `like` fits a line that matched."""
        pattern = re.compile(like)
        for path in sorted(filter(wanted, self._lines), key=order):
            if pattern.search(self._lines[path]) and (text := self._peek(path)):
                yield path, text
