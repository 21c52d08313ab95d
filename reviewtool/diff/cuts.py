"""What is left out of a very long line, so that its changes stay in view."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewtool.base.limits import SHOWN_LINE_CHARS
from reviewtool.diff.words import Span

_AROUND = 60  # characters
_MOST_PLACES = 20


class Cut(NamedTuple):
    start: int
    end: int
    note: str  # "4,000 unchanged characters"


def cuts_in(text: str, changes: Sequence[Span], cited: Sequence[Span] = ()) -> list[Cut]:
    """A line with no known changes keeps its start. A long change keeps both of its ends."""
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
