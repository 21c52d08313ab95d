"""The word diff: finds which words differ between a removed line and its replacement."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, islice, pairwise
from math import sqrt

from reviewtool.base import limits
from reviewtool.diff.align import common_ends, gaps, matching_runs
from reviewtool.diff.change import Line
from reviewtool.diff.tokens import is_unspaced, tokens_of

CharRange = tuple[int, int]

_PAIRED_BY_CHARS = 10_000  # characters per line compared when pairing removed and added lines
_ALIGNED_CHARS = 2 * limits.SHOWN_LINE_CHARS  # longer lines are word-diffed in pieces
_LONGEST_WORD = 200
_LANDMARK = 40  # characters in the substring that is searched for to align two very long lines
_MOST_MARKS = 100
_LEAST_LIKENESS = 0.5
_COMPARISONS_PER_LINE = 16


def changed_words(lines: Sequence[Line]) -> dict[int, list[CharRange]]:
    """Map each edited line's index in `lines` to the character ranges that changed in it.

    In a line too long to show in full, an empty range marks where only the other side has text.
    """
    spans: dict[int, list[CharRange]] = {}
    for _, group in groupby(range(len(lines)), lambda index: lines[index].kind == "context"):
        run = list(group)
        removed = [index for index in run if lines[index].kind == "removed"]
        added = [index for index in run if lines[index].kind == "added"]
        if not (removed and added):
            continue
        old, new = ([lines[index].text for index in side] for side in (removed, added))
        pairs = dict(alike_pairs(old, new))
        # Pair the remaining long lines in order: data such as base64 has no words to compare.
        lone = (
            [index for index, text in enumerate(side) if _is_long(text) and index not in paired]
            for side, paired in ((old, pairs), (new, set(pairs.values())))
        )
        for i, j in (*pairs.items(), *zip(*lone, strict=False)):
            spans[removed[i]], spans[added[j]] = _differences(old[i], new[j])
    return {index: found for index, found in spans.items() if found}


def likeness(old: str, new: str) -> float:
    """How similar two lines are, from 0 (no word in common) to 1."""
    return _Words(old).likeness(_Words(new))


class _Words:
    def __init__(self, text: str) -> None:
        tokens = tokens_of(text[:_PAIRED_BY_CHARS])
        self.words = {token for token in tokens if not token.isspace()}
        if not text.isascii():
            # In scripts without spaces, also compare letter pairs: single letters are too common.
            self.words.update(
                a + b for a, b in pairwise(tokens) if is_unspaced(a) and is_unspaced(b)
            )
        self.weight = _weight(self.words)

    def likeness(self, other: "_Words") -> float:
        shared = _weight(self.words & other.words)
        if not shared:
            return 0
        # Average the Dice and overlap coefficients, so a line still matches after it grows a lot.
        return shared / (self.weight + other.weight) + shared / min(self.weight, other.weight) / 2


def _weight(words: set[str]) -> float:
    return sqrt(sum(map(len, words)) * len(words))


def alike_pairs(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Pair old lines with new ones, keeping their order and maximising total similarity."""
    before, after = [_Words(text) for text in old], [_Words(text) for text in new]
    reach = _COMPARISONS_PER_LINE * max(1, len(new) // len(old))
    best = _BestChains(len(new))
    for i, words in enumerate(before):
        middle = i * len(new) // len(old)
        # Go through the new lines backwards, so that one old line is never paired twice.
        for j in reversed(range(max(0, middle - reach), min(len(new), middle + reach + 1))):
            if (weight := words.likeness(after[j])) >= _LEAST_LIKENESS:
                best.extend(i, j, weight)
    return best.pairs()


class _BestChains:
    """Picks the in-order (old line, new line) pairs with most total weight, with a Fenwick tree."""

    def __init__(self, size: int) -> None:
        # Each node holds the best chain's total weight, and the index of its last pair in `_links`.
        self._tree = [(0.0, -1)] * (size + 1)
        self._links: list[tuple[int, int, int]] = []

    def extend(self, i: int, j: int, weight: float) -> None:
        total, previous = self._before(j)
        node = j + 1
        while node < len(self._tree):
            if total + weight > self._tree[node][0]:
                self._tree[node] = total + weight, len(self._links)
            node += node & -node
        self._links.append((i, j, previous))

    def pairs(self) -> Iterator[tuple[int, int]]:
        _, link = self._before(len(self._tree) - 1)
        while link >= 0:
            i, j, link = self._links[link]
            yield i, j

    def _before(self, node: int) -> tuple[float, int]:
        best = self._tree[0]
        while node:
            if self._tree[node][0] >= best[0]:
                best = self._tree[node]
            node &= node - 1
        return best


def _is_long(text: str) -> bool:
    return len(text) > limits.SHOWN_LINE_CHARS


def _differences(old: str, new: str) -> tuple[list[CharRange], list[CharRange]]:
    # Ignore indentation if the text changed too, so that only the edited words are highlighted.
    keep_indent = old.strip() == new.strip() or _is_long(old) or _is_long(new)
    x, y = (0 if keep_indent else len(text) - len(text.lstrip()) for text in (old, new))
    found = _changes(old[x:], new[y:], x, y)
    changes = list(islice(found, limits.SHOWN_LINE_CHARS))
    if rest := next(found, None):
        changes.append(((rest[0][0], len(old)), (rest[1][0], len(new))))
    return _marks(old, [each for each, _ in changes]), _marks(new, [each for _, each in changes])


def _changes(old: str, new: str, x: int, y: int) -> Iterator[tuple[CharRange, CharRange]]:
    """Yield the (old, new) character ranges that differ, offset by `x` and `y` respectively."""
    if max(len(old), len(new)) <= _ALIGNED_CHARS:
        before, after = _pieces(old), _pieces(new)
        xs, ys = (list(accumulate(map(len, a), initial=b)) for a, b in ((before, x), (after, y)))
        for removed, added in gaps(matching_runs(before, after), len(before), len(after)):
            yield (xs[removed.start], xs[removed.stop]), (ys[added.start], ys[added.stop])
        return
    head, tail = common_ends(old, new)
    if max(head, tail) > _LONGEST_WORD:
        head, tail = max(head - _LONGEST_WORD, 0), max(tail - _LONGEST_WORD, 0)
        middles = old[head : len(old) - tail], new[head : len(new) - tail]
        yield from _changes(*middles, x + head, y + head)
    elif split := _shared_place(old, new):
        i, j = split
        yield from _changes(old[:i], new[:j], x, y)
        yield from _changes(old[i:], new[j:], x + i, y + j)
    else:
        yield (x + head, x + len(old) - tail), (y + head, y + len(new) - tail)


def _shared_place(old: str, new: str) -> tuple[int, int] | None:
    """Find a substring near the middle of both long lines. Return its offset in each, or None."""
    for i in (len(old) // 2, len(old) // 3, len(old) * 2 // 3):
        landmark, near = old[i : i + _LANDMARK], i * len(new) // max(len(old), 1)
        before = new.rfind(landmark, len(new) // 8, near + _LANDMARK)
        after = new.find(landmark, near, len(new) * 7 // 8)
        if len(landmark) == _LANDMARK and (found := [j for j in (before, after) if j > 0]):
            return i, min((abs(j - near), j) for j in found)[1]
    return None


def _pieces(text: str) -> list[str]:
    words = tokens_of(text)
    return [each for word in words for each in (word if len(word) > _LONGEST_WORD else [word])]


def _marks(text: str, changes: list[CharRange]) -> list[CharRange]:
    marks: list[CharRange] = []
    for start, end in changes:
        if start < end or _is_long(text):
            joins = marks and _is_slight(text[marks[-1][1] : start])
            marks.append((marks.pop()[0] if joins else start, end))
    if len(marks) <= _MOST_MARKS:
        return marks
    return [*marks[:_MOST_MARKS], (marks[_MOST_MARKS][0], marks[-1][1])] if _is_long(text) else []


def _is_slight(between: str) -> bool:
    """Whether only spaces, or one Chinese or similar character, lie between two changed words."""
    words = tokens_of(between[:_LONGEST_WORD])
    return len(words) == 1 and (between.isspace() or is_unspaced(words[0]))
