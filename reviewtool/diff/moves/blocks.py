"""Finds moved code by matching consecutive removed lines with consecutive added lines.

A match starts from a few identical lines (a seed), and grows up and down while identical lines
outweigh edited ones. Long seeds are tried first, so that boilerplate cannot split a large block.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from reviewtool.diff.align import MatchingRun
from reviewtool.diff.moves.edges import settle_edges
from reviewtool.diff.moves.pool import (
    LEAST_LINES,
    LONGEST_EDIT,
    LinePool,
    MatchedBlock,
    aligned,
    is_enough,
    pools_of,
)
from reviewtool.diff.moves.track import Track

_SEED_SIZES = (64, 16, 4, 2, 1)
_PLACES_TRIED = 8
_EDITED_LINE_COST = 0.6  # a moved block's score falls this much per edited line; a match adds 1
_EDITS_ON_CREDIT = 4


def find_blocks(old: Track, new: Track) -> list[MatchedBlock]:
    """Match the removed lines (`old`) with the added (`new`). Return blocks in `new`'s order."""
    pools = pools_of(old, new)
    matcher = _Matcher(*pools)
    blocks = [block for size in _SEED_SIZES for block in matcher.blocks(size)]
    blocks = matcher.joined(sorted(blocks, key=lambda block: block.new.start))
    settle_edges(blocks, *pools)
    return blocks


class _Matcher:
    def __init__(self, old: LinePool, new: LinePool) -> None:
        self._old, self._new = old, new
        self._floor = 0

    def blocks(self, size: int) -> Iterator[MatchedBlock]:
        places: dict[int, list[int]] = defaultdict(list)
        for start, seed in reversed(list(self._old.seeds(size))):
            places[seed].append(start)
        self._floor = 0
        for j, seed in self._new.seeds(size):
            if j < self._floor or not (run := self._best_run(places.get(seed, []), j)):
                continue
            before = self._grown(run.old - 1, run.new - 1, -1)
            runs = [*reversed(before), run, *self._grown(run.old_end, run.new_end, 1)]
            if is_enough(worth for run in runs for worth in self._worths(run)):
                block = self._block(runs)
                self._old.take(block.old)
                self._new.take(block.new)
                yield block
                self._floor = runs[-1].new_end
            elif size > 1 or runs[-1].new_end - j > LONGEST_EDIT:
                self._floor = runs[-1].new_end

    def joined(self, blocks: list[MatchedBlock]) -> list[MatchedBlock]:
        """Merge moved blocks that are only a few lines apart at both source and destination."""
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
            above.runs += [*aligned(self._old, self._new, old, new), *below.runs]
            above.old = range(above.old.start, below.old.stop)
            above.new = range(above.new.start, below.new.stop)
        return joined

    def _best_run(self, places: list[int], j: int) -> MatchingRun | None:
        """Return the longest stretch of identical lines through added line `j`, or None.

        `places` lists candidate removed lines. Only 8 are tried, and any already used are dropped.
        """
        tried: list[int] = []
        while places and len(tried) < _PLACES_TRIED:
            if self._old.free[i := places.pop()]:
                tried.append(i)
        places += reversed(tried)
        runs = []
        for i in tried:
            if ahead := self._agreeing(i, j, 1):
                behind = self._agreeing(i - 1, j - 1, -1)
                runs.append(MatchingRun(i - behind, j - behind, behind + ahead))
        here, there = self._new.track.places[j], self._old.track.places
        return max(runs, key=lambda run: (run.size, there[run.old] == here), default=None)

    def _agreeing(self, i: int, j: int, step: int) -> int:
        old, new, start = self._old, self._new, i
        while old.free[i] and new.free[j] and old.keys[i] == new.keys[j] and j >= self._floor:
            i, j = i + step, j + step
        return abs(i - start)

    def _grown(self, i: int, j: int, step: int) -> list[MatchingRun]:
        """Return the identical stretches that continue a moved block past small edits in it.

        Starts at removed line `i` and added line `j`. `step` is 1 for down or -1 for up.
        """
        runs: list[MatchingRun] = []
        kept, credit = 0, 0.0
        while len(runs) - kept < _EDITS_ON_CREDIT and (found := self._after_edit(i, j, step)):
            credit -= _EDITED_LINE_COST * max(abs(found[0] - i), abs(found[1] - j))
            size = self._agreeing(*found, step)
            back = size - 1 if step < 0 else 0
            runs.append(MatchingRun(found[0] - back, found[1] - back, size))
            i, j = found[0] + size * step, found[1] + size * step
            credit += sum(map(bool, self._worths(runs[-1])))
            if credit > 0:
                kept, credit = len(runs), 0
        return runs[:kept]

    def _after_edit(self, i: int, j: int, step: int) -> tuple[int, int] | None:
        """Skip a small edit at removed line `i` and added line `j`, to the next identical pair."""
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
    def _within_edit(pool: LinePool, start: int, step: int) -> list[int]:
        return [index for index in pool.ahead(start, step) if pool.worth[index]][:LEAST_LINES]

    def _worths(self, run: MatchingRun) -> Iterator[int]:
        old, new = self._old.worth[run.old : run.old_end], self._new.worth[run.new : run.new_end]
        return map(min, old, new)

    def _block(self, runs: list[MatchingRun]) -> MatchedBlock:
        """Join runs of identical lines into a moved block. Trim context lines from its ends."""
        filled = runs[:1]
        for above, below in pairwise(runs):
            between = range(above.old_end, below.old), range(above.new_end, below.new)
            filled += [*aligned(self._old, self._new, *between), below]
        for end in (0, -1):
            while not self._is_changed_at(run := filled[end], end):
                step = int(end == 0)
                filled[end] = MatchingRun(run.old + step, run.new + step, run.size - 1)
                if run.size == 1:
                    del filled[end]
        first, last = filled[0], filled[-1]
        return MatchedBlock(range(first.old, last.old_end), range(first.new, last.new_end), filled)

    def _is_changed_at(self, run: MatchingRun, end: int) -> bool:
        offset = end % run.size
        return self._old.is_changed(run.old + offset) and self._new.is_changed(run.new + offset)
