"""Adjusts the first and last lines of moved blocks, so that edits at their edges are shown.

Matching identical lines is not enough. If a function lost its decorator as it moved, the match
would omit that line and hide the loss. A match may also take in the next function's decorator.
"""

from reviewtool.diff.align import MatchingRun
from reviewtool.diff.moves.pool import (
    BLANK,
    LONGEST_EDIT,
    LinePool,
    MatchedBlock,
    aligned,
    is_enough,
)
from reviewtool.diff.moves.track import ATTRIBUTE
from reviewtool.diff.words import likeness

_ALIKE_LINES = 4
_LIKENESS = 0.6
UP, DOWN = -1, 1

Counts = tuple[int, int]  # (number of removed lines, number of added lines)


def settle_edges(blocks: list[MatchedBlock], old: LinePool, new: LinePool) -> None:
    edges = _Edges(old, new)
    for block in blocks:
        edges.trim(block)
    # Extend each moved block over its decorators first, so that no other block takes those lines.
    for step, claim in ((UP, edges.attributes), (DOWN, edges.rest_of_body)):
        for block in blocks:
            edges.extend(block, step, claim(block))
    for claim_at in (edges.alike, edges.left_behind):
        for block in blocks:
            for step in (UP, DOWN):
                edges.extend(block, step, claim_at(block, step))


class _Edges:
    def __init__(self, old: LinePool, new: LinePool) -> None:
        self._old, self._new = old, new
        self._rewritten: set[tuple[str, int]] | None = None

    def trim(self, block: MatchedBlock) -> None:
        """Trim from a moved block's ends any lines that belong to neighbouring code."""
        old, new = self._old, self._new
        start = _own_start(new, block.new)
        first, *rest = [run for run in block.runs if run.new_end > start]
        size = start - first.new
        if size >= 0 and is_enough(new.worth[start : block.new.stop]):
            first = MatchingRun(first.old + size, start, first.size - size)
            old.give_back(range(block.old.start, first.old))
            new.give_back(range(block.new.start, start))
            block.old, block.new = range(first.old, block.old.stop), range(start, block.new.stop)
            block.runs = [first, *rest]
        last = block.runs[-1]
        goes_on = old.depths[block.old.stop] != BLANK or new.depths[block.new.stop] != BLANK
        size = _stray_tail(new, range(last.new, last.new_end)) if goes_on else 0
        if size and is_enough(new.worth[block.new.start : last.new_end - size]):
            old.give_back(block.old[-size:])
            new.give_back(block.new[-size:])
            block.old, block.new = block.old[:-size], block.new[:-size]
            block.runs[-1] = MatchingRun(last.old, last.new, last.size - size)

    def extend(self, block: MatchedBlock, step: int, counts: Counts) -> None:
        if counts == (0, 0):
            return
        old, new = (
            range(lines.start - count, lines.start)
            if step == UP
            else range(lines.stop, lines.stop + count)
            for lines, count in zip((block.old, block.new), counts, strict=True)
        )
        runs = aligned(self._old, self._new, old, new)
        block.runs = runs + block.runs if step == UP else block.runs + runs
        block.old = range(min(old.start, block.old.start), max(old.stop, block.old.stop))
        block.new = range(min(new.start, block.new.start), max(new.stop, block.new.stop))
        self._old.take(old)
        self._new.take(new)

    def attributes(self, block: MatchedBlock) -> Counts:
        return _both(_attributes(self._old, block.old), _attributes(self._new, block.new))

    def rest_of_body(self, block: MatchedBlock) -> Counts:
        return _both(_rest_of_body(self._old, block.old), _rest_of_body(self._new, block.new))

    def alike(self, block: MatchedBlock, step: int) -> Counts:
        """Count the similar line pairs just above or below a moved block, as in a renamed `def`."""
        old, new = self._old, self._new
        i, j = _beyond(block.old, step), _beyond(block.new, step)
        for count in range(_ALIKE_LINES):
            a, b = i + count * step, j + count * step
            if not (
                old.depths[a - step] != BLANK
                and (old.free[a] and old.track.significant[a])
                and (new.free[b] and new.track.significant[b])
                and likeness(old.keys[a], new.keys[b]) >= _LIKENESS
            ):
                return count, count
        return _ALIKE_LINES, _ALIKE_LINES

    def left_behind(self, block: MatchedBlock, step: int) -> Counts:
        """Count the lines next to a moved block that were deleted instead of moving with it."""
        old, new = self._old, self._new
        i, j = _beyond(block.old, step), _beyond(block.new, step)
        if old.depths[i - step] == BLANK or (new.free[j] and new.track.significant[j]):
            return 0, 0
        if self._rewritten is None:
            unmatched = (n for n, is_free in enumerate(new.free) if is_free)
            self._rewritten = {new.track.places[n] for n in unmatched if _is_new_code(new, n)}
        if old.track.places[i] in self._rewritten:
            return 0, 0
        for count in range(LONGEST_EDIT + 1):
            if not (old.free[a := i + count * step] and _is_new_code(old, a)):
                return count, 0
        return 0, 0


def _both(removed: int | None, added: int | None) -> Counts:
    return (0, 0) if removed is None or added is None else (removed, added)


def _beyond(lines: range, step: int) -> int:
    return lines.start - 1 if step == UP else lines.stop


def _is_new_code(pool: LinePool, index: int) -> bool:
    is_own = pool.track.significant[index] and not pool.worth[index]
    return bool(is_own) and not pool.is_closer(index) and any(map(str.isalnum, pool.keys[index]))


def _own_start(pool: LinePool, block: range) -> int:
    """Return the index where a moved block should start, past any tail of the previous function."""
    depths = pool.depths
    texts = [n for n in block[: LONGEST_EDIT + 1] if depths[n] != BLANK]
    for n in texts[1:]:
        if not pool.is_closer(n) and (depths[n] < depths[texts[0]] or pool.is_closer(texts[0])):
            is_start = depths[n - 1] == BLANK and not is_enough(pool.worth[block.start : n])
            return n if is_start and pool.is_changed(n) else block.start
    return block.start


def _stray_tail(pool: LinePool, run: range) -> int:
    size = 0
    for n in reversed(run[1:][-LONGEST_EDIT:]):
        if pool.depths[n] == BLANK or pool.pinned[n]:
            break
        if ATTRIBUTE.match(pool.keys[n]) and pool.depths[n] >= pool.depths[run[-1]]:
            size = run.stop - n
    return size


def _attributes(pool: LinePool, block: range) -> int | None:
    """Count the decorator lines above `block`. None if any is unchanged or part of another move."""
    depth, count = pool.depths[block.start], 0
    for size in range(1, LONGEST_EDIT + 1) if depth != BLANK else ():
        n = block.start - size
        if pool.depths[n] < depth:
            break
        is_attribute = pool.depths[n] == depth and ATTRIBUTE.match(pool.track.lines[n].text)
        if not (pool.free[n] and pool.is_changed(n)):
            return None if is_attribute else count
        count = size if is_attribute else count
    return count


def _rest_of_body(pool: LinePool, block: range) -> int | None:
    """Count the lines from moved `block` to its function's end. None if the move can't take all."""
    depths = pool.depths
    outermost = min(depths[n] for n in block if depths[n] != BLANK)
    count = whole_paragraphs = 0
    opening = None
    for size, n in enumerate(range(block.stop, len(depths)), 1):
        if depths[n] == BLANK:
            if not pool.track.places[n][0]:  # an empty path marks the end of a hunk
                break
            continue
        if depths[n] < outermost + (not pool.is_closer(n)):
            break
        if depths[n - 1] == BLANK:
            opening, whole_paragraphs = depths[n], count
        # After a blank line, code with its own body may be the next method, so stop before it.
        if opening is not None and (depths[n] > opening or pool.pinned[n]):
            return whole_paragraphs
        if not (pool.could_be_edit(range(block.stop, n + 1)) and pool.is_changed(n)):
            return None if opening is None or not pool.is_changed(n) else whole_paragraphs
        count = size
    return count
