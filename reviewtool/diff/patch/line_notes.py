"""Tells the reviewer of invisible changes: line ends, encodings and look-alike characters."""

import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterator

from reviewtool.base.text import decode_line
from reviewtool.diff.patch.bodies import signed_lines
from reviewtool.diff.patch.encodings import Encodings

_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff]")
_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")


def line_end_notes(body: bytes) -> Iterator[str]:
    if b"\r\n" not in body:
        return
    old, new = (set(re.findall(rb"(?m)^%s(.*)$(?!\n\\)" % s, body)) for s in (b"-", rb"\+"))
    old_ends, new_ends = ({_end(line) for line in side} for side in (old, new))
    if len(old_ends) == len(new_ends) == 1 and old_ends != new_ends:
        yield f"Line ends changed from {old_ends.pop()} to {new_ends.pop()}"
    elif not {line.removesuffix(b"\r") for line in old - new}.isdisjoint(
        line.removesuffix(b"\r") for line in new - old
    ):
        yield "Some lines differ only in their line ends"


def final_newline_notes(body: bytes) -> Iterator[str]:
    unended = set(re.findall(rb"\n([-+]).*\n\\.*", body)) if b"\n\\" in body else set()
    if len(unended) == 1:
        yield f"Final newline {'added' if b'-' in unended else 'removed'}"


def spelling_notes(body: bytes, encodings: Encodings) -> Iterator[str]:
    if body.isascii():
        return
    had, has = (b"\n" + sign + BOM_UTF8 in body for sign in (b"-", b"+"))
    if had != has:
        yield f"Byte-order mark {'added' if has else 'removed'}"
    old, new = (
        {line.removeprefix(BOM_UTF8).removesuffix(b"\r") for line in signed_lines(body, sign)}
        for sign in (b"-", b"+")
    )
    before = {_look(text): text for text in (decode_line(row, encodings.old) for row in old - new)}
    causes = set()
    for text in (decode_line(row, encodings.new) for row in new - old):
        if (other := before.get(_look(text))) == text:
            causes.add("their encoding")
        elif other is not None and _composed(other) == _composed(text):
            causes.add("how their accents are composed")
        elif other is not None:
            causes.add("invisible characters or kinds of space")
    yield from (f"Some lines differ only in {cause}" for cause in sorted(causes))


def _end(line: bytes) -> str:
    return "CRLF" if line.endswith(b"\r") else "LF"


def _look(text: str) -> str:
    return text if text.isascii() else _composed(_SPACES.sub(" ", _UNSEEN.sub("", text)))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
