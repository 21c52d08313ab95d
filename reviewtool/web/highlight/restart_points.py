"""Finds lines at which lexing can restart, so a long file need not be lexed from its top."""

import re
from pathlib import PurePosixPath

from reviewtool.base.cache import Cache
from reviewtool.diff.change import Text

_SECTION_LINES = 30
_DEFINITION = r"[ \t]*(?:class|def|export|fn|func|function|impl|private|pub|public|static) "
_ONE_LINE = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"


def _between(quote: str) -> str:
    return rf"{quote}(?:\\.|.)*?(?:{quote}|\Z)"


# Patterns for each language's comments and strings, inside which a definition must be ignored. Only
# languages whose lexers are in their initial state at a definition are listed.
_NOT_CODE = {
    ".py .pyi": ("#[^\n]*", _between('"""'), _between("'''"), _ONE_LINE),
    ".cs .java .kt .swift": (_COMMENT, _between('"""'), '@"[^"]*"', _ONE_LINE),
    ".cjs .cts .js .mjs .mts .ts": (_COMMENT, _between("`"), _ONE_LINE),
    ".go": (_COMMENT, "`[^`]*`", _ONE_LINE),
    ".rs": (_COMMENT, r'\bb?r(#*)".*?(?:"\1|\Z)', _between('"'), r"'\\?.'"),
    ".c .cc .cpp .h .hpp": (_COMMENT, r'R"(\w*)\(.*?(?:\)\1"|\Z)', _ONE_LINE),
}
_PATTERNS = {
    suffix: "|".join((*patterns, rf"(?P<start>\n\n)(?={_DEFINITION})"))
    for suffixes, patterns in _NOT_CODE.items()
    for suffix in suffixes.split()
}

_known: Cache[tuple[str, str], list[int]] = Cache(200)


def section_starts(path: str, text: Text) -> list[int]:
    """Returns the line indexes where lexing can start: 0, and definitions 30+ lines apart."""
    pattern = _PATTERNS.get(PurePosixPath(path).suffix.lower())
    if pattern is None or len(text.lines) <= _SECTION_LINES:
        return [0]
    return _known.get_or_make((pattern, text.digest), lambda: _starts(pattern, text))


def _starts(pattern: str, text: Text) -> list[int]:
    source, starts, line, offset = "\n".join(text.lines), [0], 0, 0
    for found in re.finditer(pattern, source, re.DOTALL):
        if found["start"]:
            line, offset = line + source.count("\n", offset, found.end()), found.end()
            if line >= starts[-1] + _SECTION_LINES:
                starts.append(line)
    return starts
