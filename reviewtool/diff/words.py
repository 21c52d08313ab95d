"""The words that changed between a removed line and the added line that replaced it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from math import sqrt

from reviewtool.base import limits
from reviewtool.diff.align import gaps, matching_runs
from reviewtool.diff.change import Line
from reviewtool.diff.tokens import is_unspaced, tokens_of

Span = tuple[int, int]

# More than is shown, since the same words may stand further on in the other line.
_COMPARED_CHARS = 2 * limits.SHOWN_LINE_CHARS
_MOST_MARKS = 100
_LEAST_LIKENESS = 0.5
_COMPARISONS_PER_LINE = 16


def changed_words(lines: Sequence[Line]) -> dict[int, list[Span]]:
    """Character spans, end excluded, by index into `lines`. A line with none is left out."""
    spans: dict[int, list[Span]] = {}
    for _, group in groupby(range(len(lines)), lambda index: lines[index].kind == "context"):
        run = list(group)
        removed = [index for index in run if lines[index].kind == "removed"]
        added = [index for index in run if lines[index].kind == "added"]
        if not (removed and added):
            continue
        old, new = (
            [lines[index].text[:_COMPARED_CHARS] for index in side] for side in (removed, added)
        )
        for i, j in alike_pairs(old, new):
            spans[removed[i]], spans[added[j]] = _differences(old[i], new[j])
    return {index: found for index, found in spans.items() if found}


def likeness(old: str, new: str) -> float:
    """From 0, for lines with no word in common, to 1."""
    return _Words(old[:_COMPARED_CHARS]).likeness(_Words(new[:_COMPARED_CHARS]))


class _Words:
    """A line as a bag of words and signs, for a quick measure of likeness."""

    def __init__(self, text: str) -> None:
        tokens = tokens_of(text)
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


def _differences(old: str, new: str) -> tuple[list[Span], list[Span]]:
    # A block that was only indented would otherwise be marked all down its edge.
    keep_indent = old.strip() == new.strip()
    starts = [0 if keep_indent else len(text) - len(text.lstrip()) for text in (old, new)]
    before, after = tokens_of(old[starts[0] :]), tokens_of(new[starts[1] :])
    changes = list(gaps(matching_runs(before, after), len(before), len(after)))
    return (
        _spans(starts[0], before, [removed for removed, _ in changes]),
        _spans(starts[1], after, [added for _, added in changes]),
    )


def _spans(start: int, tokens: list[str], changes: list[range]) -> list[Span]:
    marks: list[range] = []
    for change in filter(None, changes):
        joins = marks and _is_slight(tokens[marks[-1].stop : change.start])
        marks.append(range(marks.pop().start, change.stop) if joins else change)
    offsets = list(accumulate(map(len, tokens), initial=start))
    spans = [(offsets[mark.start], offsets[mark.stop]) for mark in marks]
    shown = [span for span in spans if span[0] < limits.SHOWN_LINE_CHARS]
    return shown if len(shown) <= _MOST_MARKS else []


def _is_slight(between: list[str]) -> bool:
    """Too little to part two marks: a space, or one letter that two words share by chance."""
    return len(between) == 1 and (between[0].isspace() or is_unspaced(between[0]))
