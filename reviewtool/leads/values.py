"""Reads the values of constants, defaults and settings."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import REACH, STRING, enclosure, end_of, squeezed, without_comments
from reviewtool.leads.signatures import parameter_defaults

_CAPITALS = r"(?P<name>_?[A-Z][A-Z0-9_]+)"
_IS = r"(?:: [^=\n]+?)? *= *(?![=>~])"
# Each pattern ends where the value starts.
_CONSTANTS = {
    "python": (rf"^(?:    )?{_CAPITALS}{_IS}",),
    "javascript": (
        rf"^[ \t]*(?:(?:export|const|let|var|static|readonly|private|public) )+{_CAPITALS}{_IS}",
        rf"^(?:export )?const (?P<name>[a-z]\w*){_IS}(?=-?\d|true|false)",
    ),
    "go": (
        r"^(?:const |var )(?P<name>\w+)(?: +[\w.]+)? += ",
        r"^\t(?P<name>[A-Z]\w*|(?:default|max|min)[A-Z]\w*)(?: +[\w.]+)? += ",
    ),
    "rust": (rf"^[ \t]*(?:pub(?:\(\w+\))? )?(?:const|static) {_CAPITALS}{_IS}",),
    "ruby": (rf"^[ \t]*{_CAPITALS}{_IS}",),
    "java": (r"\b(?:static final|final static) [\w<>\[\],.? ]+ (?P<name>\w+) *= *",),
    "other": (rf"^#define {_CAPITALS} +", rf"\bconst(?:expr)? [\w ]*?\b{_CAPITALS}{_IS}"),
}
_KEY = r"""["':](?P<name>[\w.-]+)["']?"""
_DEFAULTS = {
    "python": (r"^    (?P<name>[a-z]\w*): [^=\n]+ = (?=[-\d\"']|True|False|None)(?!.*,$)",),
    "javascript": (
        r"\.(?P<name>\w+) (?:\?\?|\|\|) (?=[-\d\"']|true|false)",
        r"default(?:Value)?: ",
    ),
    "go": (rf"[fF]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?{_KEY}, ",),
    "rust": (r"\b(?P<name>\w+)\.unwrap_or\(",),
    "ruby": (r"default: ",),
    "*": (
        r"default(?<!\wdefault)(?:=|(?:_value|_value_t|Value) ?= ?)(?!=)",
        rf"(?:getenv|\.get|\.fetch|getOrDefault|getProperty|SetDefault)\({_KEY}, ",
    ),
}
_LITERAL = re.compile(
    rf"{STRING}|-?\b\d[\w.]*|\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b|<<|>>|[*/+]"
    r"|(?<=[.:])[A-Z]\w*\b(?![.:(])|(?<=:)(?<![\w:]:)[a-z]\w*"
)
_BOOKKEEPING = re.compile(r"(?i)_*(?:version|serialVersionUID|logger|log|date)_*")
_RELEASE_NUMBER = re.compile(r"(?i)(?!.*(?:min|max|api))\w*version\w* .v?\d+\.\d+\.\d")
_TEXT_OR_CODE = re.compile(r"\"{3}|'{3}|`[^`]*$|(?:func|function|async|lambda)\b|\([^()]*\) =>")
_SETTING = re.compile(
    r'^[ \t]*"?(?P<name>[\w.-]+)"? ?[:=] ?'
    r"(?P<value>-?\d[\w.]*|[Tt]rue|[Ff]alse),?[ \t]*(?:#|$)",
    re.M,
)


def constants(passage: Passage) -> Iterator[Fact]:
    for name, value, span in _values(passage, _CONSTANTS.get(passage.language, ()), ";\n"):
        if not (_BOOKKEEPING.fullmatch(name) or _RELEASE_NUMBER.match(f"{name} {value}")):
            yield from _valued(passage, span, name, value, key=name)


def defaults(passage: Passage) -> Iterator[Fact]:
    patterns = (*_DEFAULTS.get(passage.language, ()), *_DEFAULTS["*"])
    for name, value, span, called in parameter_defaults(passage):
        for found in _valued(passage, span, name, value, key=(name, passage.hunk_of(span))):
            yield replace(found, name=called)
    for name, value, span in _values(passage, patterns, ",;\n"):
        yield from _valued(passage, span, name, value, key=(name, passage.hunk_of(span)))


def settings(passage: Passage) -> Iterator[Fact]:
    for match in _SETTING.finditer(passage.text):
        name, span = match["name"], passage.span(*match.span())
        if not _BOOKKEEPING.fullmatch(name):
            key = (name, passage.hunk_of(span))
            yield from _valued(passage, span, name, match["value"], key=key)


def _values(
    passage: Passage, patterns: tuple[str, ...], stops: str
) -> Iterator[tuple[str, str, range]]:
    text = passage.text
    for pattern in patterns:
        for match in re.finditer(pattern, text, re.M):
            # Spares following the many values of a whole text that no hunk comes near.
            if passage.hunk_of(passage.span(match.start(), match.end() + REACH)) is None:
                continue
            end = end_of(text, match.end(), stops)
            if end is None or enclosure(text, match.start()) != "code":
                continue
            name = match.groupdict().get("name") or _owner(passage, match.start())
            if name:
                yield name, text[match.end() : end], passage.span(match.start(), end)


def _owner(passage: Passage, offset: int) -> str | None:
    """The option or field that a `default=` belongs to."""
    before = passage.text[max(0, offset - 300) : offset]
    if re.search(r"\b(?:min|max)\((?:.*|\n.*(?:\n *)?)\Z", before):
        return None  # the result for an empty list
    names = re.findall(r"""["'](--[\w-]+)|^[ \t]*(\w+)(?:: [^=\n]+)?(?: = |: \{)""", before, re.M)
    return "".join(names[-1]) if names else None


def _valued(passage: Passage, span: range, name: str, value: str, key: object) -> Iterator[Fact]:
    """Compares literals alone, so that a renamed or an extracted name stays quiet."""
    value = without_comments(value).strip()
    if passage.hunk_of(span) is None or _TEXT_OR_CODE.match(value):
        return
    literals = [_spelled_plainly(literal) for literal in _LITERAL.findall(value)]
    if any(literal not in "*/+" for literal in literals) or value in ("[]", "{}", "()"):
        yield fact(passage, span, name, shown=value, identity=(name, *literals), key=key)


def _spelled_plainly(literal: str) -> str:
    return literal.replace("_", "") if literal[0].isdigit() else squeezed(literal)
