"""Computes hunks from two texts, changes their context, and hides white-space changes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from reviewtool.diff.align import MatchingRun, matching_runs
from reviewtool.diff.change import Hunk, Line, Text
from reviewtool.diff.linemap import LineMap

Difference = tuple[range, range]


def compare(old: Sequence[str], new: Sequence[str], *, context: int = 3) -> list[Hunk]:
    return hunks_around(LineMap(old, new).gaps(), old, new, context)


def hunks_around(
    gaps: Iterable[Difference], old: Sequence[str], new: Sequence[str], context: int = 3
) -> list[Hunk]:
    """Group the differing line ranges into hunks, with `context` unchanged lines around each."""
    groups: list[list[Difference]] = []
    for gap in gaps:
        if groups and gap[0].start - groups[-1][-1][0].stop <= 2 * context:
            groups[-1].append(gap)
        else:
            groups.append([gap])
    return [_hunk(old, new, group, context) for group in groups]


def with_context(hunks: Sequence[Hunk], new: Text | None, context: int) -> list[Hunk]:
    """Rebuild the hunks with `context` unchanged lines around each change, taken from `new`."""
    regrouped: list[Hunk] = []
    for stretch in _known_stretches(hunks, new):
        changed = [index for index, line in enumerate(stretch.lines) if line.kind != "context"]
        windows: list[range] = []
        for index in changed:
            start = max(index - context, 0)
            if windows and start <= windows[-1].stop:
                start = windows.pop().start
            windows.append(range(start, index + context + 1))
        regrouped += _cut(stretch, windows)
    # A hunk's heading names the function above it, so keep it only if the hunk's start is the same.
    headings = {(hunk.old_start, hunk.new_start): hunk.heading for hunk in hunks}
    return [
        replace(hunk, heading=headings.get((hunk.old_start, hunk.new_start), ""))
        for hunk in regrouped
    ]


def ignoring_whitespace(hunks: Iterable[Hunk]) -> list[Hunk]:
    """Return the hunks with white-space-only changes turned into context, like `git diff -w`."""
    rediffed = (replace(hunk, lines=tuple(_without_space_changes(hunk.lines))) for hunk in hunks)
    return [hunk for hunk in rediffed if any(line.kind != "context" for line in hunk.lines)]


def without_whitespace(text: str) -> str:
    return "".join(text.split())


def _hunk(old: Sequence[str], new: Sequence[str], group: list[Difference], context: int) -> Hunk:
    lead = min(context, group[0][0].start)
    old_start, new_start = group[0][0].start - lead, group[0][1].start - lead
    old_end = min(group[-1][0].stop + context, len(old))
    new_end = group[-1][1].stop + old_end - group[-1][0].stop
    lines: list[Line] = []
    at = old_start
    for removed, added in (*group, (range(old_end, old_end), range(new_end, new_end))):
        shift = added.start - removed.start
        lines += (Line("context", i + 1, i + shift + 1, old[i]) for i in range(at, removed.start))
        lines += (Line("removed", i + 1, None, old[i]) for i in removed)
        lines += (Line("added", None, j + 1, new[j]) for j in added)
        at = removed.stop
    return _hunk_of(lines, old_start, new_start)


def _known_stretches(hunks: Sequence[Hunk], new: Text | None) -> Sequence[Hunk]:
    """Merge `hunks` into one hunk that spans the whole file, if all of the `new` text is known."""
    if new is None or not new.complete or not hunks:
        return hunks
    ending = next((line.ending for line in hunks[0].lines if line.new and line.ending), "\n")
    lines: list[Line] = []
    old_end = new_end = 0

    def fill(count: int) -> None:
        for offset, text in enumerate(new.lines[new_end : new_end + count], 1):
            lines.append(Line("context", old_end + offset, new_end + offset, text, ending))

    for hunk in hunks:
        fill(hunk.indexes("new").start - new_end)
        lines += hunk.lines
        old_end, new_end = hunk.indexes("old").stop, hunk.indexes("new").stop
    fill(len(new.lines))
    return [_hunk_of(lines, 0, 0)]


def _cut(hunk: Hunk, windows: list[range]) -> Iterator[Hunk]:
    old, new = hunk.indexes("old").start, hunk.indexes("new").start
    at = 0
    for window in windows:
        old, new = old + window.start - at, new + window.start - at
        yield (piece := _hunk_of(hunk.lines[window.start : window.stop], old, new))
        old, new, at = old + piece.old_count, new + piece.new_count, window.stop


def _hunk_of(lines: Sequence[Line], old_before: int, new_before: int) -> Hunk:
    old, new = sum(bool(line.old) for line in lines), sum(bool(line.new) for line in lines)
    return Hunk(old_before + bool(old), old, new_before + bool(new), new, tuple(lines))


def _without_space_changes(lines: Sequence[Line]) -> Iterator[Line]:
    # Re-diff the context lines too, since git often pairs the wrong braces after a re-indent.
    old = [line for line in lines if line.kind != "added"]
    new = [line for line in lines if line.kind != "removed"]
    whole = list(_paired(old, new))
    by_run = [
        line
        for is_context, run in groupby(lines, lambda line: line.kind == "context")
        for line in (run if is_context else _paired_run(list(run)))
    ]
    return iter(whole if len(whole) < len(by_run) else by_run)


def _paired_run(run: list[Line]) -> Iterator[Line]:
    removed = [line for line in run if line.kind == "removed"]
    return _paired(removed, [line for line in run if line.kind == "added"])


def _paired(old: list[Line], new: list[Line]) -> Iterator[Line]:
    runs = matching_runs(*([without_whitespace(line.text) for line in side] for side in (old, new)))
    i = j = 0
    for run in (*runs, MatchingRun(len(old), len(new), 0)):
        yield from (replace(line, kind="removed", new=None) for line in old[i : run.old])
        yield from (replace(line, kind="added", old=None) for line in new[j : run.new])
        i, j = run.old_end, run.new_end
        for before, after in zip(old[run.old : i], new[run.new : j], strict=True):
            yield Line("context", before.old, after.new, after.text, after.ending)
