"""Chooses which parts of a very long line to hide, keeping its changes visible."""

from collections.abc import Sequence

from msgspec import Struct

from reviewtool.base.limits import SHOWN_LINE_CHARS
from reviewtool.diff.words import CharRange

_AROUND = 60  # characters kept visible on each side of a change in a very long line
_MOST_PLACES = 20


class Cut(Struct, frozen=True):
    start: int
    end: int
    note: str  # shown in place of the hidden text: "4,000 unchanged characters"


def cuts_in(text: str, changes: Sequence[CharRange], cited: Sequence[CharRange] = ()) -> list[Cut]:
    """Return the ranges to hide in an overlong line, sparing the text around each change."""
    if len(text) <= SHOWN_LINE_CHARS:
        return []
    places = [*cited, *changes][:_MOST_PLACES]
    half = SHOWN_LINE_CHARS // max(len(places), 1) // 2
    kept = [(0, _AROUND if changes else SHOWN_LINE_CHARS)]
    for start, end in places:
        kept.append((start - _AROUND, min(start + half, end + _AROUND)))
        kept.append((max(end - half, start - _AROUND), end + _AROUND))
    cuts, at = [], 0
    for start, end in (*sorted(kept), (len(text), len(text))):
        if start - at > (_AROUND if changes else 0):
            is_same = changes and not any(a < start and at < b for a, b in changes)
            note = f"{start - at:,} {'unchanged' if is_same else 'more'} characters"
            cuts.append(Cut(at, start, note))
        at = max(at, end)
    return cuts
