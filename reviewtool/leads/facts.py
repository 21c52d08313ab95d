"""What a rule reads from each side of a file, and what is left once the sides are compared."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from reviewtool.leads.excerpts import Passage

# Bounds the cost of pairing in a huge hunk.
_TRIED = 50


@dataclass(frozen=True, slots=True)
class Fact:
    """A dependency, a signature, a skipped test: something that one side holds."""

    name: str
    shown: str  # its value, as a summary shows it
    line: int  # its first changed line, or else its first line
    changed: bool
    identity: Hashable  # equal wherever in the change it moves to
    likeness: Hashable  # equal, within a file, after an edit that does not matter
    key: Hashable  # equal, within a file, when it is the same thing with another value
    hunk: int | None


def fact(
    passage: Passage,
    span: range,
    name: str,
    *,
    identity: Hashable,
    shown: str = "",
    likeness: Hashable = None,
    key: Hashable = None,
) -> Fact:
    changed = next((line for line in span if line in passage.changed), None)
    line, hunk = changed or span.start, passage.hunk_of(span)
    return Fact(name, shown, line, bool(changed), identity, likeness, key, hunk)


class Difference(NamedTuple):
    lost: list[Fact]
    gained: list[Fact]
    changed: list[tuple[Fact, Fact]]


def compare(old: Sequence[Fact], new: Sequence[Fact]) -> Difference:
    left = Difference(list(old), list(new), [])
    # Untouched facts pair off first, so that what is left points at the edit.
    for same in (("identity", "changed"), ("identity",), ("likeness",), ("key",)):
        left = _paired(left.lost, left.gained, attrgetter(*same))
    return left


def excused(found: Difference, excuses: Callable[[Fact, Fact], bool]) -> Difference:
    """Without each gained fact that harmlessly replaces a lost one in its hunk."""
    lost: defaultdict[int | None, list[Fact]] = defaultdict(list)
    for old in found.lost:
        lost[old.hunk].append(old)
    gained = []
    for new in found.gained:
        nearby = lost[new.hunk]
        index = next((n for n, old in enumerate(nearby[:_TRIED]) if excuses(old, new)), None)
        if index is None:
            gained.append(new)
        else:
            del nearby[index]
    return Difference([old for each in lost.values() for old in each], gained, found.changed)


def _paired(old: list[Fact], new: list[Fact], by: Callable[[Fact], Hashable]) -> Difference:
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, before in enumerate(old):
        if (mark := by(before)) is not None:
            waiting[mark].append(index)
    pairs, gained = {}, []
    for after in new:
        if partners := waiting.get(by(after)):
            pairs[partners.popleft()] = after
        else:
            gained.append(after)
    lost = [before for index, before in enumerate(old) if index not in pairs]
    return Difference(lost, gained, [(old[index], after) for index, after in pairs.items()])
