"""Saves the first version of a document under review, so that later edits can be highlighted."""

from contextlib import suppress
from hashlib import sha256

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Text
from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.store import Store


def first_draft(store: Store, name: str, today: Text) -> Text:
    """The text first saved under `name`. On the first call, it saves and returns `today`."""
    key = sha256(name.encode(errors="replace")).hexdigest()[:16]
    pointer = store.places.trusted / f"draft-{key}"
    digest = (read_file(pointer) or b"").decode(errors="replace")
    if digest == today.digest:
        return today
    if draft := store.load_snapshot(digest):
        return draft
    with suppress(ReviewError), store.lock():  # a full disk must not stop the file from showing
        store.save_snapshot(today)
        replace_file(pointer, today.digest.encode(), durable=False)
    return today
