"""Redacts a coding question's reference solution from text that is shown to the reviewer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

LEAK_CHARS = 30
# Two ways to split text for matching: by character, and with each run of white space as one unit.
_UNITS = (r"(?s).", r"\s+|\S")


def without_reference(text: str, reference: str | None, known: Sequence[str] = ()) -> str:
    """Replace with "[…]" each long passage of `text` that is in `reference` but not `known`."""
    if not reference:
        return text
    cut = _shared(text, [reference])
    cut -= _shared(text, known) if cut else set()
    pieces = []
    for is_cut, indexes in groupby(range(len(text)), cut.__contains__):
        piece = "".join(text[index] for index in indexes)
        pieces.append("[…]" if is_cut and piece.strip() else piece)
    return "".join(pieces)


def public_passages(reference: str, code: Iterable[str]) -> tuple[str, ...]:
    """The parts of the reference solution that also appear in `code`, and so are not secret."""
    flat = " ".join(reference.split())
    runs = set(_windows(flat))
    found = {run for text in code for run in _windows(" ".join(text.split())) if run in runs}
    passages: list[str] = []
    follows = False
    for run in _windows(flat):
        if run in found:
            passages.append(passages.pop() + run[-1] if follows else run)
        follows = run in found
    return tuple(passages)


def _windows(text: str) -> Iterator[str]:
    return (text[start : start + LEAK_CHARS] for start in range(len(text) - LEAK_CHARS + 1))


def _shared(text: str, others: Sequence[str]) -> set[int]:
    """Return the indexes of the characters in `text` that are in a long match with `others`."""
    shared: set[int] = set()
    for unit in _UNITS:
        theirs = {run for other in others for run, _ in _runs(other, unit)}
        shared.update(*(place for run, place in _runs(text, unit) if run in theirs))
    return shared


def _runs(text: str, unit: str) -> Iterator[tuple[str, range]]:
    units = list(re.finditer(unit, text))
    flat = "".join(" " if match[0].isspace() else match[0] for match in units)
    for index, run in enumerate(_windows(flat)):
        yield run, range(units[index].start(), units[index + LEAK_CHARS - 1].end())
