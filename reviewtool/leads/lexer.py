"""Just enough of the syntax that the languages share: strings and comments."""

import re

STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<![&<])'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`"""
COMMENT = r"(?<!\S)(?:#(?![\w\[!])|//).*|/\*.*?\*/"

_STRING_OR_COMMENT = re.compile(rf"({STRING})|{COMMENT}")
_TRAILING_COMMA = re.compile(r"[,;](?=[)\]}]|$)")
_COMMENT_LINE = re.compile(r"\s*(?:#(?![\[!]|define )|//|/\*|\*(?:\s|/|$))")


def without_comments(text: str) -> str:
    if "#" not in text and "/" not in text:  # most lines, and far quicker to tell
        return text
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or "", text)


def is_comment(line: str) -> bool:
    return bool(_COMMENT_LINE.match(line))


def enclosure(text: str, offset: int) -> str:
    """Whether that place is in "code", a "string" or a "comment", going by its own line."""
    start = text.rfind("\n", 0, offset) + 1
    if is_comment(text[start:offset]):
        return "comment"
    for match in _STRING_OR_COMMENT.finditer(text, start, text.find("\n", offset)):
        if match.start() < offset < match.end():
            return "string" if match[1] else "comment"
    return "code"


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def without_strings(code: str) -> str:
    return re.sub(STRING, '""', code)


def squeezed(text: str) -> str:
    """The same for any two layouts that a formatter could give the text."""
    return _TRAILING_COMMA.sub("", "".join(text.split()).replace("'", '"'))
