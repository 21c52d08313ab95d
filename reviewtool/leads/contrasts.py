"""Says how two values differ: side by side, or in words when they are too long for that."""

import re
from collections.abc import Iterable
from itertools import takewhile

from reviewtool.base.text import counted
from reviewtool.leads.facts import Fact
from reviewtool.leads.lead import listed, shortened
from reviewtool.leads.lexer import STRING, end_of, items_of, squeezed

VALUE_CHARS = 32

_KEY = re.compile(rf"({STRING}|[\w.:]*\w) ?(?::(?!:)|=>?)")


def value_contrast(old: Fact, new: Fact) -> str | None:
    if new.key is None:
        return None
    before, after = " ".join(old.shown.split()), " ".join(new.shown.split())
    if max(len(before), len(after)) <= VALUE_CHARS:
        return f"{new.name} {before or 'any'} → {after or 'any'}"
    return f"{new.name} {_items_contrast(before, after) or words_contrast(before, after)}"


def _items_contrast(before: str, after: str) -> str:
    if not all(value.startswith(tuple("([{")) for value in (before, after)):
        return ""
    old, new = (
        {_key(item): item for item in items_of(value[1 : end_of(value, 1)])}
        for value in (before, after)
    )
    changed = [key for key in new if key in old and squeezed(old[key]) != squeezed(new[key])]
    said = clauses(
        ("loses {}", (key for key in old if key not in new)),
        ("gains {}", (key for key in new if key not in old)),
        ("changes the value of {}", changed),
    )
    return said or ("is reordered" if list(old) != list(new) else "")


def _key(item: str) -> str:
    return match[1] if (match := _KEY.match(item)) else item


def clauses(*wordings: tuple[str, Iterable[str]]) -> str:
    """Items that are themselves too long to show are counted."""
    said = []
    for wording, each in wordings:
        if items := list(each):
            fits = max(map(len, items)) <= VALUE_CHARS
            said.append(wording.format(listed(items) if fits else counted(len(items), "item")))
    return " and ".join(said)


def words_contrast(before: str, after: str) -> str:
    lost, gained = (shortened(each, 24) for each in differing_words(before, after))
    if lost == gained:
        return "has a new value, too long to show"
    if lost and gained:
        return f"has {gained} in place of {lost}"
    return f"loses {lost}" if lost else f"gains {gained}"


def differing_words(before: str, after: str) -> tuple[str, str]:
    """Each without the start and the end that they share."""
    old, new = before.split(), after.split()
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    return " ".join(old[start : len(old) - end]), " ".join(new[start : len(new) - end])


def _shared(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))
