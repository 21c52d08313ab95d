"""What has been on the reviewer's screen. It is no log, so writing it wakes nobody."""

import msgspec

from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.store import Store

_NAME = "looked.json"


class Looked(msgspec.Struct, frozen=True):
    """The first three are checkpoints. `seen` and `read` are None until a page has reported."""

    shown: str | None = None  # the code that a page last had
    seen: str | None = None  # the change as it was first shown, with the edits seen since
    read: str | None = None  # the base, with only those changed lines that were on screen
    # The lines of `shown` that have been on screen, and are not yet in those two.
    lines: dict[str, list[tuple[int, int]]] = {}
    leads: dict[str, str] = {}  # the summary, by key


def read_looked(store: Store) -> Looked:
    """If the file is missing or damaged, nothing has been seen."""
    try:
        return msgspec.json.decode(read_file(store.places.trusted / _NAME) or b"", type=Looked)
    except (msgspec.DecodeError, RecursionError):
        return Looked()


def update_looked(store: Store, **changes: object) -> None:
    with store.lock():
        before = read_looked(store)
        if (after := msgspec.structs.replace(before, **changes)) != before:
            replace_file(store.places.trusted / _NAME, msgspec.json.encode(after))
