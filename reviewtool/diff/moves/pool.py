"""Tracks which changed lines are still unmatched during the search for moved code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from reviewtool.diff.align import MatchingRun, matching_runs
from reviewtool.diff.moves.track import BREAK, Track

# The minimum lines and letters for a block to count as moved. Braces and imports are not counted.
LEAST_LINES = 3
LEAST_LETTERS = 40
LONGEST_EDIT = 12
BLANK = -1  # stands in for the indentation depth of a blank line

_NOT_LETTERS = re.compile(r"[\W_]+")
_PUNCTUATION_WORDS = {"end", "else", "fi", "done", "esac", "try", "break", "return", "pass"}
_CLOSER = re.compile(r"\s*(?:[)\]}]|</|(?:end|fi|done|esac)\b)")
_NESTING = 8  # functions and other blocks nested deeper than this are not matched as a whole


class MatchedBlock(Struct):
    """A range of removed lines, and the added lines that it became, as indexes into a `Track`."""

    old: range
    new: range
    runs: list[MatchingRun]


class LinePool:
    """All the removed, or all the added, lines of a change, and which are still unmatched."""

    def __init__(self, track: Track, letters: dict[str, int]) -> None:
        self.keys, self.track = list(track.keys), track
        self.free = bytearray(map(BREAK.__ne__, track.keys))
        self.depths = [_depth(line.text) for line in track.lines]
        self._shared = bytearray(map(letters.__contains__, track.keys))
        self.pinned = bytearray(len(track.keys))
        # Each line's weight as evidence of a move: its letter count if both removed and added.
        self.worth = [
            significant and letters.get(key, 0)
            for key, significant in zip(track.keys, track.significant, strict=True)
        ]
        self._starts = [index for index, worth in enumerate(self.worth) if worth]

    def seeds(self, size: int) -> Iterator[tuple[int, int]]:
        """Yield (index, hash) for each window of `size` unmatched lines that could have moved."""
        self._starts = [start for start in self._starts if self.free[start]]
        for start in self._starts:
            end = start + size
            if self._shared.find(0, start, end) < 0 and self.free.find(0, start, end) < 0:
                yield start, hash(tuple(self.keys[start:end]))

    def ahead(self, start: int, step: int) -> Iterator[int]:
        """Yield the indexes of the next few unmatched lines from `start`, down (1) or up (-1)."""
        for index in range(start, start + step * (LONGEST_EDIT + 1), step):
            if not self.free[index]:
                return
            yield index
            if self.pinned[index] and self.worth[index]:
                return

    def could_be_edit(self, lines: range) -> bool:
        is_short = 0 <= lines.stop - lines.start <= LONGEST_EDIT
        return is_short and all(self.free[lines.start : lines.stop])

    def is_changed(self, index: int) -> bool:
        return self.track.lines[index].kind != "context"

    def is_closer(self, index: int) -> bool:
        return bool(_CLOSER.match(self.track.lines[index].text))

    def take(self, lines: range) -> None:
        self.free[lines.start : lines.stop] = bytes(len(lines))

    def give_back(self, lines: range) -> None:
        self.free[lines.start : lines.stop] = b"\1" * len(lines)

    def units(self) -> dict[tuple[str, ...], list[range]]:
        """Map the text of each function, class or paragraph that may have moved to its ranges."""
        units = defaultdict(list)
        for lines in self._unit_ranges():
            cut = slice(lines.start, lines.stop)
            if self._shared.find(0, cut.start, cut.stop) < 0 and is_enough(self.worth[cut]):
                units[tuple(self.keys[cut])].append(lines)
        return units

    def pin(self, lines: range, name: int) -> None:
        for index in lines:
            self.keys[index] += f"\n{name}"
            self.pinned[index] = True

    def _unit_ranges(self) -> Iterator[range]:
        """Yield the index range of each block: a line, and the more indented lines below it."""
        depths = self.depths
        around: list[int] = []
        last = 0
        for index, depth in enumerate(depths):
            is_break = not self.free[index]
            if depth == BLANK and not is_break:
                continue
            is_closer = self.is_closer(index)
            starts = not is_closer and (
                depths[index - 1] != depth or not around or self.is_closer(index - 1)
            )
            while around and (is_break or depths[around[-1]] > depth - starts):
                yield range(around.pop(), last + 1)
            if starts and not is_break and len(around) < _NESTING:
                around.append(index)
            last = index


def pools_of(old: Track, new: Track) -> tuple[LinePool, LinePool]:
    """Return the pools of removed and of added lines, with exact moves already paired.

    A function or paragraph that is removed once and added once is paired first. Otherwise a test
    that resembles its neighbour could be mistaken for an edited version of that neighbour.
    """
    letters = {key: _letters(key) for key in set(old.keys).intersection(new.keys) - {BREAK}}
    before, after = LinePool(old, letters), LinePool(new, letters)
    removed, added = before.units(), after.units()
    twins = [
        (removed[text][0], places[0])
        for text, places in added.items()
        if len(places) == len(removed.get(text, ())) == 1
    ]
    for name, (source, target) in enumerate(sorted(twins, key=lambda twin: -len(twin[0]))):
        if not (before.pinned[source.start] or after.pinned[target.start]):
            before.pin(source, name)
            after.pin(target, name)
    return before, after


def is_enough(worths: Iterable[int]) -> bool:
    significant = [worth for worth in worths if worth]
    return len(significant) >= LEAST_LINES and sum(significant) >= LEAST_LETTERS


def aligned(old: LinePool, new: LinePool, removed: range, added: range) -> list[MatchingRun]:
    keys = old.keys[removed.start : removed.stop], new.keys[added.start : added.stop]
    return [
        MatchingRun(removed.start + run.old, added.start + run.new, run.size)
        for run in matching_runs(*keys)
    ]


def _letters(key: str) -> int:
    letters = _NOT_LETTERS.sub("", key)
    return 0 if letters in _PUNCTUATION_WORDS else len(letters)


def _depth(text: str) -> int:
    return len(text) - len(rest) if (rest := text.lstrip()) else BLANK
