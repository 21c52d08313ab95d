"""Reads credentials that are written into a file. No lead ever quotes one."""

import re
from collections.abc import Iterator

from reviewtool.base.credentials import ISSUED_TOKEN, SECRET_NAME, URL_PASSWORD
from reviewtool.diff.file_roles import is_code, role_of
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact

_LINE_CHARS = 4_000
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\\n|\s)*[A-Za-z0-9+/]{20}")
_WEBHOOK = re.compile(
    r"hooks\.slack\.com/services/[\w/]{30,}|discord\.com/api/webhooks/[\w/-]{40,}"
)
_SCHEME = re.compile(r"\b(?:Bearer|Basic|Token) ([\w.+/=-]{20,})")
# A secret's name, and then its value: assigned, passed, or as the fallback for a variable.
_NAMED = re.compile(
    rf"(?i)(?:{SECRET_NAME}|(?:_|\b)pass|pwd)(?:_?key)?[\"'\])]*(?:: ?[\w&]+)?"
    r"(?: ?(?::?=|:|=>|,|\(|\|\||\?\?|or) ?|\.unwrap_or\()(?:\[\]byte\()?"
    r"[\"']([^\"'\s]{8,200})[\"']"
)
# A long random string, on a line that speaks of a key.
_RANDOM = re.compile(
    rf"(?i)(?:{SECRET_NAME}|key\b|auth\b).{{0,40}}?[\"'=](?=\S*\d\S*\d)([^\s\"'/]{{24,200}})[\"']"
)
_LOG_IN = re.compile(r"(?i)(?:login|connect\w*|auth)[=(]+.{0,80}, [\"']([^\s\"']{8,200})[\"']\)")
_QUERY = re.compile(r"(?i)[?&;](?:password|pwd|token|api_?key)=([^\s\"'&;]{8,200})")
_UNQUOTED = re.compile(
    rf"(?i)(?:{SECRET_NAME}|_pass|pwd)(?:_?key)?(?: ?= ?|: )([^\"'\s]{{8,200}})$"
)
_MADE_UP = re.compile(r"(?i)example|xxx|12345|abcde")
_PLACEHOLDER = re.compile(
    r"(?i)example|sample|dummy|fake|test|change_?me|placeholder|your|xxx|0000|1234|abcd|passw"
    r"|^\$|[{}<>\[\]]|%[(sd]|\(\)|\*\*|\.\.\.|^[/.]|://"
)


def secrets(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for number in side.changed_in(range(passage.start, passage.start + len(passage.lines))):
        index = number - passage.start
        line, *following = (text[:_LINE_CHARS] for text in passage.lines[index : index + 2])
        for value in list(_found(line, "".join(following), side.path))[:1]:
            span = range(number, number + 1)
            yield fact(passage, span, "", kind="secret", identity=value, trace=line.strip())


def _found(line: str, following: str, path: str) -> Iterator[str]:
    # Tests and docs are full of made-up passwords, throwaway keys and sample JSON web tokens.
    is_shipped = role_of(path) in ("source", "settings")
    for match in (*ISSUED_TOKEN.finditer(line), *_WEBHOOK.finditer(line)):
        is_random = len(set(match[0])) > 12 and not _MADE_UP.search(match[0])
        if is_random and (is_shipped or not match[0].startswith("eyJ")):
            yield match[0]
    if not is_shipped:
        return
    if "PRIVATE KEY" in line and (key := _PRIVATE_KEY.search(f"{line}\n{following}")):
        yield key[0]
    patterns = (URL_PASSWORD, _SCHEME, _NAMED, _QUERY, _LOG_IN, _RANDOM)
    for pattern in patterns if is_code(path) else (*patterns, _UNQUOTED):
        yield from filter(_looks_real, (match[1] for match in pattern.finditer(line)))


def _looks_real(value: str) -> bool:
    """A name or a phrase is made of words. A secret has digits among its letters, or no words."""
    is_mixed = re.search(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[A-Za-z]\d+\W*$", value)
    is_jumbled = len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value) >= 16
    is_name = re.fullmatch(
        r"[A-Z\d_]+_[A-Z\d_]+|[a-z]+\d{,3}(?:[-_.][a-z]+\d{,3})+|\w{1,20}(?:\.\w{1,20})+[,;]?",
        value,
    )
    is_secret = len(value) >= 8 and (is_mixed or is_jumbled)
    return bool(is_secret) and not (is_name or _PLACEHOLDER.search(value))
