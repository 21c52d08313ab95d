"""What a rule reads from each side of a file, and what is left once the sides are compared."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence, Set
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Struct

from reviewtool.leads.excerpts import Passage

# Bounds the cost of pairing in a huge hunk.
_TRIED = 20


class Fact(Struct, frozen=True, kw_only=True):
    """A dependency, a signature, a skipped test: something that one side holds."""

    name: str
    line: int  # its first changed line, or else its first line
    changed: Sequence[int]  # its changed lines
    hunk: int | None
    identity: Hashable  # equal wherever in the file it moves to
    likeness: Hashable = None  # equal after an edit that does not matter
    key: Hashable = None  # equal when it is the same thing with another value
    kind: str = ""  # in kinds.toml: the lead that it is if the other side lacks it, if any
    shown: str = ""  # its value, as a summary shows it
    trace: str = ""  # a word, a string or a line that shows it to have moved to another file
    uses: Set[str] = frozenset()  # names whose removal takes it along
    detail: Any = None  # for its rule's contrast

    @property
    def is_untouched(self) -> bool:
        return not self.changed


def fact(passage: Passage, span: range, name: str, **fields: Any) -> Fact:
    changed, hunk = passage.side.changed_in(span), passage.side.hunk_of(span)
    return Fact(name=name, line=(changed or span)[0], changed=changed, hunk=hunk, **fields)


# The kind of lead that an edit is: "" if it is harmless, and None if the two facts are unrelated.
Contrast = Callable[[Fact, Fact], str | None]


class Difference(NamedTuple):
    lost: list[Fact]
    gained: list[Fact]
    changed: list[tuple[Fact, Fact, str]]


def compare(old: Sequence[Fact], new: Sequence[Fact], contrasts: Sequence[Contrast]) -> Difference:
    """Facts with no key are tried against the others in their hunk."""
    lost, gained = ([each for each in side if each.hunk is not None] for side in (old, new))
    # Untouched facts pair off first, so that what is left points at the edit.
    for same in (("identity", "is_untouched"), ("identity",), ("likeness",)):
        lost, gained, _ = _paired(lost, gained, attrgetter(*same), lambda *_: "")
    changed = []
    for contrast in contrasts:
        lost, gained, edits = _paired(
            lost, gained, lambda x: (x.key,) if x.key else x.hunk, contrast
        )
        changed += edits
    return Difference(lost, gained, changed)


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
    return Difference(lost, gained, changed)
