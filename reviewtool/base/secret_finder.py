"""Finds secrets in text, by their format or by a label such as `password=` before them."""

import re
from collections.abc import Iterator
from typing import Any

from reviewtool.base.credentials import ISSUED_TOKEN, MASK, PRIVATE_KEY, SECRET_NAME, URL_PASSWORD

_NAME = rf"(?:(?i:{SECRET_NAME}(?:[_-][\w-]{{0,30}})?)|_KEY|_PASS|_PWD|[Pp]wd)"
_NAME_END = r"""\\?["']?\]?"""
_CLOSED = "|".join(rf"{q}((?:[^{q}\\\n]|\\[^{q}\n]){{3,500}}+)(?=\\?{q})" for q in "\"'`")
_QUOTED = rf"""[bfru]?\\?(?:{_CLOSED}|["'`]([^"'`\\\n]{{3,500}}))"""
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>[^\s"'`\\&,;()\[\]{{}}<>]{{3,500}}+)(?![(\[]))"""
# Patterns for a labelled secret, such as `password=x`. The last matched group is the secret.
_LABELLED = [
    URL_PASSWORD,
    *map(
        re.compile,
        [
            r"(?i)\b(?:bearer|authorization\W{1,6}(?:basic|token)) +([\w.~+/=-]{8,})",
            rf"""(?m)^(?:export )?[A-Z\d_]{{0,60}}{_NAME}=([^\s"'`\\]{{3,500}}+)(?!["'])""",
            rf"{_NAME}{_NAME_END}(?:: [\w&|\[\] ]{{1,40}} =| *[=!]==?) *{_QUOTED}",
            rf"{_NAME}{_NAME_END}(?:: *(?i:str|string) *=|[ \t]*(?:=>|:=|[:=](?!=))) *{_VALUE}",
            rf"""(?:[gs]et|env|default)\(\\?["'][\w-]{{0,60}}{_NAME}{_NAME_END}, *{_QUOTED}""",
            rf"{_NAME}>([^<\n]{{3,500}})</",
            rf"--[\w-]{{0,30}}{_NAME} +(?!-){_VALUE}",
            r"""\bcurl .{0,300}?(?:-u|--user) ["']?[^\s:]{0,100}:([^\s"'\\]{3,500})""",
            rf"{_NAME} is (?=\S{{0,100}}\d){_VALUE}",
            r"reviewtool-[0-9a-f]{8}=(\w+)",  # reviewtool's own access cookie
        ],
    ),
]
_SECRET_FIELD = re.compile(rf"{_NAME}$")
_COMMON_WORD = re.compile(rf"(?i)none|null|true|false|str(?:ing)?|{SECRET_NAME}")
# A value that is a variable's name, such as `self.password` or `apiToken`, is not a secret.
_VARIABLE = re.compile(
    r"(?:[A-Za-z_.$]*[_.$]|[a-z_$][A-Za-z_.]*(?=[A-Z]))?"
    rf"(?i:{SECRET_NAME})s?(?:[A-Z_.][A-Za-z_.]*)?"
)


def is_secret_field(name: str) -> bool:
    return _SECRET_FIELD.search(name) is not None


def secrets_in(source: Any) -> Iterator[str]:
    """Yield the secrets in text or parsed JSON. Values such as "none" or "true" do not count."""
    if isinstance(source, dict):
        for name, value in source.items():
            if isinstance(value, str) and is_secret_field(name):
                yield value
            yield from secrets_in([name, value])
    elif isinstance(source, list):
        for each in source:
            yield from secrets_in(each)
    elif isinstance(source, str):
        yield from ISSUED_TOKEN.findall(source)
        for key in PRIVATE_KEY.findall(source):
            yield from re.findall(r"[\w+/=]{30,}", key)
        values = (_value(match) for pattern in _LABELLED for match in pattern.finditer(source))
        yield from (value for value in values if value and not _COMMON_WORD.fullmatch(value))


def without_labelled(text: str) -> str:
    for pattern in _LABELLED:
        text = pattern.sub(_without_value, text)
    return text


def _value(match: re.Match[str]) -> str | None:
    value = match[match.lastindex or 0].rstrip(".")
    is_code = match.lastgroup and (_COMMON_WORD.fullmatch(value) or _VARIABLE.fullmatch(value))
    return None if is_code or value.startswith(MASK) else value


def _without_value(match: re.Match[str]) -> str:
    value, start = _value(match), match.start(match.lastindex or 0) - match.start()
    return match[0][:start] + MASK + match[0][start + len(value) :] if value else match[0]
