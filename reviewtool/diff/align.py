"""A diff algorithm for sequences of lines or words that stays fast on large input.

It replaces difflib, which is quadratic on repetitive input such as generated files.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

_ANCHORING_DEPTH = 6
_WINDOW = 2_000  # long sequences are aligned in windows of this many items

Pair = tuple[int, int]


class MatchingRun(Struct, frozen=True):
    """`size` consecutive items that match, starting at indexes `old` and `new` of two sequences."""

    old: int
    new: int
    size: int

    @property
    def old_end(self) -> int:
        return self.old + self.size

    @property
    def new_end(self) -> int:
        return self.new + self.size


def matching_runs(old: Sequence[str], new: Sequence[str]) -> list[MatchingRun]:
    runs: list[MatchingRun] = []
    for run in _match(old, new, 0, 0, _ANCHORING_DEPTH):
        if runs and (runs[-1].old_end, runs[-1].new_end) == (run.old, run.new):
            runs[-1] = MatchingRun(runs[-1].old, runs[-1].new, runs[-1].size + run.size)
        elif run.size:
            runs.append(run)
    return runs


def gaps(
    runs: Sequence[MatchingRun], old_size: int, new_size: int
) -> Iterator[tuple[range, range]]:
    """Yield (old indexes, new indexes) for each differing range between the matching runs."""
    old = new = 0
    for run in (*runs, MatchingRun(old_size, new_size, 0)):
        if (old, new) != (run.old, run.new):
            yield range(old, run.old), range(new, run.new)
        old, new = run.old_end, run.new_end


def common_ends(old: Sequence[str], new: Sequence[str]) -> Pair:
    """The lengths of the common prefix and the common suffix, which never overlap."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[~i] != new[~i]), most - head)
    return head, tail


def bit_masks(items: Sequence[str]) -> dict[str, int]:
    """Map each item to an integer whose set bits are the indexes at which it occurs."""
    masks: dict[str, int] = {}
    for index, item in enumerate(items):
        masks[item] = masks.get(item, 0) | 1 << index
    return masks


def _match(
    old: Sequence[str], new: Sequence[str], x: int, y: int, depth: int
) -> Iterator[MatchingRun]:
    head, tail = common_ends(old, new)
    yield MatchingRun(x, y, head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    x, y = x + head, y + head
    if old and new:
        if depth and (anchors := _unique_in_order(old, new)):
            i = j = 0
            for a, b in (*anchors, (len(old), len(new))):
                if a > i and b > j:
                    yield from _match(old[i:a], new[j:b], x + i, y + j, depth - 1)
                yield MatchingRun(x + a, y + b, int(a < len(old)))
                i, j = a + 1, b + 1
        else:
            yield from (MatchingRun(x + a, y + b, 1) for a, b in _align(old, new))
    yield MatchingRun(x + len(old), y + len(new), tail)


def _unique_in_order(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """The longest in-order chain of items that occur once on each side, as in patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: j for j, item in enumerate(new) if in_new[item] == 1 and in_old[item] == 1}
    pairs = [(i, places[item]) for i, item in enumerate(old) if item in places]
    ends: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(ends, j)
        ends[length : length + 1] = [j]
        lengths.append(length)
    chain: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _align(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    shared = set(old) & set(new)
    old_at = [i for i, item in enumerate(old) if item in shared]
    new_at = [j for j, item in enumerate(new) if item in shared]
    x = y = 0
    while x < len(old_at) and y < len(new_at):
        left = [old[i] for i in old_at[x : x + _WINDOW]]
        right = [new[j] for j in new_at[y : y + _WINDOW]]
        is_last = max(len(old_at) - x, len(new_at) - y) <= _WINDOW
        for a, b, same in _longest_common_path(left, right):
            # Keep only the first half of each window's alignment: later items may change the rest.
            if not is_last and max(a, b) >= _WINDOW // 2:
                x, y = x + a, y + b
                break
            if same:
                yield old_at[x + a], new_at[y + b]
        else:
            return


def _longest_common_path(old: list[str], new: list[str]) -> Iterator[tuple[int, int, bool]]:
    """Yield (old index, new index, items equal) along a longest common subsequence (Hyyrö)."""
    masks, full = bit_masks(new[::-1]), (1 << len(new)) - 1
    rows = [full]
    for item in reversed(old):
        hits = rows[-1] & masks.get(item, 0)
        rows.append(((rows[-1] + hits) | (rows[-1] - hits)) & full)
    i = j = 0
    while i < len(old) and j < len(new):
        same = old[i] == new[j]
        yield i, j, same
        if same:
            i, j = i + 1, j + 1
        elif rows[len(old) - i] >> (len(new) - j - 1) & 1:
            j += 1
        else:
            i += 1
