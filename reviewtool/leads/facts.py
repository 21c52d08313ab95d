"""Compares the `Fact`s (code matched by a rule for risky edits) in a file's old and new text."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence, Set
from operator import attrgetter
from typing import Any

from msgspec import Struct

from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.lead import shortened

# To find an edited piece of code's old version, at most this many candidates are tried, for speed.
_TRIED = 20


class Fact(Struct, frozen=True, kw_only=True):
    """A piece of code, such as a test or a dependency, that a rule for risky edits has matched."""

    name: str
    line: int  # the matched code's first changed line, or else its first line
    changed: Sequence[int]  # the numbers of the matched code's changed lines
    hunk: int | None
    identity: Hashable  # old and new code with the same value here counts as unchanged
    likeness: Hashable = None  # like `identity`, but looser: a match means a harmless edit
    key: Hashable = None  # pairs old code with its edited version; if None, they pair by hunk
    kind: str = ""  # the warning (in kinds.toml) to give, if any, if this code is added or removed
    shown: str = ""  # the matched value, such as a new limit, to quote in the warning
    trace: str = ""  # text to search other files for, to tell whether the matched code moved
    # The matched code's distinctive words, used to look for it elsewhere in the change.
    keywords: Set[str] = frozenset()
    words: Set[str] = frozenset()  # all the words in a test's body, used to recognise a rewrite
    detail: Any = None  # extra data for the function that compares this code's old and new version

    @property
    def is_untouched(self) -> bool:
        return not self.changed


def fact(excerpt: Excerpt, span: range, name: str, **fields: Any) -> Fact:
    changed, hunk = excerpt.side.changed_in(span), excerpt.side.hunk_of(span)
    name = shortened(name, 64)
    return Fact(name=name, line=(changed or span)[0], changed=changed, hunk=hunk, **fields)


# Compares two `Fact`s: a piece of old code and one of new. Returns the kind of warning to show the
# reviewer, "" if the edit is harmless, or None if the new code is not a version of the old.
Contrast = Callable[[Fact, Fact], str | None]


# The result of comparing old with new code: (removed, added, edited). Each edited item is
# (old version, new version, the kind of warning to show).
Difference = tuple[list[Fact], list[Fact], list[tuple[Fact, Fact, str]]]


def compare(old: Sequence[Fact], new: Sequence[Fact], contrasts: Sequence[Contrast]) -> Difference:
    """Pair old with new pieces of code. Return the removed, the added and the riskily edited."""
    lost, gained = ([each for each in side if each.hunk is not None] for side in (old, new))
    # Drop code that is in both versions. Match unchanged lines first, so that if code occurs
    # twice, the copy that was edited is the one left to report.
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
