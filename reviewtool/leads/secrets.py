"""Finds credentials that the change adds to a file. The warning never quotes the secret."""

import re
from collections.abc import Iterator

from reviewtool.base.credentials import ISSUED_TOKEN, SECRET_NAME, URL_PASSWORD
from reviewtool.diff.file_roles import is_code, role_of
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact

_LINE_CHARS = 4_000
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\\n|\s)*[A-Za-z0-9+/]{20}")
_WEBHOOK = re.compile(
    r"hooks\.slack\.com/services/[\w/]{30,}|discord\.com/api/webhooks/[\w/-]{40,}"
)
_SCHEME = re.compile(r"\b(?:Bearer|Basic|Token) ([\w.+/=-]{20,})")
# Matches a name like `password`, and the quoted value that is assigned to it or passed with it.
_NAMED = re.compile(
    rf"""(?ix) (?:{SECRET_NAME}|(?:_|\b)pass|pwd) (?:_?key)? ["'\])]* (?::\ ?[\w&]+)?  # a type hint
    \ ?(?: :?= | : | => | , | \( | \|\| | \?\? | or )\ ? (?:\[\]byte\()?
    ["']([^"'\s]{{8,200}})["']"""
)
# On or below a line with one of these words, any random-looking string is taken for a secret.
_HINT = re.compile(rf"(?i){SECRET_NAME}|key|auth|admin|login|connect|salt|pwd|pass\b|dsn")
_PIECE = re.compile(r"""(?<=["'`=:])([^\s"'`:=,;(){}]{10,200})=*["'`}]""")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[^\w./-]")
_PASSPHRASE = re.compile(
    r"""(?i)(?:password|secret(?:_?key)?)(?:: \w+)? :?= ["']([a-z\d]+(?:-[a-z\d]+){2,})["']"""
)
_QUERY = re.compile(r"(?i)[?&;](?:password|pwd|token|api_?key)=([^\s\"'&;]{8,200})")
_UNQUOTED = re.compile(
    rf"(?i)(?:{SECRET_NAME}|_pass|pwd)(?:_?key)?(?: ?= ?|: )([^\"'\s]{{8,200}})$"
)
_MADE_UP = re.compile(r"(?i)example|xxx|12345|abcde")
# Matches a value that is no real secret: a placeholder, a template, a pattern or a path.
_PLACEHOLDER = re.compile(
    r"""(?ix) example | sample | dummy | fake | test | change_?me | placeholder | your | passw
    | xxx | 0000 | 1234 | abcd | \*\* | \.\.\.
    | ^\$ | [{}<>\[\]\\] | %[(sd] | \(\) | ^[/.] | ://"""
)


def secrets(excerpt: Excerpt) -> Iterator[Fact]:
    side = excerpt.side
    for number in side.changed_in(range(excerpt.start, excerpt.start + len(excerpt.lines))):
        index = number - excerpt.start
        line, *following = (text[:_LINE_CHARS] for text in excerpt.lines[index : index + 2])
        # Tests and docs are full of made-up passwords, so only API tokens are looked for in them.
        is_shipped = (
            role_of(side.path) in ("source", "settings") and "benchmark" not in side.path.lower()
        )
        found = _found(excerpt.line(number - 1), line, "".join(following), side.path, is_shipped)
        value = next(found, None)
        if value and (len(value) >= 16 or number not in side.prose):
            span = range(number, number + 1)
            yield fact(excerpt, span, "", kind="secret", identity=value, trace=line.strip())


def _found(above: str, line: str, following: str, path: str, is_shipped: bool) -> Iterator[str]:
    for match in (*ISSUED_TOKEN.finditer(line), *_WEBHOOK.finditer(line)):
        is_random = len(set(match[0])) > 12 and not _MADE_UP.search(match[0])
        if is_random and (is_shipped or not match[0].startswith("eyJ")):
            yield match[0]
    if not is_shipped:
        return
    if "PRIVATE KEY" in line and (key := _PRIVATE_KEY.search(f"{line}\n{following}")):
        yield key[0]
    yield from (x for x in _PASSPHRASE.findall(line) if not _PLACEHOLDER.search(x))
    patterns = (URL_PASSWORD, _SCHEME, _NAMED, _QUERY)
    for pattern in patterns if is_code(path) else (*patterns, _UNQUOTED):
        yield from filter(_looks_real, (match[1] for match in pattern.finditer(line)))
    if _HINT.search(line) or (_HINT.search(above) and not above.endswith((";", ",", "}"))):
        pieces = (x for x in _PIECE.findall(line) if 3 * len(_RUN.findall(x)) > len(x))
        yield from (x for x in pieces if re.search(r"\d", x) and _looks_real(x))


def _looks_real(value: str) -> bool:
    """Whether a value looks random, and not like an identifier, a phrase or a placeholder."""
    is_mixed = re.search(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[A-Za-z]\d+\W*$", value)
    is_jumbled = len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value) >= 16
    is_name = re.fullmatch(
        r"[A-Z\d_]+_[A-Z\d_]+|[a-z]+\d{,3}(?:[-_.][a-z]+\d{,3})+|\w{1,20}(?:\.\w{1,20})+[,;]?",
        value,
    )
    is_secret = len(value) >= 8 and (is_mixed or is_jumbled)
    return bool(is_secret) and not (is_name or _PLACEHOLDER.search(value))
