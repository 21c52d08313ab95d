"""Tells whether a suggested edit has been applied, by looking at the file's current text."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from msgspec import Struct

from reviewtool.anchors.anchor import EditState
from reviewtool.anchors.passages import shared_passage
from reviewtool.anchors.relocation import line_map, relocate
from reviewtool.diff.align import common_ends
from reviewtool.diff.change import Text

# Sentinel lines that pad a file's text, so that every real line has a line above and below it.
_TOP, _BOTTOM = "\ntop", "\nbottom"
_REMNANT_LIKENESS = 0.8
_LINES_WEIGHED = 30


class EditLocation(Struct, frozen=True):
    state: EditState
    from_line: int | None = None  # the edit's current first line; for a deletion, the line above
    to_line: int | None = None


class _Version(Struct, frozen=True):
    """A file before or after a suggested edit, and the range of lines that the edit covers."""

    text: Text
    place: range

    @property
    def lines(self) -> tuple[str, ...]:
        return self.text.lines[self.place.start : self.place.stop]


def locate_edit(
    origin: Text, from_line: int, to_line: int, proposed: Sequence[str], today: Text
) -> EditLocation:
    if not 1 <= from_line <= to_line <= len(origin.lines):
        return EditLocation("neither")
    lines, now = (_TOP, *origin.lines, _BOTTOM), Text((_TOP, *today.lines, _BOTTOM))
    before = _Version(Text(lines), range(from_line, to_line + 1))
    after = _Version(
        Text((*lines[:from_line], *proposed, *lines[to_line + 1 :])),
        range(from_line, from_line + len(proposed)),
    )
    undone, done = _find(before, now), _find(after, now)
    if (
        undone is not None
        and done is not None
        and not _fits_better(after, done, before, undone, now)
    ):
        done = None
    if done is not None:
        if _is_part(after, before) and _was_replaced(after, done, before, now):
            return EditLocation("neither")
        if done:
            return EditLocation("proposed", done.start, done.stop - 1)
        neighbour = max(done.start - 1, 1) if today.lines else None
        return EditLocation("proposed", neighbour, neighbour)
    if undone is None or (_is_part(before, after) and _has_remnant(before, undone, after, now)):
        return EditLocation("neither")
    return EditLocation("original", undone.start, undone.stop - 1)


def _find(version: _Version, now: Text) -> range | None:
    start = (
        relocate(version.text, version.place, now, alone=False)
        if version.place
        else _find_seam(version, now)
    )
    return None if start is None else range(start, start + len(version.place))


def _find_seam(version: _Version, now: Text) -> int:
    """Return the index in `now` of the point where a suggested edit deletes lines."""
    at = version.place.start
    both = relocate(version.text, range(at - 1, at + 1), now)
    if both is not None:
        return both + 1
    mapping = line_map(version.text, now)
    below = mapping.new_index(at)
    if below is not None and mapping.new_index(at - 1) is None:
        return below
    return mapping.boundary_before(at - 1)[1] + (mapping.new_index(at - 1) is not None)


def _fits_better(after: _Version, done: range, before: _Version, undone: range, now: Text) -> bool:
    """Whether `now` is closer to the file with the suggested edit (`after`) than without it."""
    if after.text == now or before.text == now:
        return after.text == now
    explained, rival = _passage(after, done, now), _passage(before, undone, now)
    is_apart = explained.stop <= undone.start or undone.stop <= explained.start
    if is_apart and not _is_part(after, before) and not _is_part(before, after):
        return False  # the file has both the proposed and the original text, so it is unapplied
    if len(explained) != len(rival):
        return len(explained) > len(rival)
    return _differing_lines(after, now) < _differing_lines(before, now)


def _passage(version: _Version, found: range, now: Text) -> range:
    lines, shift = version.text.lines, found.start - version.place.start
    passage = shared_passage(lines, version.place, now.lines, found.start, len(lines))
    return range(passage.start + shift, passage.stop + shift)


def _differing_lines(version: _Version, now: Text) -> int:
    return sum(len(old) + len(new) for old, new in line_map(version.text, now).gaps())


def _is_part(version: _Version, other: _Version) -> bool:
    return sum(common_ends(version.lines, other.lines)) == len(version.lines)


def _was_replaced(after: _Version, done: range, before: _Version, now: Text) -> bool:
    """Whether the lines that a suggested edit deletes were rewritten in `now`, and not deleted."""
    head, _ = common_ends(after.lines, before.lines)
    gaps = line_map(after.text, now).gaps()
    seam = after.place.start + head
    is_filled = any(
        not old and (old.start, new.start) == (seam, done.start + head) for old, new in gaps
    )
    return is_filled or _has_remnant(after, done, before, now)


def _has_remnant(version: _Version, found: range, other: _Version, now: Text) -> bool:
    """Whether `now` has, next to `found`, a near copy of a line in `other` but not in `version`."""
    extra = [*(Counter(other.lines) - Counter(version.lines))][:_LINES_WEIGHED]
    for old, new in line_map(version.text, now).gaps():
        is_here = old.start <= version.place.stop and version.place.start <= old.stop
        if not (is_here and new.start <= found.stop and found.start <= new.stop):
            continue
        neighbours = [version.text.lines[index] for index in old[:_LINES_WEIGHED]]
        known = [_gist(line) for line in (*extra, *neighbours)]
        for index in new[:_LINES_WEIGHED]:
            closest = get_close_matches(_gist(now.lines[index]), known, 1, _REMNANT_LIKENESS)
            if closest and closest[0] and closest[0] not in known[len(extra) :]:
                return True
    return False


def _gist(line: str) -> str:
    return line.strip()[:150]
