"""The bytes of one file's hunks, made from its lines and taken apart again."""

import re
from collections.abc import Iterator, Sequence

from reviewtool.diff.align import gaps, matching_runs

NO_NEWLINE = b"\\ No newline at end of file\n"
_CONTEXT = 3
_HEADER = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? .*\n")
_ROW = re.compile(rb"([-+ ])(.*\n)(\\.*\n)?")

Row = tuple[bytes, bytes]  # a sign, and a line with its end


def body_between(old: bytes, new: bytes) -> bytes:
    return b"".join(rows_between(0, split_lines(old), 0, split_lines(new)))


def body_of_addition(data: bytes) -> bytes:
    """The hunk that adds a whole file."""
    if not data:
        return b""
    lines = data.removesuffix(b"\n").split(b"\n")
    body = b"@@ -0,0 +1,%d @@\n+%s\n" % (len(lines), b"\n+".join(lines))
    return body if data.endswith(b"\n") else body + NO_NEWLINE


def rows_between(
    old_start: int, old: Sequence[bytes], new_start: int, new: Sequence[bytes]
) -> Iterator[bytes]:
    """For stretches of lines, each with its end, that have so many lines before them."""
    runs = matching_runs(*([line.decode("latin-1") for line in side] for side in (old, new)))
    groups: list[list[tuple[range, range]]] = []
    for gap in gaps(runs, len(old), len(new)):
        if not groups or gap[0].start - groups[-1][-1][0].stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(gap)
    for group in groups:
        (first_old, first_new), (last_old, last_new) = group[0], group[-1]
        lead, trail = min(_CONTEXT, first_old.start), min(_CONTEXT, len(old) - last_old.stop)
        yield b"@@ -%s +%s @@\n" % (
            _span(old_start + first_old.start - lead, old_start + last_old.stop + trail),
            _span(new_start + first_new.start - lead, new_start + last_new.stop + trail),
        )
        at = first_old.start - lead
        for removed, added in group:
            yield from _rows(b" ", old[at : removed.start])
            yield from _rows(b"-", old[removed.start : removed.stop])
            yield from _rows(b"+", new[added.start : added.stop])
            at = removed.stop
        yield from _rows(b" ", old[at : at + trail])


def raw_hunks(body: bytes) -> Iterator[tuple[int, list[Row]]]:
    """How many old lines come before each hunk, and its rows, byte for byte."""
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
    """The lines that bear one of the signs, without it and without their LF."""
    return re.findall(rb"\n[%s](.*)" % re.escape(signs), body)


def split_lines(data: bytes) -> list[bytes]:
    """Each with its end. As in git, only LF ends a line."""
    return re.findall(rb".*\n|.+", data)


def _span(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _rows(sign: bytes, lines: Sequence[bytes]) -> Iterator[bytes]:
    return (sign + line + (b"" if line.endswith(b"\n") else b"\n" + NO_NEWLINE) for line in lines)
