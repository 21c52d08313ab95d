"""Tracks the lines that a comment cites when they are moved into another file."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from reviewtool.anchors.additions import line_hashes, sole_adders
from reviewtool.anchors.passages import has_words, occurrences, shared_passage
from reviewtool.anchors.relocation import CONTEXT, line_map, sole_best
from reviewtool.anchors.sides import citable_text
from reviewtool.diff.change import Change, FileDiff, Text

# Code counts as moved to another file only with this many lines and letters; less may be chance.
_LEAST_LINES = 2
_LEAST_LETTERS = 20
_LINES_BEYOND_CHANCE = 5


class Arrival(Struct, frozen=True):
    file: FileDiff
    start: int
    evidence: int


def traces_of(origin: Text, cited: range, left_behind: Text) -> frozenset[int]:
    """Hash the lines near `origin[cited]` that have left the file. Empty if too few to trace."""
    near = range(max(0, cited.start - CONTEXT), min(len(origin.lines), cited.stop + CONTEXT))
    gone = _gone(origin, near, left_behind)
    return line_hashes(gone) if _is_distinctive(gone) else frozenset()


def possible_targets(
    traces: frozenset[int], home: FileDiff | None, change: Change
) -> list[FileDiff]:
    """Return the files that code may have moved to from `home`, given its line hashes, `traces`."""
    if not traces:
        return []
    paths = Counter(map(sole_adders(change).get, traces))
    targets = (change.by_path[path] for path, n in paths.items() if path and n >= _LEAST_LINES)
    return [file for file in targets if file is not home]


def moved_elsewhere(
    origin: Text, cited: range, left_behind: Text, targets: Sequence[FileDiff], change: Change
) -> Arrival | None:
    """Return the file and line index that the cited lines moved to, or None if it is unclear."""
    arrivals, adders = [], sole_adders(change)
    for file in targets:
        text = citable_text(change, file, "new") or Text(())
        for start in occurrences(origin.lines[cited.start : cited.stop], text.lines):
            passage = shared_passage(origin.lines, cited, text.lines, start, CONTEXT)
            gone = _gone(origin, passage, left_behind)
            arrived = [line for line in gone if adders.get(hash(line)) == file.path]
            # If most of these lines are still in the original file, they were copied and not moved.
            has_left = 2 * len(gone) > sum(has_words(origin.lines[i]) for i in passage)
            is_block = len(arrived) >= _LINES_BEYOND_CHANCE or _is_most_of_what_went(
                origin, cited, passage, left_behind
            )
            if has_left and is_block and _is_distinctive(arrived):
                arrivals.append(Arrival(file, start, len(arrived)))
    return sole_best(arrivals, lambda arrival: arrival.evidence)


def _is_most_of_what_went(origin: Text, cited: range, passage: range, left_behind: Text) -> bool:
    """Whether `passage` covers most of the lines removed from the paragraph around `cited`."""
    first, last = cited.start, cited.stop
    while first > 0 and origin.lines[first - 1].strip():
        first -= 1
    while last < len(origin.lines) and origin.lines[last].strip():
        last += 1
    shared = range(max(first, passage.start), min(last, passage.stop))
    went = _gone(origin, range(first, last), left_behind)
    return 2 * len(_gone(origin, shared, left_behind)) > len(went)


def _gone(origin: Text, indexes: range, left_behind: Text) -> list[str]:
    mapping = line_map(origin, left_behind)
    lines = (origin.lines[index] for index in indexes if mapping.new_index(index) is None)
    return list(filter(has_words, lines))


def _is_distinctive(lines: Sequence[str]) -> bool:
    letters = sum(c.isalnum() for line in lines[:_LEAST_LETTERS] for c in line[:200])
    return len(lines) >= _LEAST_LINES and letters >= _LEAST_LETTERS
