"""Saves which code has been on the reviewer's screen, without triggering a page update."""

import msgspec

from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.store import Store

_NAME = "looked.json"


class Looked(msgspec.Struct, frozen=True):
    """Tracks which lines of the diff have been on the reviewer's screen."""

    shown: str | None = None  # id of a snapshot of the code that the page last displayed
    # Id of a snapshot of the code as first shown, with only those later edits the reviewer saw.
    seen: str | None = None
    # Id of a snapshot of the code before the change, plus only the changed lines the reviewer saw.
    read: str | None = None
    # By path, the line ranges that the reviewer has had on screen since the displayed code last
    # changed. They are not yet applied to the `seen` and `read` snapshots.
    lines: dict[str, list[tuple[int, int]]] = {}
    leads: dict[str, str] = {}  # the warnings about risky edits that the reviewer saw, by id


def read_looked(store: Store) -> Looked:
    """Loads which code the reviewer has had on screen. Empty if the file is missing or damaged."""
    try:
        return msgspec.json.decode(read_file(store.places.trusted / _NAME) or b"", type=Looked)
    except (msgspec.DecodeError, RecursionError):
        return Looked()


def update_looked(store: Store, **changes: object) -> None:
    with store.lock():
        before = read_looked(store)
        if (after := msgspec.structs.replace(before, **changes)) != before:
            replace_file(store.places.trusted / _NAME, msgspec.json.encode(after))
