"""Reads and writes the inbox's small JSON files. A missing or damaged file loads as None."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from reviewtool.store.durable import StoreError, make_folder, read_file, replace_file

T = TypeVar("T")


def load(path: Path, kind: type[T]) -> T | None:
    with suppress(StoreError, ValueError, msgspec.ValidationError, RecursionError):
        return msgspec.convert(json.loads(read_file(path) or b""), kind)
    return None


def save(path: Path, value: object, *, durable: bool = False) -> None:
    """Writes JSON to a private file, using `json` since msgspec rejects non-UTF-8 paths."""
    make_folder(path.parent)
    replace_file(path, json.dumps(msgspec.to_builtins(value)).encode(), durable=durable)
