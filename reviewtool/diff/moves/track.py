"""The removed lines of a change in one row, or its added lines, ready to be matched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby

from reviewtool.diff.change import FileDiff, Line, Side

# The key of what cannot move: an unchanged line, or the end of a hunk. No line is spelled like it.
BREAK = "\n"
# A decorator, an annotation or the like, which belongs to what is below it.
ATTRIBUTE = re.compile(r"\s*(?:@\w|#\[|\[[A-Z]\w*[(\]]|//go:)")

# A diff pairs braces and blank lines by chance, so a block may run on through such context.
_CHANCE_LINES = 4
_CHANCE_CHARS = 16
IMPORT = re.compile(
    r"import[ ({]|from \S+ import |(?:pub(?:\(\w+\))? )?use [\w:\\]+(?:[;{*]| as )"
    r"|using (?:static )?[\w.]+;|# ?(?:include|import) ?[<\"]|require(?:_relative|_once)?[ (]+['\"]"
    r"|(?:const|let|var) [^=]+= require\(|export [*{][^'\"]* from ['\"]|extern crate "
    r'|package [\w.]+;?$|(?:[\w.]+ )?"[\w./-]+"$'
)


@dataclass
class Track:
    """Four lists of the same length."""

    keys: list[str] = field(default_factory=list)  # equal for lines that differ in indentation only
    lines: list[Line] = field(default_factory=list)
    telling: bytearray = field(default_factory=bytearray)  # changed, and not an import
    # The file, and a number that both sides share where one replaces the other.
    places: list[tuple[str, int]] = field(default_factory=list)

    @classmethod
    def joined(cls, tracks: Iterable["Track"]) -> "Track":
        whole = cls()
        whole._add_break()
        for track in tracks:
            whole.keys += track.keys
            whole.lines += track.lines
            whole.telling += track.telling
            whole.places += track.places
        return whole

    @classmethod
    def of_file(cls, file: FileDiff) -> tuple["Track", "Track"]:
        """Its removed lines, and its added ones."""
        old, new = cls(), cls()
        numbers = count()
        for hunk in file.hunks:
            for stays, passage in _passages(hunk.lines):
                place = file.path, next(numbers)
                # What a copy lacks is still in the file that it was copied from.
                old._add(passage, "old", place, stays=stays or file.status == "copied")
                new._add(passage, "new", place, stays=stays)
            old._add_break()
            new._add_break()
        return old, new

    def _add(self, passage: list[Line], side: Side, place: tuple[str, int], *, stays: bool) -> None:
        other = "added" if side == "old" else "removed"
        lines = [line for line in passage if line.kind != other]
        self.lines += lines
        self.places += [place] * len(lines)
        if stays or all(line.kind == "context" for line in lines):
            self.keys += [BREAK] * len(lines)
            self.telling += bytes(len(lines))
            return
        in_import = False
        for line in lines:
            key = line.text.lstrip(" \t")
            if in_import:
                is_import, in_import = True, ")" not in key and "}" not in key
            elif is_import := bool(IMPORT.match(key)):
                in_import = key.endswith(("(", "{"))
            self.keys.append(f"{key}\r" if line.ending == "\r\n" else key)
            self.telling.append(line.kind != "context" and not is_import)

    def _add_break(self) -> None:
        self.keys.append(BREAK)
        self.lines.append(Line("context", None, None, ""))
        self.telling.append(False)
        self.places.append(("", 0))


def _passages(lines: Sequence[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Stretches that stay, and stretches of changed lines with the context among them by chance."""
    passage: list[Line] = []
    for is_context, group in groupby(lines, lambda line: line.kind == "context"):
        run = list(group)
        if is_context and not (passage and _is_chance(run)):
            yield False, passage
            yield True, run
            passage = []
        else:
            passage += run
    yield False, passage


def _is_chance(context: list[Line]) -> bool:
    short = (len(line.text.strip()) <= _CHANCE_CHARS for line in context)
    return len(context) <= _CHANCE_LINES and all(short)
