"""Parses line coverage from LCOV, Cobertura, JaCoCo, coverage.py's JSON and Go's profiles."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import IO, Any

from reviewtool.runs.record import LineRanges
from reviewtool.runs.reports.paths import ProjectFiles
from reviewtool.runs.reports.xml_stream import xml_events

# (file name, source folders, first line, last line, whether those lines ran). An empty range says
# only that the file was measured.
MeasuredLines = tuple[str, tuple[str, ...], int, int, bool]

_MISSED, _RAN = 1, 2
_LINE_BYTES = 1 << 16
_GO_BLOCK = re.compile(r"(.+):(\d+)\.\d+,(\d+)\.(\d+) (\d+) (\d+)")
_JSON_FILES = re.compile(r'"files"\s*:\s*\{')
_JSON_KEY = re.compile(r'\s*+,?\s*+(?:("(?:[^"\\]|\\.)*+")\s*:\s*|\})')
_JSON_ENTRY_CHARS = 16_000_000


def read_coverage(file: IO[bytes], files: ProjectFiles) -> dict[str, bytearray]:
    """Parses a coverage report. Maps each path to _RAN and _MISSED bit flags, by line number."""
    marks: dict[str, bytearray] = {}

    @lru_cache(maxsize=1_000)
    def marks_of(name: str, sources: tuple[str, ...]) -> tuple[bytearray, int] | None:
        path = files.find(name, sources)
        if path is None or not (files.root / path).is_file():
            return None
        # Cap line numbers at the file's size in bytes, so a corrupt report cannot exhaust memory.
        return marks.setdefault(path, bytearray()), (files.root / path).stat().st_size + 1

    for name, sources, first, last, has_run in _spans(file):
        if found := marks_of(name, sources):
            lines, last = found[0], min(last, found[1])
            if last >= len(lines):
                lines.extend(bytes(last + 1 - len(lines)))
            for number in range(max(first, 1), last + 1):
                lines[number] |= _RAN if has_run else _MISSED
    return marks


def missed_lines(reports: Iterable[dict[str, bytearray]]) -> dict[str, LineRanges]:
    """Merges the reports, and returns the executable lines that ran in none of them."""
    merged: dict[str, bytes] = {}
    for report in reports:
        for path, lines in report.items():
            pairs = zip_longest(merged.get(path, b""), lines, fillvalue=0)
            merged[path] = bytes(one | other for one, other in pairs)
    return {
        path: [(each.start(), each.end() - 1) for each in re.finditer(b"%c+" % _MISSED, marks)]
        for path, marks in merged.items()
    }


def _spans(file: IO[bytes]) -> Iterator[MeasuredLines]:
    start = file.read(200).lstrip(b"\xef\xbb\xbf \t\r\n")
    file.seek(0)
    if start.startswith(b"<"):
        return _xml(file)
    text = io.TextIOWrapper(file, "utf-8-sig", "replace")
    if start.startswith(b"{"):
        return _coverage_py(text)
    lines = map(str.strip, iter(lambda: text.readline(_LINE_BYTES), ""))
    if start.startswith(b"mode:"):
        return _go(lines)
    if start.startswith((b"TN:", b"SF:", b"#")) or not start:
        return _lcov(lines)
    raise ValueError("it is not LCOV, Cobertura, JaCoCo, coverage.py's JSON or a Go profile")


def _lcov(lines: Iterator[str]) -> Iterator[MeasuredLines]:
    name = None
    for line in lines:
        if line.startswith("DA:") and name:
            number, count = line[3:].split(",")[:2]
            yield name, (), int(number), int(number), float(count) != 0
        elif line.startswith("SF:"):
            yield (name := line[3:]), (), 1, 0, True
        elif line == "end_of_record":
            name = None
    if name:
        raise ValueError("it ends in the middle of a file")


def _go(lines: Iterator[str]) -> Iterator[MeasuredLines]:
    for line in lines:
        if block := _GO_BLOCK.fullmatch(line):
            first, last, column, statements, count = map(int, block.groups()[1:])
            # A Go coverage block that ends at column 1 does not include its last line.
            if statements:
                yield block[1], (), first, last - (column == 1), count > 0
        elif line and not line.startswith("mode:"):
            raise ValueError("a line of it is not a block of a Go profile")


def _xml(file: IO[bytes]) -> Iterator[MeasuredLines]:
    """Reads Cobertura (<class>, <line number hits>) or JaCoCo (<sourcefile>, <line nr ci>)."""
    events = xml_events(file)
    if next(events)[1] not in ("coverage", "report"):
        raise ValueError("it is neither Cobertura nor JaCoCo XML")
    sources: tuple[str, ...] = ()
    name = package = text = ""
    for kind, tag, fields in events:
        if kind == "text":
            text = (text + tag)[-5_000:]
            continue
        if kind == "end":
            sources += (text.strip(),) if tag == "source" and len(sources) < 100 else ()
        elif tag == "line":
            number = int(fields.get("number") or fields["nr"])
            yield name, sources, number, number, float(fields.get("hits") or fields["ci"]) != 0
        elif tag == "package":
            package = fields.get("name", "")
        elif tag == "sourcefile" or "filename" in fields:
            name = fields.get("filename") or f"{package}/{fields['name']}".lstrip("/")
            yield name, sources, 1, 0, True
        text = ""


def _coverage_py(text: IO[str]) -> Iterator[MeasuredLines]:
    for name, entry in _json_files(text):
        yield name, (), 1, 0, True
        for field, has_run in (("executed_lines", True), ("missing_lines", False)):
            yield from ((name, (), number, number, has_run) for number in entry[field])


def _json_files(text: IO[str]) -> Iterator[tuple[str, Any]]:
    """Yields the entries of the report's "files" object one at a time, to save memory."""
    buffer, decoder = text.read(1 << 20), json.JSONDecoder()
    if not (opening := _JSON_FILES.search(buffer)):
        raise ValueError("it is JSON, but not coverage.py's; have the runner write LCOV")
    position = opening.end()
    while True:
        key = _JSON_KEY.match(buffer, position)
        if key and not key[1]:
            return
        try:
            entry, position = decoder.raw_decode(buffer, key.end() if key else len(buffer))
        except json.JSONDecodeError:
            more = text.read(1 << 20)
            if not more or len(buffer) > _JSON_ENTRY_CHARS:
                raise ValueError("it is cut short, or one file's entry is too large") from None
            buffer, position = buffer[position:] + more, 0
        else:
            yield json.loads(key[1] if key else ""), entry
