"""Reads and writes a JSON Lines file of records. A bad line is reported, and left in the file."""

import codecs
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from msgspec import Struct
from pydantic import ValidationError

from reviewtool.base.fields import STORED
from reviewtool.base.fingerprint import fingerprint
from reviewtool.records.fields import Record
from reviewtool.records.problems import describe
from reviewtool.store.durable import StoreError, append_lines, read_file, replace_file
from reviewtool.store.places import Places

R = TypeVar("R", bound=Record)

_RECORD_VERSION = 1


class BadLine(Struct, frozen=True):
    file: str
    line: int
    problem: str

    def __str__(self) -> str:
        return f"{self.file} line {self.line} was skipped: {self.problem}"


class Entries(Struct, Generic[R], frozen=True, dict=True):
    records: tuple[R, ...] = ()
    bad_lines: tuple[BadLine, ...] = ()

    @cached_property
    def last_seq(self) -> int:
        return max((record.seq for record in self.records), default=0)


def refuse_if_newer(stored: Any, path: Path, known: int) -> None:
    version = stored.get("v") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > known:
        raise StoreError(
            f"{path} is in store format {version}, and this reviewtool reads format "
            f"{known}. It was left untouched. Upgrade reviewtool."
        )


class Log(Generic[R]):
    appends = False  # if True, `add` appends a single record in place of rewriting the file

    def __init__(self, places: Places, name: str, model: type[R]) -> None:
        self.name = name
        self._places = places
        self._model = model
        # The file's last seen stat, bytes and parsed records. They are one tuple, so that another
        # thread never sees them half updated.
        self._known: tuple[object, bytes, Entries[R]] = (None, b"", Entries())

    @property
    def path(self) -> Path:
        return self._places.trusted / self.name

    def fingerprint(self) -> object:
        return fingerprint(self.path)

    def content(self) -> bytes:
        return read_file(self.path) or b""

    def read(self) -> Entries[R]:
        """Returns the log's parsed lines and its bad ones. If it only grew, parses just the end."""
        seen, known, entries = self._known
        current = self.fingerprint()
        if current == seen:
            return entries
        data = self.content()
        if data != known:
            if not (known.endswith(b"\n") and data.startswith(known)):
                known, entries = b"", Entries()
            entries = self._parse(data[len(known) :], known.count(b"\n") + 1, entries)
        self._known = (current, data, entries)
        return entries

    def add(self, records: Sequence[R]) -> None:
        """Appends `records` to the log, all or none. The caller holds the review's write lock."""
        lines = b"".join(map(encode, records))
        # Append only a single record. Several are written by replacing the file, since a crash
        # during an append could leave only some of them.
        if self.appends and len(records) == 1:
            append_lines(self.path, lines)
            return
        # Copy the file's bytes and not its parsed records, so that a damaged line is preserved.
        before = read_file(self.path) or b""
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        replace_file(self.path, before + gap + lines)

    def _parse(self, data: bytes, first_line: int, before: Entries[R]) -> Entries[R]:
        records, bad_lines = list(before.records), list(before.bad_lines)
        for number, line in enumerate(data.split(b"\n"), first_line):
            if line.strip():
                parsed = self.parse_line(line)
                if isinstance(parsed, str):
                    bad_lines.append(BadLine(self.name, number, parsed))
                else:
                    records.append(parsed)
        return Entries(tuple(records), tuple(bad_lines))

    def parse_line(self, line: bytes) -> R | str:
        """Parses one line into a record, or returns a string that says what is wrong."""
        try:
            stored = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
        except (ValueError, RecursionError):
            return "it is not JSON"
        if isinstance(stored, dict) and stored.get("v", 1) != _RECORD_VERSION:
            refuse_if_newer(stored, self.path, _RECORD_VERSION)
        try:
            return self._model.model_validate(stored, context=STORED)
        except ValidationError as error:
            return "; ".join(describe(error, stored, self._model))


def encode(record: Record) -> bytes:
    fields = {"v": record.v, **record.model_dump(mode="json", exclude_unset=True)}
    # Non-ASCII is escaped, so that no tool mistakes U+2028 for a line end.
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"
