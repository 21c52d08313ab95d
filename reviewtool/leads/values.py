"""Reads the values of constants, defaults, limits and settings."""

import re
from collections.abc import Iterator

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import STRING, end_of, squeezed, without_comments
from reviewtool.leads.signatures import public_functions

_CAPITALS = r"_?[A-Z][A-Z0-9_]+"
# Each pattern ends where the value starts.
_UNPARSED_CONSTANTS = (
    rf"^#define (?P<name>{_CAPITALS}) +",
    rf"\bconst(?:expr)? [\w ]*?\b(?P<name>{_CAPITALS})(?:: [^=\n]+?)? *= *",
)
_KEY = r"""["':](?P<name>[\w.-]+)["']?"""
_DEFAULTS = {
    "javascript": (
        r"\.(?P<name>\w+) (?:\?\?|\|\|) (?=[-\d\"']|true|false)",
        r"default(?:Value)?: ",
    ),
    "go": (rf"[fF]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?{_KEY}, (?:\"\w?\", (?=.*, \"))?",),
    "rust": (r"\b(?P<name>\w+)\.unwrap_or\(",),
    "ruby": (r"default: ",),
    "*": (
        r"default(?<!\wdefault)(?:=|(?:_value|_value_t|Value) ?= ?)(?!=)",
        rf"(?:getenv|\.get|\.fetch|getOrDefault|getProperty|SetDefault)\({_KEY}, ",
    ),
}
LITERAL = re.compile(
    rf"{STRING}|-?\b\d[\w.]*|\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b|<<|>>|[*/+]"
    r"|(?<=[.:])[A-Z]\w*\b(?![.:(])|(?<=:)(?<![\w:]:)[a-z]\w*"
)
_SEAM = re.compile(r"""(?<=[^\s(\[,=])["'] (?:\+ )?b?["']""")  # between the pieces of one string
_BOOKKEEPING = re.compile(r"(?i)_*(?:version|serialVersionUID|logger|log|date)_*")
_RELEASE_NUMBER = re.compile(r"(?i)(?!.*(?:min|max|api))\w*version\w* .v?\d+\.\d+\.\d")
_HELP = re.compile(r"(?i)help|usage|descr|epilog|example|message|msg|^err")
_TEXT_OR_CODE = re.compile(
    r"\w?\"{3}|'{3}|<<|(?:func|function|async|lambda|class)\b|\([^()]*\)(?::.*)? =>"
    r"|[\w.:(]*[\"'`](?:[^\s\"]+ ){6}"
)
_LIMIT = re.compile(
    r"(?:^|_)(?:max|maximum|min|minimum|limit|timeout|deadline|ttl|retries|attempts|threshold"
    r"|delay|interval|backoff|capacity|cap|expiry|workers|concurrency|multiplier"
    r"|(?:batch|buffer|chunk|page|pool|cache|queue)_size)(?:_|$)"
)
_AMOUNT = re.compile(r"(?:[\w:.]+\()?(?!0\)?$)\d[\w.]*(?: ?(?:[*/]|<<) ?[\w.]+)*\)?")
_SETTING = (
    r'^[ \t]*"?(?P<name>[\w.-]+)"? ?[:=] ?(?P<value>-?\d[\w.]*|[Tt]rue|[Ff]alse),?[ \t]*(?:#|$)'
)


def constants(passage: Passage) -> Iterator[Fact]:
    found = [
        (each.parts["name"], each.parts["value"], each.lines)
        for each in passage.constructs("binding")
        if "key" not in each.parts
        and passage.holds(each.lines)
        and ("constant" in each.parts or re.fullmatch(_CAPITALS, each.parts["name"]))
        and not (
            each.scope and each.scope.kind == "function" and each.scope.name == each.parts["name"]
        )
        and not (each.outer and each.outer.kind == "binding")
    ]
    if passage.side.language == "other":
        found += _values(passage, _UNPARSED_CONSTANTS, ";\n")
    for name, value, span in found:
        # A lower-case name for what a call returns is a variable in all but its keyword.
        is_built = not name.isupper() and re.match(
            r"(?:new |await |&)?[\w.]+(?:<.*>)?(?:[({]| [?|&]{2})", value
        )
        is_noted = _BOOKKEEPING.fullmatch(name) or _RELEASE_NUMBER.match(f"{name} {value}")
        if not (is_built or is_noted):
            value = re.sub(r"^(?:new \w+\[\] ?|\[\]\w+|&(?=\[))|\.freeze$", "", value)
            yield from _valued(passage, span, name, value, key=name)


def defaults(passage: Passage) -> Iterator[Fact]:
    found = [
        (f"{each.name} in {name}()", each.default, each.lines)
        for name, function in public_functions(passage)
        for each in function.parameters
        if each.default
    ]
    for each in passage.constructs("binding"):
        name, field = each.parts["name"], each.scope
        is_field = field and field.kind == "variable" and field.name == name and field.owner
        if is_field and "constant" not in each.parts and LITERAL.fullmatch(each.parts["value"]):
            found.append((name, each.parts["value"], each.lines))
    patterns = (*_DEFAULTS.get(passage.side.language, ()), *_DEFAULTS["*"])
    for hunk in passage.side.hunks if passage.heading is None else (passage,):
        found += _values(hunk, patterns, ",;\n")
    for name, value, span in found:
        yield from _valued(passage, span, name, value, key=(name, passage.side.hunk_of(span)))


def limits(passage: Passage) -> Iterator[Fact]:
    found = [(x.parts["name"], x.parts["value"], x.lines) for x in passage.constructs("binding")]
    parameters = (each for function in passage.declarations for each in function.parameters)
    for name, value, span in (*found, *((x.name, x.default, x.lines) for x in parameters)):
        name = name.rpartition(".")[2].strip("\"'@:")
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
        is_default = words.startswith("default_") and LITERAL.fullmatch(value)
        if is_default or (_LIMIT.search(words) and _AMOUNT.fullmatch(value)):
            hunk, sort = passage.side.hunk_of(span), "default" if "default" in words else "limit"
            # A limit that is only given a name is not new.
            is_known = passage.side.replaced_words.issuperset(re.findall(r"\w+", value))
            same = {"identity": (name, squeezed(value)), "key": (name, hunk)}
            yield fact(passage, span, name, shown=value, sort=sort, is_quiet=is_known, **same)


def settings(passage: Passage) -> Iterator[Fact]:
    for match in passage.matches(_SETTING):
        name, span = match["name"], passage.span(*match.span())
        if not _BOOKKEEPING.fullmatch(name):
            key = (name, passage.side.hunk_of(span))
            yield from _valued(passage, span, name, match["value"], key=key)


def _values(
    passage: Passage, patterns: tuple[str, ...], stops: str
) -> Iterator[tuple[str, str, range]]:
    for match in (match for pattern in patterns for match in passage.matches(pattern)):
        end = end_of(passage.text, match.end(), stops)
        name = match.groupdict().get("name") or _owner(passage, match.start())
        if end and name:
            value = without_comments(passage.text[match.end() : end]).strip()
            yield name, value, passage.span(match.start(), end)


def _owner(passage: Passage, offset: int) -> str | None:
    """The option or field that a `default=` belongs to."""
    before = passage.text[max(0, offset - 300) : offset]
    if re.search(r"\b(?:min|max)\((?:.*|\n.*(?:\n *)?)\Z", before):
        return None  # the result for an empty list
    names = re.findall(r"""["'](--[\w-]+)|^[ \t]*(\w+)(?:: [^=\n]+)?(?: = |: \{)""", before, re.M)
    return "".join(names[-1]) if names else None


def _valued(passage: Passage, span: range, name: str, value: str, key: object) -> Iterator[Fact]:
    """Compares literals alone, so that a renamed or an extracted name stays quiet."""
    is_help = _HELP.search(name) and re.search(r"[\"'`]\S* ", value)
    if is_help or not passage.side.shows(span) or _TEXT_OR_CODE.match(value):
        return
    literals = literals_of(value)
    if any(literal not in "*/+" for literal in literals) or value in ("[]", "{}", "()"):
        yield fact(passage, span, name, shown=value, identity=(name, *literals), key=key)


def literals_of(code: str) -> list[str]:
    """Each spelled plainly."""
    found = LITERAL.findall(_SEAM.sub("", code))
    return [each.replace("_", "") if each[0].isdigit() else squeezed(each) for each in found]
