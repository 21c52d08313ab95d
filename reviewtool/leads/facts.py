"""Facts are what a rule extracts from each side of a file. Comparing the sides gives leads."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence, Set
from operator import attrgetter
from typing import Any

from msgspec import Struct

from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.lead import shortened

# Each new fact is compared with at most this many old ones, which keeps a huge hunk fast.
_TRIED = 20


class Fact(Struct, frozen=True, kw_only=True):
    """Something found on one side of a file, such as a dependency, a test or a guard."""

    name: str
    line: int  # the first changed line of the code found, or else its first line
    changed: Sequence[int]  # the numbers of the changed lines in the code found
    hunk: int | None
    identity: Hashable  # equal for two findings of the same code, wherever each is
    likeness: Hashable = None  # equal for two findings that differ only by harmless edits
    key: Hashable = None  # pairs two versions of one thing, such as a constant with a new value
    kind: str = ""  # what to report if this was added or removed: a name in kinds.toml, or ""
    shown: str = ""  # the value to quote in the warning's summary
    trace: str = ""  # text to look for in other files, to tell whether the code moved there
    marks: Set[str] = frozenset()  # distinctive words, to find the code elsewhere in the change
    words: Set[str] = frozenset()  # for a test, all its words, to recognise a rewrite
    detail: Any = None  # extra data for the rule's own comparison

    @property
    def is_untouched(self) -> bool:
        return not self.changed


def fact(excerpt: Excerpt, span: range, name: str, **fields: Any) -> Fact:
    changed, hunk = excerpt.side.changed_in(span), excerpt.side.hunk_of(span)
    name = shortened(name, 64)
    return Fact(name=name, line=(changed or span)[0], changed=changed, hunk=hunk, **fields)


# Compares an old and a new fact. Returns a kind of lead, "" if harmless, or None if unrelated.
Contrast = Callable[[Fact, Fact], str | None]


# The facts that were lost, those that were gained, and (old, new, kind of lead) for changed ones.
Difference = tuple[list[Fact], list[Fact], list[tuple[Fact, Fact, str]]]


def compare(old: Sequence[Fact], new: Sequence[Fact], contrasts: Sequence[Contrast]) -> Difference:
    """Cancels the facts that both sides have, then pairs the rest by `key`, or else by hunk."""
    lost, gained = ([each for each in side if each.hunk is not None] for side in (old, new))
    # Cancel unchanged lines first, so that among duplicates the edited one is left over.
    for same in (("identity", "is_untouched"), ("identity",), ("likeness",)):
        lost, gained, _ = _paired(lost, gained, attrgetter(*same), lambda *_: "")
    changed = []
    for contrast in contrasts:
        lost, gained, edits = _paired(
            lost, gained, lambda x: (x.key,) if x.key else x.hunk, contrast
        )
        changed += edits
    return lost, gained, changed


def _paired(
    old: list[Fact], new: list[Fact], by: Callable[[Fact], Hashable], contrast: Contrast
) -> Difference:
    waiting: defaultdict[Hashable, deque[Fact]] = defaultdict(deque)
    for before in old:
        waiting[by(before)].append(before)
    gained, changed = [], []
    for after in new:
        partners = waiting[mark] if (mark := by(after)) is not None else deque()
        for index in range(min(len(partners), _TRIED)):
            if (kind := contrast(partners[index], after)) is not None:
                changed += [(partners[index], after, kind)] if kind else []
                del partners[index]
                break
        else:
            gained.append(after)
    lost = sorted((each for rest in waiting.values() for each in rest), key=attrgetter("line"))
    return lost, gained, changed
