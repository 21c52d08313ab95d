"""Captures a command's output for storing: its start and end, as plain text, without secrets."""

import re

from reviewtool.base import limits
from reviewtool.base.credentials import environment_secrets, masked
from reviewtool.base.secret_finder import without_labelled
from reviewtool.base.text import printable

_END = limits.RUN_OUTPUT_CHARS // 2
# Only the start and end of a long output are stored. Buffer extra bytes at each, so that a secret
# that straddles the truncation point can still be recognised and masked.
_HELD = _END + 12_000
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B|[78=>])")


class Output:
    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0

    def add(self, chunk: bytes) -> None:
        room = _HELD - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:][-_HELD:])[-_HELD:]
        self._size += len(chunk)

    def text(self) -> str:
        if self._size <= 2 * _HELD:
            head = tail = _as_text(self._head + self._tail)
            if len(head) <= 2 * _END:
                return head
        else:
            head, tail = _as_text(self._head), _as_text(self._tail)
        cut = f"[… the middle of {self._size:,} bytes is left out …]"
        return f"{head[:_END]}\n{cut}\n{tail[-_END:]}"


def without_secrets(text: str) -> str:
    text = text.encode(errors="replace").decode()  # the text may hold undecodable bytes
    return without_labelled(masked(text, environment_secrets()))


def plain(text: str) -> str:
    """Strips colours and secrets, and keeps only the last state of each progress bar."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _ESCAPE.sub("", text).split("\n"))
    return printable(without_secrets("\n".join(lines)))


def _as_text(data: bytes) -> str:
    return plain(data.decode(errors="replace"))
