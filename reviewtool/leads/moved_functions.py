"""Pairs each function on the old side of a change with the same function on the new side."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.syntax.function_texts import Function, Functions, functions_of

_MOST_COMPARED = 30  # with more candidates than this, pair functions in order, not by similarity
# The minimum share of common lines for pairing an old and a new function with the same name.
_ALIKE = 0.3
_VERY_ALIKE = 0.7
_SHORT = 3  # functions of up to this many lines are never paired by their text alone
_WORDED = re.compile(r"\w(?!\w*$)|\w{4}")  # matches a line with more than just a brace or an `end`
_NONE = Functions([], frozenset())

_read: WeakKeyDictionary[FileDiff, dict[Side, Functions | None]] = WeakKeyDictionary()


class FileFunction(Struct, frozen=True):
    path: str
    function: Function


class FunctionPair(Struct, frozen=True):
    old: FileFunction
    new: FileFunction
    # True if several old functions of one name became `new`, and `old` is not the first of them.
    is_merged: bool = False

    @property
    def is_same(self) -> bool:
        return _content(self.old) == _content(self.new)


class PairedFunctions(Struct, frozen=True):
    pairs: list[FunctionPair]
    missing: list[FileFunction]
    new: list[FileFunction]


def functions_in(change: Change, file: FileDiff, side: Side) -> Functions | None:
    """Return the functions on one side of a file, or None if it is incomplete or unparsable."""
    # A copied file counts as having no old functions, since the original file still has them.
    if not file.has_side(side) or (side == "old" and file.status == "copied"):
        return _NONE
    sides = _read.setdefault(file, {})
    if side not in sides:
        text = change.text(file, side) if file.content == "text" else None
        path = (side == "old" and file.old_path) or file.path
        sides[side] = functions_of(path, text.encode().decode()) if text and text.complete else None
    return sides[side]


def pair_functions(change: Change, files: Iterable[FileDiff]) -> PairedFunctions:
    old: list[FileFunction] = []
    new: list[FileFunction] = []
    for file in files:
        before, after = functions_in(change, file, "old"), functions_in(change, file, "new")
        if before and after:
            old += (FileFunction(file.path, function) for function in before.all)
            new += (FileFunction(file.path, function) for function in after.all)
    pairing = _Pairing(old, new)
    # Pair old and new functions by the strongest evidence first: the same file, name and text.
    pairing.in_order(lambda each: (_place(each), _content(each)))
    pairing.by_likeness(_place, only_sole=True)
    pairing.in_order(lambda each: (_title(each), _content(each)))
    pairing.by_likeness(lambda each: each.function.owner and _title(each), only_sole=True)
    pairing.in_order(lambda each: (each.function.name, _content(each)))
    pairing.by_likeness(_title)
    pairing.by_likeness(lambda each: each.function.name.strip("_").lower(), least=_ALIKE)
    pairing.in_order(_without_name)
    pairing.by_likeness(lambda each: len(each.function.text) > _SHORT, least=_VERY_ALIKE)
    pairing.merge_leftovers()
    return PairedFunctions(pairing.pairs, [*pairing.old.values()], [*pairing.new.values()])


def _title(each: FileFunction) -> Hashable:
    return each.function.owner, each.function.name


def _place(each: FileFunction) -> Hashable:
    return each.path, _title(each)


def _content(each: FileFunction) -> Hashable:
    return each.function.visibility, each.function.text


def _without_name(each: FileFunction) -> Hashable:
    name, text = re.escape(each.function.name), each.function.text
    return len(text) > _SHORT and re.sub(rf"(?<!\w){name}(?!\w)", "", "\n".join(text))


class _Pairing:
    """Pairs a change's old functions with its new ones in passes, such as by name or by text."""

    def __init__(self, old: list[FileFunction], new: list[FileFunction]) -> None:
        self.old, self.new = dict(enumerate(old)), dict(enumerate(new))
        self.pairs: list[FunctionPair] = []
        self._all = old, new

    def in_order(self, key: Callable[[FileFunction], Hashable]) -> None:
        for _, old, new in self._groups(key):
            self._take(zip(old, new, strict=False))

    def by_likeness(
        self, key: Callable[[FileFunction], Hashable], *, only_sole: bool = False, least: float = 0
    ) -> None:
        """Pair old and new functions with equal `key(f)`, most similar first.

        Skips pairs less similar than `least` and, with `only_sole`, values repeated on one side.
        """
        shared = {
            each for side in self._all for each, n in Counter(map(key, side)).items() if n > 1
        }
        for name, old, new in self._groups(key):
            if only_sole and name in shared:
                continue
            is_few = max(len(old), len(new)) <= _MOST_COMPARED
            tried = [(a, b) for a in old for b in new] if is_few else zip(old, new, strict=False)
            scored = sorted((-_likeness(self.old[a], self.new[b]), a, b) for a, b in tried)
            self._take((a, b) for score, a, b in scored if -score >= least)

    def merge_leftovers(self) -> None:
        """Pair each unmatched old function with a similar edited function of the same name."""
        changed = {pair.new.function.name: pair.new for pair in self.pairs if not pair.is_same}
        for index, old in list(self.old.items()):
            new = changed.get(old.function.name)
            if new and len(old.function.text) > _SHORT and _likeness(old, new) >= _VERY_ALIKE:
                self.pairs.append(FunctionPair(self.old.pop(index), new, is_merged=True))

    def _groups(
        self, key: Callable[[FileFunction], Hashable]
    ) -> list[tuple[Hashable, list[int], list[int]]]:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, functions in enumerate((self.old, self.new)):
            for index, each in functions.items():
                groups[key(each)][side].append(index)
        return [(name, old, new) for name, (old, new) in groups.items() if name and old and new]

    def _take(self, pairs: Iterable[tuple[int, int]]) -> None:
        for a, b in pairs:
            if a in self.old and b in self.new:
                self.pairs.append(FunctionPair(self.old.pop(a), self.new.pop(b)))


def _likeness(old: FileFunction, new: FileFunction) -> float:
    before, after = (
        {line.strip() for line in each.function.text if _WORDED.search(line)} for each in (old, new)
    )
    return 2 * len(before & after) / (len(before) + len(after) or 1)
