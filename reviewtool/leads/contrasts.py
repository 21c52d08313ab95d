"""Says in words how two values differ, when they are too long to show side by side."""

import re
from collections.abc import Iterable
from itertools import takewhile

from reviewtool.base.text import counted
from reviewtool.leads.lead import listed
from reviewtool.leads.lexer import STRING, end_of, items_of, squeezed

VALUE_CHARS = 44

_KEY = re.compile(rf"({STRING}|[\w.:]*\w) ?(?::(?!:)|=>?)")
_OPTIONAL = re.compile(r"(?:=| )…$")


def value_contrast(before: str, after: str) -> str:
    if not all(value.startswith(tuple("([{")) for value in (before, after)):
        return _words_contrast(before, after)
    old, new = ({_key(item): item for item in _split(value)[0]} for value in (before, after))
    changed = [key for key in new if key in old and squeezed(old[key]) != squeezed(new[key])]
    said = _clauses(
        "item",
        ("loses {}", (key for key in old if key not in new)),
        ("gains {}", (key for key in new if key not in old)),
        ("changes the value of {}", changed),
    )
    return said or ("is reordered" if list(old) != list(new) else _words_contrast(before, after))


def signature_contrast(before: str, after: str) -> str:
    (old_items, old_result), (new_items, new_result) = _split(before), _split(after)
    old, new = _optional(old_items), _optional(new_items)
    kept = [name for name in new if name in old]
    was_named, is_named = _after_star(old_items), _after_star(new_items)
    gained = [name for name in new if name not in old]
    positional = [name for name in kept if name not in was_named | is_named]
    said = _clauses(
        "parameter",
        ("loses {}", (name for name in old if name not in new)),
        ("gains {}", (name for name in gained if not new[name])),
        ("gains optional {}", (name for name in gained if new[name])),
        ("now requires {}", (name for name in kept if old[name] and not new[name])),
        ("makes {} optional", (name for name in kept if new[name] and not old[name])),
        ("makes {} keyword-only", (n for n in kept if n in is_named - was_named)),
    )
    reordered = positional != [name for name in old if name in positional]
    clauses = [
        said,
        "reorders its parameters" if reordered else "",
        "returns another type" if squeezed(old_result) != squeezed(new_result) else "",
    ]
    return " and ".join(filter(None, clauses)) or "takes its parameters differently"


def _split(value: str) -> tuple[list[str], str]:
    """The items in the first brackets, and what follows them."""
    end = end_of(value, 1) or len(value)
    return items_of(value[1:end]), value[end + 1 :]


def _key(item: str) -> str:
    return match[1] if (match := _KEY.match(item)) else item


def _optional(parameters: list[str]) -> dict[str, bool]:
    return {_OPTIONAL.sub("", each): each.endswith("…") for each in parameters if each != "*"}


def _after_star(parameters: list[str]) -> set[str]:
    star = next((n for n, each in enumerate(parameters) if each.startswith("*")), len(parameters))
    return set(_optional(parameters[star + 1 :]))


def _clauses(noun: str, *clauses: tuple[str, Iterable[str]]) -> str:
    """Items that are themselves too long to show are counted."""
    said = []
    for wording, each in clauses:
        if items := list(each):
            fits = max(map(len, items)) <= VALUE_CHARS
            said.append(wording.format(listed(items) if fits else counted(len(items), noun)))
    return " and ".join(said)


def _words_contrast(before: str, after: str) -> str:
    old, new = before.split(), after.split()
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    lost, gained = (" ".join(words[start : len(words) - end]) for words in (old, new))
    if not (lost or gained) or max(len(lost), len(gained)) > VALUE_CHARS:
        return "has a new value, too long to show"
    if lost and gained:
        return f"has {gained} in place of {lost}"
    return f"loses {lost}" if lost else f"gains {gained}"


def _shared(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))
