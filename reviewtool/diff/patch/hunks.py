"""Hunks from their bytes, and whole sides from hunks. Lines end at LF alone, as in git."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from reviewtool.diff.change import UNKNOWN_LINE, Hunk, Line, LineKind, Side, Text

NO_NEWLINE = b"\\ No newline at end of file\n"
_KINDS: dict[str, LineKind] = {" ": "context", "+": "added", "-": "removed"}
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_WHOLE_ADDITION = re.compile(rb"@@ -0,0 \+1,(\d+) @@\n\+")
_SNIFFED_BYTES = 8_000  # as far as git looks for a zero


def decode(data: bytes) -> str:
    """UTF-8, or else the Latin-1 that Windows writes."""
    for encoding in ("utf-8", "cp1252"):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1")


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SNIFFED_BYTES]


def parse_text(data: bytes) -> Text:
    if _BYTE_ORDER_MARK not in data and b"\0" not in data:
        with suppress(UnicodeDecodeError):
            rows = data.decode().replace("\r\n", "\n").split("\n")
            return Text(tuple(rows if rows[-1] else rows[:-1]))
    # Line by line, so that a line is spelled the same in a hunk and in the whole file.
    *lines, last = data.split(b"\n")
    spelled = [_spell(line.removesuffix(b"\r")) for line in lines]
    return Text((*spelled, _spell(last)) if last else tuple(spelled))


def parse_hunks(body: bytes) -> tuple[Hunk, ...]:
    """`body` is one file's well-formed hunks, without its header."""
    if not body:
        return ()
    return _plain_addition(body) or _parse(body)


def _plain_addition(body: bytes) -> tuple[Hunk] | None:
    """A new file is the commonest huge hunk, and one whose lines all end in LF needs no parser."""
    header = _WHOLE_ADDITION.match(body)
    if not header or b"\r" in body:
        return None
    count = int(header[1])
    if not body.count(b"\n+") == count == body.count(b"\n") - 1:
        return None
    texts = parse_text(body[header.end() :].replace(b"\n+", b"\n")).lines
    lines = tuple(Line("added", None, number, text) for number, text in enumerate(texts, 1))
    return (Hunk(0, 0, 1, count, lines),)


def _parse(body: bytes) -> tuple[Hunk, ...]:
    from unidiff.patch import PatchSet

    # Latin-1 carries each byte through unidiff as it is.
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
            lines.append(Line(kind, row.source_line_no, row.target_line_no, _spell(data), ending))
        old, new = (hunk.source_start, hunk.source_length), (hunk.target_start, hunk.target_length)
        heading = decode(hunk.section_header.encode("latin-1")).strip()
        hunks.append(Hunk(*old, *new, tuple(lines), heading))
    return tuple(hunks)


def body_of_addition(data: bytes) -> bytes:
    """The hunk that adds a whole file."""
    if not data:
        return b""
    lines = data.removesuffix(b"\n").split(b"\n")
    body = b"@@ -0,0 +1,%d @@\n+%s\n" % (len(lines), b"\n+".join(lines))
    return body if data.endswith(b"\n") else body + NO_NEWLINE


def lines_before(hunk: Hunk, side: Side) -> int:
    if side == "old":
        return hunk.old_start - bool(hunk.old_count)
    return hunk.new_start - bool(hunk.new_count)


def apply_hunks(old: Text, hunks: Iterable[Hunk]) -> Text:
    lines: list[str] = []
    taken = 0
    for hunk in hunks:
        start = lines_before(hunk, "old")
        lines += old.lines[taken:start]
        lines += (line.text for line in hunk.lines if line.new is not None)
        taken = start + hunk.old_count
    return Text((*lines, *old.lines[taken:]))


def shown_text(hunks: Sequence[Hunk], side: Side, *, whole: bool) -> Text:
    """As much of a side as the hunks show. `whole` says that the file ends where they do."""
    lines: list[str] = []
    for hunk in hunks:
        lines += [UNKNOWN_LINE] * (lines_before(hunk, side) - len(lines))
        lines += (line.text for line in hunk.lines if line.number(side) is not None)
    return Text(tuple(lines), complete=whole and UNKNOWN_LINE not in lines)


def _spell(line: bytes) -> str:
    text = decode(line.removeprefix(_BYTE_ORDER_MARK))
    return "\u2400" if text == UNKNOWN_LINE else text
