"""Says how two pieces of code differ: side by side, or by the first edit when they are long."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from string import ascii_letters

from reviewtool.leads.facts import Fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING

VALUE_CHARS = 32
QUOTED_CHARS = 52
_LEAD_IN = 16

_TOKEN = re.compile(rf" ?(?:{STRING}|[\w@$]+(?:(?:\.|::)\w+)*|[-+*/<>=!&|?]+|\S)")
_KEY = re.compile(rf"(?:{STRING}|[\w.]+) ?(?::|=>?)$")
# Matching takes quadratic time.
_MATCHED_TOKENS = 100


def value_contrast(old: Fact, new: Fact) -> str | None:
    if new.key is None:
        return None
    return f"{new.name} {difference(old.shown or 'any', new.shown or 'any')}"


def difference(before: str, after: str) -> str:
    before, after = " ".join(before.split()), " ".join(after.split())
    if max(len(before), len(after)) <= VALUE_CHARS:
        return f"{before} → {after}"
    context, lost, gained = _first_edit(_TOKEN.findall(before), _TOKEN.findall(after))
    if not (lost and gained):
        return f"loses {shortened(lost)}" if lost else f"gains {shortened(gained)}"
    # Two long strings may differ only near their ends.
    if (shared := shared_start(lost, gained)) > VALUE_CHARS // 2:
        lost, gained = (f"…{each[shared - 8 :]}" for each in (lost, gained))
    key = match[0] if (match := _KEY.search(context[-2 * VALUE_CHARS :])) else ""
    return f"{key} {shortened(lost, VALUE_CHARS)} → {shortened(gained, VALUE_CHARS + 8)}".lstrip()


def edit_of(old: Fact, new: Fact) -> str:
    """Of a statement or a condition. Where the edit alone would not read well, the new code."""
    said = difference(old.code, new.code)
    is_whole = "…" not in said and all(said.count(a) == said.count(b) for a, b in ("()", "[]"))
    return said if is_whole and re.search(r"\w", said) else as_it_is_now(old, new)


def as_it_is_now(old: Fact, new: Fact) -> str:
    """From just before the edit, if that would else be cut off."""
    start = shared_start(old.code, new.code)
    if len(new.code) <= QUOTED_CHARS or start < QUOTED_CHARS // 2:
        return f"now {new.name}"
    start = min(start - _LEAD_IN, len(new.code) - QUOTED_CHARS)
    return f"now …{shortened(new.code[start:].lstrip(ascii_letters), QUOTED_CHARS)}"


def shared_start(a: Sequence[str], b: Sequence[str]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((index for index, (x, y) in pairs if x != y), min(len(a), len(b)))


def _first_edit(old: list[str], new: list[str]) -> tuple[str, str, str]:
    """What stands before it, what it takes out and what it puts in."""
    bare = [[token.strip().replace("'", '"') for token in side] for side in (old, new)]
    start = shared_start(*bare)
    a, b = (side[start : start + _MATCHED_TOKENS] for side in bare)
    # A few tokens that happen to match do not end an edit.
    blocks = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
    end = next(x for x in blocks if x.size > 3 or (x.a + x.size, x.b + x.size) == (len(a), len(b)))
    pieces = old[:start], old[start : start + end.a], new[start : start + end.b]
    context, lost, gained = ("".join(each).strip(" ,") for each in pieces)
    return context, lost, gained
