"""Flattens all the removed, or all the added, lines of a change into one list: a `Track`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby

from msgspec import Struct

from reviewtool.diff.change import FileDiff, Line, Side

# A sentinel for a line that cannot be part of moved code, such as a diff's context line.
BREAK = "\n"
# Matches the start of a decorator, annotation or attribute, which belongs to the code below it.
ATTRIBUTE = re.compile(r"\s*(?:@\w|#\[|\[[A-Z]\w*[(\]]|//go:)")

# Up to this many short unchanged lines, such as braces, may lie inside a block of moved code.
_CHANCE_LINES = 4
_CHANCE_CHARS = 16
IMPORT = re.compile(
    r"import[ ({]|from \S+ import |(?:pub(?:\(\w+\))? )?use [\w:\\]+(?:[;{*]| as )"
    r"|using (?:static )?[\w.]+;|# ?(?:include|import) ?[<\"]|require(?:_relative|_once)?[ (]+['\"]"
    r"|(?:const|let|var) [^=]+= require\(|export [*{][^'\"]* from ['\"]|extern crate "
    r'|package [\w.]+;?$|(?:[\w.]+ )?"[\w./-]+"$'
)


class Track(Struct):
    """The old or the new lines of a diff's hunks, as parallel lists with an entry per line."""

    keys: list[str] = []  # each line without its indentation, for comparing
    lines: list[Line] = []
    significant: bytearray = bytearray()  # for each line, 1 if it is changed and not an import
    # Per line, (file path, edit number). Removed lines and their replacements share an edit number.
    places: list[tuple[str, int]] = []

    @classmethod
    def joined(cls, tracks: Iterable["Track"]) -> "Track":
        whole = cls()
        whole._add_break()
        for track in tracks:
            whole.keys += track.keys
            whole.lines += track.lines
            whole.significant += track.significant
            whole.places += track.places
        return whole

    @classmethod
    def of_file(cls, file: FileDiff) -> tuple["Track", "Track"]:
        old, new = cls(), cls()
        numbers = count()
        for hunk in file.hunks:
            for stays, passage in _passages(hunk.lines):
                place = file.path, next(numbers)
                # In a copied file, removed lines cannot have moved, since the original keeps them.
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
            self.significant += bytes(len(lines))
            return
        in_import = False
        for line in lines:
            key = line.text.lstrip(" \t")
            if in_import:
                is_import, in_import = True, ")" not in key and "}" not in key
            elif is_import := bool(IMPORT.match(key)):
                in_import = key.endswith(("(", "{"))
            self.keys.append(f"{key}\r" if line.ending == "\r\n" else key)
            self.significant.append(line.kind != "context" and not is_import)

    def _add_break(self) -> None:
        self.keys.append(BREAK)
        self.lines.append(Line("context", None, None, ""))
        self.significant.append(False)
        self.places.append(("", 0))


def _passages(lines: Sequence[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Split a hunk into (is context, lines) groups. A few short context lines count as changed."""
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
