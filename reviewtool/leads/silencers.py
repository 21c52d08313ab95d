"""Tells which check a comment such as `type: ignore[override]` silences, and how much of it."""

import re

from reviewtool.leads.facts import Fact

_DIRECTIVE = re.compile(
    r"\W*(.*?(?:ignore|noqa|disable|todo|nolint|nosec|allow|expect|warnings)[\w-]*)(.*)", re.I
)


def directive(fact: Fact) -> str:
    return _parts(fact)[0]


def is_narrower(old: Fact, new: Fact) -> bool:
    """Whether `new` silences nothing that `old` did not. Naming no codes silences them all."""
    (was, old_codes), (now, new_codes) = _parts(old), _parts(new)
    if (was, now) == ("ts-ignore", "ts-expect-error"):
        return True
    return was == now and (not old_codes or (bool(new_codes) and new_codes <= old_codes))


def _parts(fact: Fact) -> tuple[str, set[str]]:
    match = _DIRECTIVE.match(fact.name.partition(" -- ")[0])
    if not match:
        return fact.name, set()
    return re.sub(": ?", ": ", match[1]), set(re.findall(r"[\w@/:-]*\w", match[2].lstrip(":")))
