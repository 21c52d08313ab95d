"""Pairs stretches of removed lines with the added lines that they became.

A block starts from a seed of equal lines, and grows both ways for as long as what agrees
outweighs what was edited. Long seeds go first, so that boilerplate cannot take a line from the
block that it belongs to. Each seed tries a few places, and a round passes each line once.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from reviewtool.diff.align import Run, matching_runs
from reviewtool.diff.moves.track import BREAK, Track
from reviewtool.diff.words import likeness

# What a block must hold, beside braces and imports.
LEAST_LINES = 3
LEAST_LETTERS = 40

_SEED_SIZES = (64, 16, 4, 2, 1)
_PLACES_TRIED = 8
_LONGEST_EDIT = 12
_EDITED_LINE_COST = 0.6  # where a line that agrees earns 1
_EDITS_ON_CREDIT = 4
_EDGE_LINES = 4
_EDGE_LIKENESS = 0.6
_NOT_LETTERS = re.compile(r"[\W_]+")
_PUNCTUATION_WORDS = {"end", "else", "fi", "done", "esac", "try", "break", "return", "pass"}


class Block(Struct):
    """By indexes into the tracks. The runs are equal but for indentation."""

    old: range
    new: range
    runs: list[Run]


def find_blocks(old: Track, new: Track) -> list[Block]:
    """In the order of the added lines."""
    letters = {key: _letters(key) for key in set(old.keys).intersection(new.keys)}
    matcher = _Matcher(_Pool(old, letters), _Pool(new, letters))
    blocks = [block for size in _SEED_SIZES for block in matcher.blocks(size)]
    blocks = matcher.joined(sorted(blocks, key=lambda block: block.new.start))
    for block in blocks:
        matcher.take_edited_edges(block)
    return blocks


def _letters(key: str) -> int:
    letters = _NOT_LETTERS.sub("", key)
    return 0 if letters in _PUNCTUATION_WORDS else len(letters)


class _Pool:
    """A track, and which of its lines are still to be had."""

    def __init__(self, track: Track, letters: dict[str, int]) -> None:
        self.keys, self.track = track.keys, track
        self.free = bytearray(map(BREAK.__ne__, track.keys))
        self._shared = bytearray(map(letters.__contains__, track.keys))
        # The letters of a line that speaks for a move, being on the other side too. Else 0.
        self.worth = [
            telling and letters.get(key, 0)
            for key, telling in zip(track.keys, track.telling, strict=True)
        ]
        self._starts = [index for index, worth in enumerate(self.worth) if worth]

    def seeds(self, size: int) -> Iterator[tuple[int, int]]:
        """Where `size` lines in a row might have moved, and their hash."""
        self._starts = [start for start in self._starts if self.free[start]]
        for start in self._starts:
            end = start + size
            if self._shared.find(0, start, end) < 0 and self.free.find(0, start, end) < 0:
                yield start, hash(tuple(self.keys[start:end]))

    def ahead(self, start: int, step: int) -> Iterator[int]:
        """The free lines that an edit from here could end at."""
        for index in range(start, start + step * (_LONGEST_EDIT + 1), step):
            if not self.free[index]:
                return
            yield index

    def could_be_edit(self, lines: range) -> bool:
        is_short = 0 <= lines.stop - lines.start <= _LONGEST_EDIT
        return is_short and all(self.free[lines.start : lines.stop])

    def is_changed(self, index: int) -> bool:
        return self.track.lines[index].kind != "context"

    def take(self, lines: range) -> None:
        self.free[lines.start : lines.stop] = bytes(len(lines))


class _Matcher:
    def __init__(self, old: _Pool, new: _Pool) -> None:
        self._old, self._new = old, new
        self._floor = 0  # added lines before this were already looked at in this round

    def blocks(self, size: int) -> Iterator[Block]:
        places: dict[int, list[int]] = defaultdict(list)
        for start, seed in reversed(list(self._old.seeds(size))):
            places[seed].append(start)
        self._floor = 0
        for j, seed in self._new.seeds(size):
            if j < self._floor or not (run := self._best_run(places.get(seed, []), j)):
                continue
            before = self._grown(run.old - 1, run.new - 1, -1)
            runs = [*reversed(before), run, *self._grown(run.old_end, run.new_end, 1)]
            if self._is_enough(runs):
                block = self._block(runs)
                self._old.take(block.old)
                self._new.take(block.new)
                yield block
                self._floor = runs[-1].new_end
            elif size > 1 or runs[-1].new_end - j > _LONGEST_EDIT:
                self._floor = runs[-1].new_end

    def joined(self, blocks: list[Block]) -> list[Block]:
        """Neighbours at both ends are one block, if no other has claimed what lies between."""
        joined = blocks[:1]
        for below in blocks[1:]:
            above = joined[-1]
            old, new = (
                range(above.old.stop, below.old.start),
                range(above.new.stop, below.new.start),
            )
            if not (self._old.could_be_edit(old) and self._new.could_be_edit(new)):
                joined.append(below)
                continue
            self._old.take(old)
            self._new.take(new)
            above.runs += [*self._aligned(old, new), *below.runs]
            above.old = range(above.old.start, below.old.stop)
            above.new = range(above.new.start, below.new.stop)
        return joined

    def take_edited_edges(self, block: Block) -> None:
        """Adds first and last lines that were edited, such as the name of a function."""
        before = self._alike(block.old.start - 1, block.new.start - 1, -1)
        after = self._alike(block.old.stop, block.new.stop, 1)
        old = range(block.old.start - before, block.old.stop + after)
        new = range(block.new.start - before, block.new.stop + after)
        block.runs = [
            *self._aligned(range(old.start, block.old.start), range(new.start, block.new.start)),
            *block.runs,
            *self._aligned(range(block.old.stop, old.stop), range(block.new.stop, new.stop)),
        ]
        block.old, block.new = old, new
        self._old.take(old)
        self._new.take(new)

    def _best_run(self, places: list[int], j: int) -> Run | None:
        """Places that are taken are dropped for good, so that none is passed over twice."""
        tried: list[int] = []
        while places and len(tried) < _PLACES_TRIED:
            if self._old.free[i := places.pop()]:
                tried.append(i)
        places += reversed(tried)
        runs = []
        for i in tried:
            if ahead := self._agreeing(i, j, 1):
                behind = self._agreeing(i - 1, j - 1, -1)
                runs.append(Run(i - behind, j - behind, behind + ahead))
        here, there = self._new.track.places[j], self._old.track.places
        return max(runs, key=lambda run: (run.size, there[run.old] == here), default=None)

    def _agreeing(self, i: int, j: int, step: int) -> int:
        old, new, start = self._old, self._new, i
        while old.free[i] and new.free[j] and old.keys[i] == new.keys[j] and j >= self._floor:
            i, j = i + step, j + step
        return abs(i - start)

    def _grown(self, i: int, j: int, step: int) -> list[Run]:
        """The runs beyond the edits from here on, nearest first, as far as they pay for them."""
        runs: list[Run] = []
        kept, credit = 0, 0.0
        while len(runs) - kept < _EDITS_ON_CREDIT and (found := self._after_edit(i, j, step)):
            credit -= _EDITED_LINE_COST * max(abs(found[0] - i), abs(found[1] - j))
            size = self._agreeing(*found, step)
            back = size - 1 if step < 0 else 0
            runs.append(Run(found[0] - back, found[1] - back, size))
            i, j = found[0] + size * step, found[1] + size * step
            credit += sum(map(bool, self._worths(runs[-1])))
            if credit > 0:
                kept, credit = len(runs), 0
        return runs[:kept]

    def _after_edit(self, i: int, j: int, step: int) -> tuple[int, int] | None:
        """The nearest lines that agree again."""
        old, new = self._old, self._new
        nearest: dict[str, int] = {}
        for b in self._within_edit(new, j, step):
            if b >= self._floor:
                nearest.setdefault(new.keys[b], b)
        pairs = [
            (a, nearest[key])
            for a in self._within_edit(old, i, step)
            if (key := old.keys[a]) in nearest
        ]
        return min(pairs, key=lambda pair: step * sum(pair), default=None)

    @staticmethod
    def _within_edit(pool: _Pool, start: int, step: int) -> list[int]:
        """An edit does not pass over so many lines that they could be a block of their own."""
        return [index for index in pool.ahead(start, step) if pool.worth[index]][:LEAST_LINES]

    def _worths(self, run: Run) -> Iterator[int]:
        old, new = self._old.worth[run.old : run.old_end], self._new.worth[run.new : run.new_end]
        return map(min, old, new)

    def _is_enough(self, runs: list[Run]) -> bool:
        worths = [worth for run in runs for worth in self._worths(run) if worth]
        return len(worths) >= LEAST_LINES and sum(worths) >= LEAST_LETTERS

    def _block(self, runs: list[Run]) -> Block:
        """With the braces and blank lines inside its edits matched, and no context at its ends."""
        filled = runs[:1]
        for above, below in pairwise(runs):
            between = range(above.old_end, below.old), range(above.new_end, below.new)
            filled += [*self._aligned(*between), below]
        for end in (0, -1):
            while not self._is_changed_at(run := filled[end], end):
                step = int(end == 0)
                filled[end] = Run(run.old + step, run.new + step, run.size - 1)
                if run.size == 1:
                    del filled[end]
        first, last = filled[0], filled[-1]
        return Block(range(first.old, last.old_end), range(first.new, last.new_end), filled)

    def _is_changed_at(self, run: Run, end: int) -> bool:
        offset = end % run.size
        return self._old.is_changed(run.old + offset) and self._new.is_changed(run.new + offset)

    def _aligned(self, old: range, new: range) -> list[Run]:
        keys = self._old.keys[old.start : old.stop], self._new.keys[new.start : new.stop]
        return [Run(old.start + a, new.start + b, size) for a, b, size in matching_runs(*keys)]

    def _alike(self, i: int, j: int, step: int) -> int:
        """How many lines from here on are versions of each other, within the paragraph."""
        old, new = self._old, self._new
        for count in range(_EDGE_LINES):
            a, b = i + count * step, j + count * step
            if not (
                old.keys[a - step].strip()
                and (old.free[a] and old.track.telling[a])
                and (new.free[b] and new.track.telling[b])
                and likeness(old.keys[a], new.keys[b]) >= _EDGE_LIKENESS
            ):
                return count
        return _EDGE_LINES
