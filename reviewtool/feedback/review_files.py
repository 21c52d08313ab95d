"""Reads a review's files for a report, with a size limit and without following symlinks."""

import json
import os
import re
import stat
from pathlib import Path
from typing import Any

ATTACHED_CHARS = 400_000
_READ_BYTES = 2_000_000
_RECORD_NESTING = 50
# Matches a quiz question's secret solution in raw text, so it works on damaged JSON too.
_REFERENCE = re.compile(r'("reference"\s*:\s*)"(?:[^"\\]|\\.?)*+"?')


def read_text(path: Path) -> str:
    """Read a file, or only both ends of a huge one. A missing file reads as ""."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except FileNotFoundError:
        return ""
    with os.fdopen(descriptor, "rb") as file:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return ""
        if status.st_size <= _READ_BYTES:
            return file.read(2 * _READ_BYTES).decode(errors="replace")
        # Cut at line ends, since the redaction would not recognise half of a secret.
        head = file.read(_READ_BYTES // 2).rpartition(b"\n")[0]
        file.seek(-_READ_BYTES // 2, os.SEEK_END)
        tail = file.read(_READ_BYTES).partition(b"\n")[2]
    return _joined(head.decode(errors="replace"), tail.decode(errors="replace"))


def parse_records(text: str, whole: bool) -> list[Any]:
    """Parse JSON Lines (one value if `whole`), without quiz solutions. Bad lines stay as text."""
    lines = [text] if whole else text.split("\n")
    return [_parsed(_REFERENCE.sub(r'\1"[left out]"', line)) for line in lines if line.strip()]


def _parsed(line: str) -> Any:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return line
    return record if isinstance(record, dict) and _depth(record) <= _RECORD_NESTING else line


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        level = [x for each in level for x in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth


def head_and_tail(text: str) -> str:
    """Cut the middle out of a long text. The caller must redact first, or a secret may be split."""
    if len(text) <= ATTACHED_CHARS:
        return text
    head, tail = text[: ATTACHED_CHARS // 2], text[-ATTACHED_CHARS // 2 :]
    return _joined(head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail)


def _joined(head: str, tail: str) -> str:
    return f"{head}\n[... the middle of this oversized file is left out ...]\n{tail}"
