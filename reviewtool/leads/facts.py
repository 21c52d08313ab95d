"""Diffs what a rule found in a file's old and new text, to see what was lost, added or edited."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence, Set
from operator import attrgetter
from typing import Any

from msgspec import Struct

from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.lead import shortened

# Each rule match in the new code is compared with at most this many in the old code, for speed.
_TRIED = 20


class Fact(Struct, frozen=True, kw_only=True):
    """Something that a rule found in a file's old or new text, such as a dependency or a test."""

    name: str
    line: int  # the matched code's first changed line, or else its first line
    changed: Sequence[int]  # the numbers of the matched code's changed lines
    hunk: int | None
    identity: Hashable  # code matched in the old and new file is unchanged if this value is equal
    likeness: Hashable = None  # if this is equal for old and new code, their edit gets no warning
    key: Hashable = None  # pairs old with new code for comparing; if None, they are paired by hunk
    kind: str = ""  # the warning (in kinds.toml) to give, if any, if this code is added or removed
    shown: str = ""  # the matched value, such as a new limit, to quote in the warning
    trace: str = ""  # text to search other files for, to tell whether the matched code moved
    # The matched code's distinctive words, used to look for it elsewhere in the change.
    keywords: Set[str] = frozenset()
    words: Set[str] = frozenset()  # all the words in a test's body, used to recognise a rewrite
    detail: Any = None  # extra data that the rule uses to compare an old and a new finding

    @property
    def is_untouched(self) -> bool:
        return not self.changed


def fact(excerpt: Excerpt, span: range, name: str, **fields: Any) -> Fact:
    changed, hunk = excerpt.side.changed_in(span), excerpt.side.hunk_of(span)
    name = shortened(name, 64)
    return Fact(name=name, line=(changed or span)[0], changed=changed, hunk=hunk, **fields)


# A function that judges an old and a new finding. It returns the kind of warning to give, "" if the
# edit is harmless, or None if the two are unrelated.
Contrast = Callable[[Fact, Fact], str | None]


# The findings only in the old code, those only in the new, and (old, new, warning kind) for edits.
Difference = tuple[list[Fact], list[Fact], list[tuple[Fact, Fact, str]]]


def compare(old: Sequence[Fact], new: Sequence[Fact], contrasts: Sequence[Contrast]) -> Difference:
    """Diff a rule's findings in the old and new code. Return those lost, gained and edited."""
    lost, gained = ([each for each in side if each.hunk is not None] for side in (old, new))
    # Match findings on unchanged lines first, so that among duplicates the edited one is left over.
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
