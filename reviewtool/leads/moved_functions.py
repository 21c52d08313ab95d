"""Follows each function from the old side of a change to the new."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.syntax.function_texts import Function, Functions, functions_of

_NAMESAKES = 30  # more of one name than this are paired in order
# The share of lines that two functions must have in common, with the same name and without.
_ALIKE = 0.3
_VERY_ALIKE = 0.7
_SHORT = 3  # so few lines are alike by chance
_WORDED = re.compile(r"\w(?!\w*$)|\w{4}")  # not a brace, nor an `end`
_NONE = Functions([], frozenset())

_read: WeakKeyDictionary[FileDiff, dict[Side, Functions | None]] = WeakKeyDictionary()


class Placed(NamedTuple):
    path: str
    function: Function


class Pair(NamedTuple):
    old: Placed
    new: Placed

    @property
    def is_same(self) -> bool:
        return _content(self.old) == _content(self.new)


class Followed(Struct, frozen=True):
    """Each function of either side stands once."""

    pairs: list[Pair]
    missing: list[Placed]
    new: list[Placed]


def functions_in(change: Change, file: FileDiff, side: Side) -> Functions | None:
    """None unless all of that side is at hand, and parses."""
    # What a copy lacks is still in the file that it was copied from.
    if not file.has_side(side) or (side == "old" and file.status == "copied"):
        return _NONE
    sides = _read.setdefault(file, {})
    if side not in sides:
        text = change.text(file, side) if file.content == "text" else None
        path = (side == "old" and file.old_path) or file.path
        sides[side] = functions_of(path, text.encode().decode()) if text and text.complete else None
    return sides[side]


def follow(change: Change, files: Iterable[FileDiff]) -> Followed:
    """Among those of the files that parse."""
    old: list[Placed] = []
    new: list[Placed] = []
    for file in files:
        before, after = functions_in(change, file, "old"), functions_in(change, file, "new")
        if before and after:
            old += (Placed(file.path, function) for function in before.all)
            new += (Placed(file.path, function) for function in after.all)
    pairing = _Pairing(old, new)
    # A function that kept its place is that function, even if its old text turns up elsewhere.
    pairing.in_order(lambda each: (_place(each), _content(each)))
    pairing.by_likeness(_place, only_sole=True)
    pairing.in_order(lambda each: (_title(each), _content(each)))
    pairing.by_likeness(lambda each: each.function.owner and _title(each), only_sole=True)
    pairing.in_order(lambda each: (each.function.name, _content(each)))
    pairing.by_likeness(_title)
    pairing.by_likeness(lambda each: each.function.name.strip("_").lower(), least=_ALIKE)
    pairing.in_order(_without_name)
    pairing.by_likeness(lambda each: len(each.function.text) > _SHORT, least=_VERY_ALIKE)
    return Followed(pairing.pairs, [*pairing.old.values()], [*pairing.new.values()])


def _title(each: Placed) -> Hashable:
    return each.function.owner, each.function.name


def _place(each: Placed) -> Hashable:
    return each.path, _title(each)


def _content(each: Placed) -> Hashable:
    return each.function.visibility, each.function.text


def _without_name(each: Placed) -> Hashable:
    name, text = re.escape(each.function.name), each.function.text
    return len(text) > _SHORT and re.sub(rf"(?<!\w){name}(?!\w)", "", "\n".join(text))


class _Pairing:
    """Pairs functions that have the same key. One whose key is false stays as it is."""

    def __init__(self, old: list[Placed], new: list[Placed]) -> None:
        self.old, self.new = dict(enumerate(old)), dict(enumerate(new))
        self.pairs: list[Pair] = []
        self._all = old, new

    def in_order(self, key: Callable[[Placed], Hashable]) -> None:
        for _, old, new in self._groups(key):
            self._take(zip(old, new, strict=False))

    def by_likeness(
        self, key: Callable[[Placed], Hashable], *, only_sole: bool = False, least: float = 0
    ) -> None:
        """`only_sole` leaves out overloads, since one may have left as another came."""
        shared = {each for side in self._all for each in _repeated(map(key, side))}
        for name, old, new in self._groups(key):
            if only_sole and name in shared:
                continue
            is_few = max(len(old), len(new)) <= _NAMESAKES
            tried = [(a, b) for a in old for b in new] if is_few else zip(old, new, strict=False)
            scored = sorted((-_likeness(self.old[a], self.new[b]), a, b) for a, b in tried)
            self._take((a, b) for score, a, b in scored if -score >= least)

    def _groups(
        self, key: Callable[[Placed], Hashable]
    ) -> list[tuple[Hashable, list[int], list[int]]]:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, functions in enumerate((self.old, self.new)):
            for index, each in functions.items():
                groups[key(each)][side].append(index)
        return [(name, old, new) for name, (old, new) in groups.items() if name and old and new]

    def _take(self, pairs: Iterable[tuple[int, int]]) -> None:
        for a, b in pairs:
            if a in self.old and b in self.new:
                self.pairs.append(Pair(self.old.pop(a), self.new.pop(b)))


def _repeated(keys: Iterable[Hashable]) -> Iterator[Hashable]:
    seen = set()
    for key in keys:
        if key in seen:
            yield key
        seen.add(key)


def _likeness(old: Placed, new: Placed) -> float:
    before, after = (
        {line.strip() for line in each.function.text if _WORDED.search(line)} for each in (old, new)
    )
    return 2 * len(before & after) / (len(before) + len(after) or 1)
