"""Maps the lines of one version of a file to those of another. Indexes count from 0."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from reviewtool.diff.align import MatchingRun, bit_masks, gaps, matching_runs


class LineMap:
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self._sizes = len(old), len(new)
        self.runs = _ending_at_blank_lines(matching_runs(old, new), old, new)

    def gaps(self) -> Iterator[tuple[range, range]]:
        return gaps(self.runs, *self._sizes)

    def new_index(self, index: int) -> int | None:
        run = self._last_run_from(index)
        return run.new + index - run.old if index < run.old_end else None

    def boundary_before(self, index: int) -> tuple[int, int]:
        """Map old line `index` to (old, new) indexes. A changed line maps to its edit's start."""
        run = self._last_run_from(index)
        offset = min(max(index - run.old, 0), run.size)
        return run.old + offset, run.new + offset

    def boundary_after(self, index: int) -> tuple[int, int]:
        """Map old line `index` to (old, new) indexes. A changed line maps to its edit's end."""
        run = self._last_run_from(index)
        if index < run.old_end:
            return index, run.new + index - run.old
        return next(((run.old, run.new) for run in self.runs if run.old > index), self._sizes)

    def _last_run_from(self, index: int) -> MatchingRun:
        count = bisect_right(self.runs, index, key=lambda run: run.old)
        return self.runs[count - 1] if count else MatchingRun(0, 0, 0)


def edit_distances(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """The edit distance, in lines, from `old` to each prefix of `new`.

    This is Myers' bit-vector algorithm.
    """
    if not old:
        return list(range(len(new) + 1))
    masks, full, last = bit_masks(old), (1 << len(old)) - 1, len(old) - 1
    up, down, distances = full, 0, [len(old)]
    for line in new:
        hits = masks.get(line, 0) | down
        level = (((hits & up) + up) ^ up) | hits
        grew, shrank = down | ~(level | up), up & level
        distances.append(distances[-1] + (grew >> last & 1) - (shrank >> last & 1))
        grew = grew << 1 | 1
        up, down = (shrank << 1 | ~(level | grew)) & full, grew & level & full
    return distances


def _ending_at_blank_lines(
    runs: list[MatchingRun], old: Sequence[str], new: Sequence[str]
) -> list[MatchingRun]:
    """Slide each insertion or deletion up to end at a blank line, if the diff stays equivalent.

    Otherwise a function added above one with the same first lines appears to start inside that one.
    """
    runs = [*runs, MatchingRun(len(old), len(new), 0)]
    for index in range(1, len(runs)):
        above, below = runs[index - 1], runs[index]
        if above.old_end == below.old:
            steps = _steps_to_blank(new, above.new_end, below.new, above.size)
        elif above.new_end == below.new:
            steps = _steps_to_blank(old, above.old_end, below.old, above.size)
        else:
            continue
        runs[index - 1] = MatchingRun(above.old, above.new, above.size - steps)
        runs[index] = MatchingRun(below.old - steps, below.new - steps, below.size + steps)
    return [run for run in runs if run.size]


def _steps_to_blank(lines: Sequence[str], start: int, end: int, room: int) -> int:
    for steps in range(room + 1):
        if not lines[end - steps - 1].strip():
            return steps
        if steps == room or lines[start - steps - 1] != lines[end - steps - 1]:
            break
    return 0
