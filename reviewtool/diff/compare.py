"""Hunks from two texts, and hunks without their changes of white space."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from reviewtool.diff.align import Run, matching_runs
from reviewtool.diff.change import Hunk, Line
from reviewtool.diff.linemap import LineMap

Gap = tuple[range, range]


def compare(old: Sequence[str], new: Sequence[str], *, context: int = 3) -> list[Hunk]:
    groups: list[list[Gap]] = []
    for gap in LineMap(old, new).gaps():
        if groups and gap[0].start - groups[-1][-1][0].stop <= 2 * context:
            groups[-1].append(gap)
        else:
            groups.append([gap])
    return [_hunk(old, new, group, context) for group in groups]


def ignoring_whitespace(hunks: Iterable[Hunk]) -> list[Hunk]:
    """Lines that differ only in white space become context, with their new text."""
    calmed = (replace(hunk, lines=tuple(_calmed(hunk.lines))) for hunk in hunks)
    return [hunk for hunk in calmed if any(line.kind != "context" for line in hunk.lines)]


def without_whitespace(text: str) -> str:
    return "".join(text.split())


def _hunk(old: Sequence[str], new: Sequence[str], group: list[Gap], context: int) -> Hunk:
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
    old_count, new_count = old_end - old_start, new_end - new_start
    return Hunk(
        old_start + bool(old_count), old_count, new_start + bool(new_count), new_count, tuple(lines)
    )


def _calmed(lines: Sequence[Line]) -> Iterator[Line]:
    # Context is matched again too: in a re-indented block, git pairs a brace with the wrong one.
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
    for run in (*runs, Run(len(old), len(new), 0)):
        yield from (line._replace(kind="removed", new=None) for line in old[i : run.old])
        yield from (line._replace(kind="added", old=None) for line in new[j : run.new])
        i, j = run.old_end, run.new_end
        for before, after in zip(old[run.old : i], new[run.new : j], strict=True):
            yield Line("context", before.old, after.new, after.text, after.ending)
