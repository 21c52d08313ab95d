"""The words that changed between a removed line and the added line that replaced it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, islice, pairwise
from math import sqrt

from reviewtool.base import limits
from reviewtool.diff.align import common_ends, gaps, matching_runs
from reviewtool.diff.change import Line
from reviewtool.diff.tokens import is_unspaced, tokens_of

Span = tuple[int, int]

_PAIRED_BY_CHARS = 10_000  # from the start of a line
_ALIGNED_CHARS = 2 * limits.SHOWN_LINE_CHARS  # of each line, at a time
_LONGEST_WORD = 200
_LANDMARK = 40  # characters by which a place in one long line is found in the other
_MOST_MARKS = 100
_LEAST_LIKENESS = 0.5
_COMPARISONS_PER_LINE = 16


def changed_words(lines: Sequence[Line]) -> dict[int, list[Span]]:
    """Character spans, end excluded, by index into `lines`. A line with none is left out.

    A line that is too long to show whole also has an empty span where text was only taken out.
    """
    spans: dict[int, list[Span]] = {}
    for _, group in groupby(range(len(lines)), lambda index: lines[index].kind == "context"):
        run = list(group)
        removed = [index for index in run if lines[index].kind == "removed"]
        added = [index for index in run if lines[index].kind == "added"]
        if not (removed and added):
            continue
        old, new = ([lines[index].text for index in side] for side in (removed, added))
        pairs = dict(alike_pairs(old, new))
        # A long line may be one word, such as encoded data, and then resembles nothing.
        lone = (
            [index for index, text in enumerate(side) if _is_long(text) and index not in paired]
            for side, paired in ((old, pairs), (new, set(pairs.values())))
        )
        for i, j in (*pairs.items(), *zip(*lone, strict=False)):
            spans[removed[i]], spans[added[j]] = _differences(old[i], new[j])
    return {index: found for index, found in spans.items() if found}


def likeness(old: str, new: str) -> float:
    """From 0, for lines with no word in common, to 1."""
    return _Words(old).likeness(_Words(new))


class _Words:
    """A line as a bag of words and signs, for a quick measure of likeness."""

    def __init__(self, text: str) -> None:
        tokens = tokens_of(text[:_PAIRED_BY_CHARS])
        self.words = {token for token in tokens if not token.isspace()}
        if not text.isascii():
            # Any two Thai sentences have most of their letters in common, but few pairs of them.
            self.words.update(
                a + b for a, b in pairwise(tokens) if is_unspaced(a) and is_unspaced(b)
            )
        self.weight = _weight(self.words)

    def likeness(self, other: "_Words") -> float:
        shared = _weight(self.words & other.words)
        if not shared:
            return 0
        # Between the share of both and of the shorter, so that a line may grow a long tail.
        return shared / (self.weight + other.weight) + shared / min(self.weight, other.weight) / 2


def _weight(words: set[str]) -> float:
    """A long word counts for more than a bracket, but not by its whole length."""
    return sqrt(sum(map(len, words)) * len(words))


def alike_pairs(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The pairs that keep their order and are the most alike in sum."""
    before, after = [_Words(text) for text in old], [_Words(text) for text in new]
    reach = _COMPARISONS_PER_LINE * max(1, len(new) // len(old))
    best = _BestChains(len(new))
    for i, words in enumerate(before):
        middle = i * len(new) // len(old)
        # Backwards, so that a chain never uses this line twice.
        for j in reversed(range(max(0, middle - reach), min(len(new), middle + reach + 1))):
            if (weight := words.likeness(after[j])) >= _LEAST_LIKENESS:
                best.extend(i, j, weight)
    return best.pairs()


class _BestChains:
    """The heaviest chain of pairs that ends before each added line, in a Fenwick tree."""

    def __init__(self, size: int) -> None:
        self._tree = [(0.0, -1)] * (size + 1)  # weight, and the last link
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


def _differences(old: str, new: str) -> tuple[list[Span], list[Span]]:
    # A block that was only indented would otherwise be marked all down its edge.
    keep_indent = old.strip() == new.strip() or _is_long(old) or _is_long(new)
    x, y = (0 if keep_indent else len(text) - len(text.lstrip()) for text in (old, new))
    found = _changes(old[x:], new[y:], x, y)
    changes = list(islice(found, limits.SHOWN_LINE_CHARS))
    if rest := next(found, None):
        changes.append(((rest[0][0], len(old)), (rest[1][0], len(new))))
    return _marks(old, [each for each, _ in changes]), _marks(new, [each for _, each in changes])


def _changes(old: str, new: str, x: int, y: int) -> Iterator[tuple[Span, Span]]:
    """Long texts are split where they agree, until the pieces can be compared word by word."""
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
    """Somewhere near the middle of both."""
    for i in (len(old) // 2, len(old) // 3, len(old) * 2 // 3):
        landmark, near = old[i : i + _LANDMARK], i * len(new) // max(len(old), 1)
        before = new.rfind(landmark, len(new) // 8, near + _LANDMARK)
        after = new.find(landmark, near, len(new) * 7 // 8)
        if len(landmark) == _LANDMARK and (found := [j for j in (before, after) if j > 0]):
            return i, min((abs(j - near), j) for j in found)[1]
    return None


def _pieces(text: str) -> list[str]:
    """Encoded data is compared by the character."""
    words = tokens_of(text)
    return [each for word in words for each in (word if len(word) > _LONGEST_WORD else [word])]


def _marks(text: str, changes: list[Span]) -> list[Span]:
    marks: list[Span] = []
    for start, end in changes:
        if start < end or _is_long(text):
            joins = marks and _is_slight(text[marks[-1][1] : start])
            marks.append((marks.pop()[0] if joins else start, end))
    if len(marks) <= _MOST_MARKS:
        return marks
    return [*marks[:_MOST_MARKS], (marks[_MOST_MARKS][0], marks[-1][1])] if _is_long(text) else []


def _is_slight(between: str) -> bool:
    """Too little to part two marks: a space, or one letter that two words share by chance."""
    words = tokens_of(between[:_LONGEST_WORD])
    return len(words) == 1 and (between.isspace() or is_unspaced(words[0]))
