"""Carries one edit of a text over to another version of that text."""

from collections.abc import Sequence

from reviewtool.diff.linemap import LineMap


def rebased(base: Sequence[str], edited: Sequence[str], new_base: Sequence[str]) -> tuple[str, ...]:
    """`edited`, with what `new_base` changed in `base`. Where both changed a line, `edited` wins.

    So whatever was done about a conflict differs from the result, and is not overlooked.
    """
    own = list(LineMap(base, edited).gaps())
    edits = [(old, edited[new.start : new.stop]) for old, new in own]
    index = 0
    for old, new in LineMap(base, new_base).gaps():
        while index < len(own) and own[index][0].stop < old.start:
            index += 1
        if not any(_collide(old, other) for other, _ in own[index : index + 2]):
            edits.append((old, new_base[new.start : new.stop]))
    lines: list[str] = []
    at = 0
    for old, replacement in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop)):
        lines += (*base[at : old.start], *replacement)
        at = old.stop
    return (*lines, *base[at:])


def _collide(one: range, other: range) -> bool:
    return one == other or (one.start < other.stop and other.start < one.stop)
