"""A lead, and the folding of several findings into one summary."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from reviewtool.diff.change import Side

_ITEMS_SHOWN = 3


@dataclass(frozen=True)
class Lead:
    rule: str
    file: str
    line: int | None  # None when it is about the whole file
    side: Side
    summary: str  # plain text, on one line
    sorts: tuple[str, ...] = field(default=(), compare=False)  # of each finding, if its rule says
    parts: tuple["Lead", ...] = field(default=(), compare=False)  # if it is folded across files

    @property
    def key(self) -> str:
        """Unique in a change. Records name a lead by it, so it never rests on the wording."""
        return f"{self.rule}:{self.file}"


def shortened(text: str, length: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def listed(items: Iterable[str], separator: str = ", ") -> str:
    distinct = list(dict.fromkeys(items))
    rest = len(distinct) - _ITEMS_SHOWN
    # Items parted by semicolons may hold lists of their own.
    more = f"{separator.removeprefix(',')}and {rest:,} more" if rest > 0 else ""
    return separator.join(distinct[:_ITEMS_SHOWN]) + more
