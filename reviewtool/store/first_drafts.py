"""Files that are reviewed whole, as they stood when they were first served."""

from contextlib import suppress
from hashlib import sha256

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Text
from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.store import Store


def first_draft(store: Store, name: str, today: Text) -> Text:
    """The text that is kept under this name. If none is, today's is kept from now on."""
    key = sha256(name.encode(errors="replace")).hexdigest()[:16]
    pointer = store.places.trusted / f"draft-{key}"
    digest = (read_file(pointer) or b"").decode(errors="replace")
    if digest == today.digest:
        return today
    if draft := store.load_snapshot(digest):
        return draft
    with suppress(ReviewError), store.lock():  # a full disk must not keep the file off the page
        store.save_snapshot(today)
        replace_file(pointer, today.digest.encode(), durable=False)
    return today
