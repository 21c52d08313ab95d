"""Keeps a stopped review's port from other reviews, so that its link works again."""

import os
import time
from contextlib import suppress
from pathlib import Path

from reviewtool.base.user_folder import state_folder
from reviewtool.review.review import Review
from reviewtool.store.durable import StoreError, make_folder, read_file, replace_file
from reviewtool.store.folders import review_folders
from reviewtool.store.presence import last_server
from reviewtool.store.store import Store

_KEPT_SECONDS = 14 * 86_400


def reserve_port(review: Review, port: int) -> None:
    """Leaves the review's folder where the reviews of other repositories will look."""
    with suppress(StoreError):  # a read-only home folder is no reason not to serve
        make_folder(_notes())
        replace_file(_notes() / str(port), os.fsencode(review.store.folder), durable=False)


def reserved_ports(review: Review) -> set[int]:
    """The ports on which other reviews were lately served."""
    folders, ports = set(review_folders(review.root)), set()
    with suppress(StoreError, OSError):
        folders |= {Path(os.fsdecode(read_file(note) or b"")) for note in _notes().glob("[0-9]*")}
    for folder in folders - {review.store.folder}:
        with suppress(StoreError, TypeError):
            last = last_server(Store(folder))
            if last and time.time() - last.started_at < _KEPT_SECONDS:
                ports.add(last.port)
    return ports


def _notes() -> Path:
    return state_folder() / "ports"
