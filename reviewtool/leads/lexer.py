"""Regular expressions for the syntax that most languages share: strings, comments and logging."""

import re
from collections.abc import Iterable

STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<![&<])'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`"""
# Matches a `#`, `//` or `/* */` comment, but not the `/*` in a glob such as `src/**/*.rb`.
COMMENT = r"(?<!\S)(?:#(?![\w\[!])|//).*|(?:(?<![\w*.])/\*|/\* ).*?\*/"

_STRING_OR_COMMENT = re.compile(rf"({STRING})|{COMMENT}")
_TRAILING_COMMA = re.compile(r"[,;](?=[)\]}]|$)")
_COMMENT_LINE = re.compile(r"\s*(?:#(?![\[!]|define )|//|/\*|\*(?:\s|/|$))")
_TERM = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Matches a call that logs or prints, with its arguments.
_LOGGING = re.compile(
    r"""(?ix) (?:[\w@]+(?:\.|::))*
    (?: _?log(?:f|ger|ging)? | slog | console | warn\w* | debug | dbg | info | trace | error(?=!)
      | (?:fmt\.f?|e)?print\w* | puts ) \b (?!\.Fatal) [\w.:!]*
    (?: \( (?:[^()]|\((?:[^()]|\([^()]*\))*\))* \) | \ (?:""|[\w.]+$) )"""
)


def without_comments(text: str) -> str:
    if "#" not in text and "/" not in text:  # a fast path: the text cannot contain a comment
        return text
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or "", text)


def is_comment(line: str) -> bool:
    return bool(_COMMENT_LINE.match(line))


def code_of(lines: Iterable[str]) -> str:
    code = (without_comments(line).strip() for line in lines if not is_comment(line))
    return "\n".join(filter(None, code))


def enclosure(text: str, offset: int) -> str:
    """Return "code", "string" or "comment" for this offset, judging by its line alone."""
    start = text.rfind("\n", 0, offset) + 1
    if is_comment(text[start:offset]):
        return "comment"
    for match in _STRING_OR_COMMENT.finditer(text, start, text.find("\n", offset)):
        if match.start() < offset < match.end():
            return "string" if match[1] else "comment"
    return "code"


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def terms_in(code: str) -> set[str]:
    """Split the identifiers in `code` into lower-case words: `maxAge` gives "max" and "age"."""
    return {term.lower() for term in _TERM.findall(code)}


def without_logging(code: str) -> str:
    return _LOGGING.sub("", without_strings(code)).strip("{}; ")


def without_strings(code: str) -> str:
    return re.sub(STRING, '""', code)


def squeezed(text: str) -> str:
    """Remove white space, trailing commas and quote style, so that reformatting is ignored."""
    return _TRAILING_COMMA.sub("", "".join(text.split()).replace("'", '"'))
