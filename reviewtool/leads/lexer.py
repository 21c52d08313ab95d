"""Just enough of the syntax that the languages share: strings, comments and brackets."""

import re
from functools import lru_cache

STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<![&<])'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`"""
COMMENT = r"(?<!\S)(?:#(?![\w\[!])|//).*|/\*.*?\*/"
# How far a value or a list of parameters is followed.
REACH = 4_000
_NESTING = 12

_PIECE = re.compile(rf"{STRING}|{COMMENT}|[()\[\]{{}},;\n]")
_STRING_OR_COMMENT = re.compile(rf"({STRING})|{COMMENT}")
_WORD = re.compile(
    rf"{STRING}|\w+|(?<= )(?:[-+*/%<>]=?|[=!]==?|&&|\|\|)(?= )"
    r"|!(?=\w)|(?<!\w)-(?=\w)|\+\+|--|(?<=\[):|:(?=\])"
)
# Mere notation, and a string of several words, which is for people to read unless it is SQL.
_NO_MEANING = re.compile(
    r"self|this|const|let|var|final|mut|return|function|as|new|clone|to_string|to_owned|to_vec|into|_|f"
    r"|\W(?!(?i: ?(?:select|insert|update|delete) ))(?:\S* ){2}.*"
)
_CAST = re.compile(r" as (?:any|unknown|[A-Z]\w*(?:<[^<>]*>)?)")
_GAP = re.compile(r"\$?\{(\w+)\}")
_COMMENT_LINE = re.compile(r"\s*(?:#(?![\[!])|//|/\*|\*(?:\s|/|$))")


def end_of(text: str, start: int, stops: str = "", reach: int = REACH) -> int | None:
    """Where the bracket open at `start` closes, or one of `stops` stands outside brackets."""
    depth = 0
    for piece in _PIECE.finditer(text, start, start + reach):
        mark = piece[0]
        if depth == 0 and mark in (")", "]", "}", *stops):
            return piece.start()
        depth += (mark in ("(", "[", "{")) - (mark in (")", "]", "}"))
        if depth > _NESTING:
            break
    return None


def without_comments(text: str) -> str:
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


@lru_cache(256)
def words_of(code: str) -> tuple[str, ...]:
    """The names, literals and operators that bear on what it does."""
    return tuple(part for word in _WORD.findall(_CAST.sub("", code)) for part in _plain(word))


@lru_cache(4_096)
def _plain(word: str) -> tuple[str, ...]:
    """The same for `"{}", a` and `"{a}"`, and for `1000` and `1_000`."""
    word = word.replace("_", "") if word[0].isdigit() else word.replace("'", '"')
    parts = (_GAP.sub("{}", word), *_GAP.findall(word))
    return tuple(part for part in parts if not _NO_MEANING.fullmatch(part))


def squeezed(text: str) -> str:
    """The same for any two layouts that a formatter could give the text."""
    return re.sub(r"[,;](?=[)\]}]|$)", "", "".join(text.split()).replace("'", '"'))
