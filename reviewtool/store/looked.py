"""Records what has been on the reviewer's screen. It is not a log, so writes cause no updates."""

import msgspec

from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.store import Store

_NAME = "looked.json"


class Looked(msgspec.Struct, frozen=True):
    """The reviewer's reading progress. `shown`, `seen` and `read` are checkpoint ids."""

    shown: str | None = None  # the checkpoint of the code that a page last displayed
    seen: str | None = None  # a checkpoint: the change as first shown, plus later edits seen
    read: str | None = None  # a checkpoint: the base, plus the changed lines that were on screen
    # The line ranges of `shown` that were on screen, and are not yet merged into `seen` and `read`.
    lines: dict[str, list[tuple[int, int]]] = {}
    leads: dict[str, str] = {}  # the summary of each automatic warning seen, by `Lead.key`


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
