"""Saves which code has been on the reviewer's screen, without triggering a page update."""

import msgspec

from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.store import Store

_NAME = "looked.json"


class Looked(msgspec.Struct, frozen=True):
    """The reviewer's reading progress. `shown`, `seen` and `read` are ids of code snapshots."""

    shown: str | None = None  # id of a snapshot of the code that the page last displayed
    # Id of a snapshot of the change as first shown, plus only the later edits the reviewer saw.
    seen: str | None = None
    # Id of a snapshot of the code before the change, plus only the changed lines the reviewer saw.
    read: str | None = None
    # By path, the line ranges that were on screen but are not yet in the `seen` and `read`
    # snapshots.
    lines: dict[str, list[tuple[int, int]]] = {}
    leads: dict[str, str] = {}  # the text of each risky-edit warning that was seen, by its key


def read_looked(store: Store) -> Looked:
    """Loads the reading progress. A missing or damaged file means that nothing was seen."""
    try:
        return msgspec.json.decode(read_file(store.places.trusted / _NAME) or b"", type=Looked)
    except (msgspec.DecodeError, RecursionError):
        return Looked()


def update_looked(store: Store, **changes: object) -> None:
    with store.lock():
        before = read_looked(store)
        if (after := msgspec.structs.replace(before, **changes)) != before:
            replace_file(store.places.trusted / _NAME, msgspec.json.encode(after))
