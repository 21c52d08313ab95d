"""Builds, splits and applies a diff "body": the raw bytes of one file's hunks, with no header."""

import re
from collections.abc import Iterator, Sequence

from reviewtool.diff.align import gaps, matching_runs
from reviewtool.diff.compare import hunks_around

NO_NEWLINE = b"\\ No newline at end of file\n"
_SIGNS = {"context": b" ", "removed": b"-", "added": b"+"}
_HEADER = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? .*\n")
_ROW = re.compile(rb"([-+ ])(.*\n)(\\.*\n)?")

Row = tuple[bytes, bytes]  # a diff line's sign ("+", "-" or " "), and its text with the line end


def body_between(old: bytes, new: bytes) -> bytes:
    return b"".join(rows_between(0, split_lines(old), 0, split_lines(new)))


def body_of_addition(data: bytes) -> bytes:
    if not data:
        return b""
    lines = data.removesuffix(b"\n").split(b"\n")
    body = b"@@ -0,0 +1,%d @@\n+%s\n" % (len(lines), b"\n+".join(lines))
    return body if data.endswith(b"\n") else body + NO_NEWLINE


def rows_between(
    old_start: int, old: Sequence[bytes], new_start: int, new: Sequence[bytes]
) -> Iterator[bytes]:
    """Yield the unified diff of two slices of a file, which begin at the given 0-based lines."""
    before, after = ([line.decode("latin-1") for line in side] for side in (old, new))
    for hunk in hunks_around(gaps(matching_runs(before, after), len(old), len(new)), before, after):
        starts = old_start + hunk.old_start, new_start + hunk.new_start
        yield b"@@ -%d,%d +%d,%d @@\n" % (starts[0], hunk.old_count, starts[1], hunk.new_count)
        for line in hunk.lines:
            row = _SIGNS[line.kind] + line.text.encode("latin-1")
            yield row if row.endswith(b"\n") else row + b"\n" + NO_NEWLINE


def raw_hunks(body: bytes) -> Iterator[tuple[int, list[Row]]]:
    """Yield each hunk's start in the old file, counted from 0, and its undecoded rows."""
    _, *parts = _HEADER.split(body)
    for start, count, rows in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lines = [(sign, line[:-1] if cut else line) for sign, line, cut in _ROW.findall(rows)]
        yield int(start) - bool(int(count or 1)), lines


def apply_body(old: bytes, body: bytes) -> bytes:
    lines, new, done = split_lines(old), [], 0
    for start, rows in raw_hunks(body):
        new += [*lines[done:start], *(line for sign, line in rows if sign != b"-")]
        done = start + sum(sign != b"+" for sign, _ in rows)
    return b"".join([*new, *lines[done:]])


def signed_lines(body: bytes, signs: bytes) -> list[bytes]:
    """The text of the rows whose first character is one of `signs`, such as b"+"."""
    return re.findall(rb"\n[%s](.*)" % re.escape(signs), body)


def split_lines(data: bytes) -> list[bytes]:
    """Split into lines that keep their line ends. As in git, only LF ends a line."""
    return re.findall(rb".*\n|.+", data)
