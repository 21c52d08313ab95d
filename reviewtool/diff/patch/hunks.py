"""Parses hunks and file text from bytes. As in git, only LF ends a line."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence

from reviewtool.base.text import WESTERN, decode_line, is_utf8
from reviewtool.diff.change import UNKNOWN_LINE, Hunk, Line, LineKind, Side, Text
from reviewtool.diff.patch.encodings import Encodings, as_lines, choose_encodings

_KINDS: dict[str, LineKind] = {" ": "context", "+": "added", "-": "removed"}
_WHOLE_ADDITION = re.compile(rb"@@ -0,0 \+1,(\d+) @@\n\+")
_UNDECLARED = Encodings()


def parse_text(data: bytes, legacy: str = WESTERN) -> Text:
    """Split a file into lines. Any line that is not UTF-8 is decoded as `legacy`."""
    if BOM_UTF8 not in data and b"\0" not in data and is_utf8(data):
        rows = data.decode().replace("\r\n", "\n").split("\n")
        return Text(tuple(rows if rows[-1] else rows[:-1]))
    # Decode line by line, as hunks are decoded, so that both give the same text for a line.
    *lines, last = data.split(b"\n")
    decoded = [_decoded(line.removesuffix(b"\r"), legacy) for line in lines]
    return Text((*decoded, _decoded(last, legacy)) if last else tuple(decoded))


def text_of(data: bytes | None, declared: str | None = None) -> Text | None:
    """Decode a whole file, detecting its encoding. None if it is not text."""
    if data is None or (lines := as_lines(data, declared)) is None:
        return None
    encodings, _ = choose_encodings(b"", lines.data, declared)
    return parse_text(lines.data, encodings.new)


def parse_hunks(body: bytes, encodings: Encodings = _UNDECLARED) -> tuple[Hunk, ...]:
    """Parse one file's hunks. `body` must be well formed, and has no file header."""
    if not body:
        return ()
    return _plain_addition(body, encodings.new) or _parse(body, encodings)


def _plain_addition(body: bytes, legacy: str) -> tuple[Hunk] | None:
    """A fast path for a new file with LF line ends, the commonest kind of huge hunk."""
    header = _WHOLE_ADDITION.match(body)
    if not header or b"\r" in body:
        return None
    count = int(header[1])
    if not body.count(b"\n+") == count == body.count(b"\n") - 1:
        return None
    texts = parse_text(body[header.end() :].replace(b"\n+", b"\n"), legacy).lines
    lines = tuple(Line("added", None, number, text) for number, text in enumerate(texts, 1))
    return (Hunk(0, 0, 1, count, lines),)


def _parse(body: bytes, encodings: Encodings) -> tuple[Hunk, ...]:
    from unidiff.patch import PatchSet

    # Latin-1 maps each byte to one character, so unidiff passes any encoding through intact.
    rows = (f"{row}\n" for row in f"--- a\n+++ b\n{body.decode('latin-1')}".split("\n")[:-1])
    hunks = []
    for hunk in PatchSet(rows)[0]:
        lines: list[Line] = []
        for row, following in zip(hunk, [*hunk[1:], None], strict=True):
            if row.line_type not in _KINDS:
                continue
            data, ending = row.value[:-1].encode("latin-1"), "\n"
            if following is not None and following.line_type == "\\":
                ending = ""
            elif data.endswith(b"\r"):
                data, ending = data[:-1], "\r\n"
            kind = _KINDS[row.line_type]
            text = _decoded(data, encodings.old if kind == "removed" else encodings.new)
            lines.append(Line(kind, row.source_line_no, row.target_line_no, text, ending))
        old, new = (hunk.source_start, hunk.source_length), (hunk.target_start, hunk.target_length)
        heading = decode_line(hunk.section_header.encode("latin-1"), encodings.old).strip()
        hunks.append(Hunk(*old, *new, tuple(lines), heading))
    return tuple(hunks)


def apply_hunks(old: Text, hunks: Iterable[Hunk]) -> Text:
    lines: list[str] = []
    taken = 0
    for hunk in hunks:
        lines += old.lines[taken : hunk.indexes("old").start]
        lines += (line.text for line in hunk.lines if line.new is not None)
        taken = hunk.indexes("old").stop
    return Text((*lines, *old.lines[taken:]))


def shown_text(hunks: Sequence[Hunk], side: Side, *, whole: bool) -> Text:
    """Rebuild a file's old or new text from its hunks. `whole` means they reach the file's end."""
    lines: list[str] = []
    for hunk in hunks:
        lines += [UNKNOWN_LINE] * (hunk.indexes(side).start - len(lines))
        lines += (line.text for line in hunk.lines if line.number(side) is not None)
    return Text(tuple(lines), complete=whole and UNKNOWN_LINE not in lines)


def _decoded(line: bytes, legacy: str) -> str:
    text = decode_line(line.removeprefix(BOM_UTF8), legacy)
    return "\u2400" if text == UNKNOWN_LINE else text
