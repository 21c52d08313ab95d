"""Where lexing may start afresh, so that the end of a very long file does not wait for the rest."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

_LEXED_WHOLE = 3_000
_SECTION_LINES = 300
_DEFINITION = re.compile(r"\s*(class|def|export|fn|func|function|impl|private|pub|public|static) ")
# Only languages whose lexers are in their first state at a definition, with what opens and closes
# a string of several lines in each.
_SUFFIXES = {
    ('"""', "'''"): ".py .pyi",
    ('"""',): ".cs .java .kt .swift",
    ("`",): ".cjs .cts .go .js .mjs .mts .ts",
    (): ".c .cc .cpp .h .hpp .rs",
}
_QUOTES = {suffix: quotes for quotes, each in _SUFFIXES.items() for suffix in each.split()}


def section_starts(path: str, lines: Sequence[str]) -> list[int]:
    """Indexes into `lines`: 0, then definitions that follow a blank line, outside any string."""
    quotes = _QUOTES.get(PurePosixPath(path).suffix.lower())
    starts = [0]
    if quotes is None or len(lines) <= _LEXED_WHOLE:
        return starts
    counted_to, open_quotes = 0, set[str]()
    index = _SECTION_LINES
    while index < len(lines):
        if not lines[index - 1] and _DEFINITION.match(lines[index]):
            passed, counted_to = "\n".join(lines[counted_to:index]), index
            open_quotes ^= {quote for quote in quotes if passed.count(quote) % 2}
            if not open_quotes:
                starts.append(index)
                index += _SECTION_LINES
        index += 1
    return starts
