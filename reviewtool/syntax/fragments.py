"""Prepares text for the parser: pads a diff hunk into valid code, or blanks unneeded code."""

import re
from collections.abc import Callable, Iterator, Sequence

_BRACKET = re.compile(
    r""""{3}[\s\S]*?"{3}|"(?:[^"\\\n]|\\.)*+"|(?<![&<])'(?:[^'\\\n]|\\.)*+'|`[^`]*+`"""
    r"|(?<!\S)(?:# |//|\* ).*|(?P<bracket>[()\[\]{}])(?=(?P<rest>.{0,9}))"
)
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_BLOCK = {"go": "if _ {", "rust": "fn _() {", "ruby": "{", "python": "{"}
# A diff hunk may start mid-block, as at `except`, and then needs an opening line such as `try:`
# to parse. These are (pattern for a line of the hunk, opening line to put above it).
_CONTINUATIONS = {
    "python": ((r"except\b|finally:", "try:"), (r"[^)\]}]", "if _:")),
    "ruby": (
        (r"(?:end|rescue|ensure)\b", "begin"),
        (r"els(?:e|if)\b", "if _"),
        ("when ", "case _"),
    ),
}
_RUBY_BLOCK = re.compile(
    r"\s*(?:def|class|module|if|unless|case|when|els(?:e|if)|while|until|begin|rescue|ensure)\b"
    r"|.*\bdo(?: \|.*\|)?$"
)
_OUTER_BLOCK = re.compile(
    r"^( {0,4}|\t)(?=\S)(?:(?:def|it|test) .*[^,(\n]|(?![#/*]).*[{:])\n"
    r"(?P<body>(?:\1[ \t].*\n|\n)++)",
    re.M,
)
_SCRIPT = re.compile(r"^<script\b.*\n((?:(?!</script>).*\n)*+)", re.M)


def completions(text: str, language: str, heading: str) -> Iterator[tuple[str, str]]:
    """Yield (prefix, suffix) pairs that may turn a diff hunk into valid code, likeliest first."""
    quotes = _open_docstring(text) if language == "python" else ""
    text = quotes + text
    closing_quotes = '"""' * (text.count('"""') % 2) if language == "python" else ""
    opened, closed = _brackets(text + closing_quotes, language)
    lines = [line for line in text.removeprefix(quotes).split("\n") if line.strip()]
    blocks = _indented_openers(lines, language)
    inset = " " * _indent(lines[0]) if lines else ""
    before = "".join(f"{line}\n" for line in blocks) + f"{inset}{opened}{quotes}".rstrip() + "\n"
    after = closing_quotes + closed + (_ends(lines) if language == "ruby" else "")
    if language == "python" and heading.endswith(":") and all(map(_indent, lines)):
        yield f"{heading}\n{before}", after
    elif heading.endswith("{") and all(map(_indent, lines)):
        yield f"{heading}\n{before}", f"{after}\n}}"
    yield before, after
    if language not in _CONTINUATIONS:
        for outer in ("class _ {", "_ = {", "type _ struct {"):
            yield f"{outer}\n{before}", f"{after}\n}}"


def without_unwanted_bodies(text: str, is_wanted: Callable[[range], bool]) -> str:
    """To speed up parsing, blank out function and class bodies whose lines `is_wanted` rejects."""
    pieces: list[str] = []
    done, at, line = 0, 0, 1
    while block := _OUTER_BLOCK.search(text, at):
        line += text.count("\n", at, block.start("body"))
        body, at = block["body"], block.start("body")
        size = body.count("\n")
        keeps_quotes_paired = body.count('"""') % 2 == body.count("`") % 2 == 0
        if keeps_quotes_paired and not is_wanted(range(line - 1, line + size)):
            pieces += text[done:at], "\n" * size
            done = at = block.end()
            line += size
    return "".join(pieces) + text[done:]


def scripts_of(component: str) -> str:
    """Blank all of a Vue or Svelte file but its <script> blocks, if it has any."""
    pieces: list[str] = []
    done = 0
    for script in _SCRIPT.finditer(component):
        pieces += "\n" * component.count("\n", done, script.start(1)), script[1]
        done = script.end()
    return "".join(pieces) or component


def _open_docstring(text: str) -> str:
    before, quotes, after = text.partition('"""')
    closes = after.startswith("\n") and not before.rstrip().endswith((":", "=", "(", " r", " f"))
    return quotes if closes and before.strip() else ""


def _brackets(text: str, language: str) -> tuple[str, str]:
    """Return the text to put before and after a fragment to balance its brackets."""
    openers, unclosed = [], []
    for match in _BRACKET.finditer(text):
        if (bracket := match["bracket"]) in _CLOSER:
            unclosed.append(_CLOSER[bracket])
        elif bracket and unclosed:
            unclosed.pop()
        elif bracket:
            openers.append(_opener(bracket, match["rest"].lstrip(), language))
    return " ".join(reversed(openers)), "".join(reversed(unclosed))


def _opener(closer: str, rest: str, language: str) -> str:
    if closer == "]":
        return "["
    if closer == ")":
        return "def _(" if language == "python" and rest.startswith((":", "->")) else "_("
    if rest.startswith(("catch", "finally")):
        return "try {"
    if rest.startswith(")") and language.endswith("script"):
        return "() => {"
    return _BLOCK.get(language, "if (_) {")


def _indented_openers(lines: Sequence[str], language: str) -> list[str]:
    openers, level = [], _indent(lines[0]) + 1 if lines else 0
    for line in lines:
        if _indent(line) < level:
            level = _indent(line)
            table = _CONTINUATIONS.get(language, ())
            opener = next((text for start, text in table if re.match(start, line.lstrip())), "")
            if opener and (line is not lines[0] or opener != "if _:" or line.strip()[:2] == "el"):
                openers.append(" " * level + opener)
    return openers[::-1]


def _ends(lines: Sequence[str]) -> str:
    count, level = 0, _indent(lines[-1]) + 1 if lines else 0
    for line in reversed(lines):
        if _indent(line) < level:
            level = _indent(line)
            count += bool(_RUBY_BLOCK.match(line))
    return "\nend" * count


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
