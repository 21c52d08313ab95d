"""Reads function signatures: what a caller must pass, and the defaults."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewtool.diff.change import FileDiff
from reviewtool.leads.excerpts import Passage, cuts_a_list
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import end_of, items_of, squeezed

_GENERICS = r"(?:<[^()\n]*>)?"
_NAME = r"(?P<name>[\w$]+)"
# Each ends at the bracket that opens the parameters.
_PUBLIC = {
    "python": (
        r"^(?:    (?=.*\((?:\s*(?:self|cls)\b)))?(?:async )?def "
        r"(?P<name>(?!_)\w+|__init__|__call__)(?:\[.*\])?\(",
    ),
    "javascript": (
        rf"^export (?:default |declare )?(?:async )?function\*? ?{_NAME} ?{_GENERICS}\(",
        rf"^export const {_NAME} = (?:async )?(?:function ?)?{_GENERICS}\(",
        r"^(?:[\w$]+\.)+(?P<name>(?!_)[\w$]+) = (?:async )?function ?[\w$]* ?\(",
        r"^(?:  |    |\t)(?:(?:public|static|async|override) )*+"
        rf"(?!(?:if|for|while|switch|catch|function|return|super|await)\b|_){_NAME}{_GENERICS} ?\(",
    ),
    "go": (r"^func (?:\((?:\w+ )?\*?[A-Z][^()\n]*\) )?(?P<name>[A-Z]\w*)(?:\[.*?\])?\(",),
    "rust": (rf"^[ \t]*pub (?:(?:const|async|unsafe) )*fn {_NAME}{_GENERICS}\(",),
    "ruby": (r"^[ \t]*def (?:self\.)?(?P<name>(?!_)\w+[?!]?)(?:\(|(?=[ \t]*$))",),
    "java": (rf"^[ \t]*public (?P<result>[\w<>\[\],.? ]+ )?{_NAME} ?\(",),
}
_JS_BODY = re.compile(r"\)(?::[^\n{;]*)? ?(?:\{|=>)|\):[^\n{;]*;")
_CONSTRUCTOR = re.compile(r"\s+(?:def __init__|def initialize|(?:public )?constructor) ?\(")
_CLASS = re.compile(r"(\s*)(?:(?:export|default|abstract) )*class (\w+(?:::\w+)*)")
_RESULT = re.compile(r"\)([^{;\n]*)")
_DEFAULT = re.compile(r"(?<![=!<>])=(?![=>])")


class Signature(NamedTuple):
    name: str
    parameters: list[str]
    result: str
    span: range


def signatures(passage: Passage) -> Iterator[Fact]:
    for name, parameters, result, span in _public(passage):
        shapes = list(_shapes(parameters, passage.language))
        # Python's parameters after a star are passed by name, in any order.
        star = next((n for n, shape in enumerate(shapes) if shape.startswith("*")), len(shapes))
        if passage.language == "python":
            shapes[star:] = sorted(shapes[star:])
        names = [_without_default(parameter, passage.language) for parameter in parameters]
        yield fact(
            passage,
            span,
            _with_class(passage, name, span),
            shown=f"({', '.join(names)}) {result}".strip(),
            identity=(name, tuple(shapes), squeezed(result)),
            key=(name, passage.hunk_of(span)),
        )


def reach_past_hunks(file: FileDiff) -> bool:
    """Whether a signature, or the class of a constructor, may lie outside the hunks."""
    lines = (line for hunk in file.hunks for line in hunk.lines)
    return cuts_a_list(file) or any(_CONSTRUCTOR.match(line.text) for line in lines)


def _with_class(passage: Passage, name: str, span: range) -> str:
    """A constructor goes by the name of its class, where that is in sight."""
    if name in ("__init__", "constructor", "initialize"):
        header = passage.line(span.start)
        depth = len(header) - len(header.lstrip())
        for number in reversed(range(passage.start, span.start)):
            # A class as deep as the constructor is its neighbour, not its owner.
            if (owner := _CLASS.match(passage.line(number))) and len(owner[1]) < depth:
                return owner[2]
    return name


def parameter_defaults(passage: Passage) -> Iterator[tuple[str, str, range, str]]:
    """The name, the value and the lines of each, and what a summary calls it."""
    for function, parameters, _, span in _public(passage):
        for parameter in parameters:
            for part in items_of(_destructured(parameter)) or [parameter]:
                declared, value = _split(part, passage.language)
                if value and (name := re.search(r"(\w+)\??(?::|$)", declared)):
                    word = re.compile(rf"\b{name[1]}\b")
                    line = next((n for n in span if word.search(passage.line(n))), span.start)
                    lines = range(line, line + 1)
                    called = f"{name[1]} in {_with_class(passage, function, span)}()"
                    yield f"{name[1]} in {function}()", value, lines, called


def _public(passage: Passage) -> Iterator[Signature]:
    text, language = passage.text, passage.language
    private = re.search(r"^  (?:private|protected)$", text, re.M) if language == "ruby" else None
    for pattern in _PUBLIC.get(language, ()):
        for match in re.finditer(pattern, text[: private.start()] if private else text, re.M):
            end = end_of(text, match.end()) if match[0].endswith("(") else match.end()
            if end is None or (language == "javascript" and not _JS_BODY.match(text, end)):
                continue
            span = passage.span(match.start(), end + 1)
            if passage.hunk_of(span) is not None and not _is_internal(match):
                parameters = items_of(text[match.end() : end])
                yield Signature(match["name"], parameters, _result(match, end, language), span)


def _is_internal(header: re.Match[str]) -> bool:
    """A typing overload, or a method of a class whose name marks it private."""
    text, start = header.string, header.start()
    owner = text.rfind("\nclass ", 0, start) + 1
    in_private_class = header[0].startswith(" ") and text.startswith("class _", owner)
    return in_private_class or text.endswith("overload\n", 0, start)


def _result(header: re.Match[str], end: int, language: str) -> str:
    if language == "java":
        return re.sub(r"\b(?:final|synchronized|abstract) ", "", header["result"] or "").strip()
    result = _RESULT.match(header.string, end) if language in ("go", "rust") else None
    declared = result[1].partition(" where")[0].strip() if result else ""
    if language == "go" and declared.startswith("("):
        types = list(_shapes(items_of(declared[1:-1]), language))
        return types[0] if len(types) == 1 else f"({', '.join(types)})"
    return declared


def _split(parameter: str, language: str) -> tuple[str, str]:
    """What is declared, and its default or ""."""
    if language == "ruby" and (keyword := re.fullmatch(r"(\w+:) ?(.*)", parameter)):
        return keyword[1], keyword[2]
    after_pattern = len(_destructured(parameter))
    if sign := _DEFAULT.search(parameter, after_pattern):
        return parameter[: sign.start()].strip(), parameter[sign.end() :].strip()
    return parameter, ""


def _destructured(parameter: str) -> str:
    """What stands between the braces of `{a, b = 1}: Options`."""
    return parameter[1 : end_of(parameter, 1)] if parameter.startswith("{") else ""


def _without_default(parameter: str, language: str) -> str:
    declared, default = _split(parameter, language)
    if language == "python":
        declared = declared.partition(":")[0]
    if not default:
        return declared
    return f"{declared} …" if declared.endswith(":") else f"{declared}=…"


def _shapes(parameters: list[str], language: str) -> Iterator[str]:
    """What matters to a caller: names where they can be passed by name, and types elsewhere."""
    for index, parameter in enumerate(parameters):
        declared, default = _split(parameter, language)
        if language == "python":
            shape = declared.partition(":")[0]
        elif language == "ruby":
            shape = declared if declared.endswith(":") else re.sub(r"\w+", "", declared)
        elif language == "go":
            # In `a, b int`, both are ints.
            typed = next((later for later in parameters[index:] if " " in later), declared)
            shape = typed.split(" ", 1)[-1]
        elif language == "java":
            shape = re.sub(r"@\w+(?:\(.*\))? |\bfinal |\w+$", "", declared)
        elif fields := items_of(_destructured(declared)):
            shape = ",".join(sorted(re.split(r"[ :=]", field)[0] for field in fields))
        else:
            shape = re.sub(r"^(?:(?:mut|public|private|readonly) )*(?!self\b)[\w$]+", "", declared)
        yield squeezed(shape) + ("=" if default else "")
