"""Creates reviews, and copies those that are only in a worktree to the user's data folder.

Callers must hold the review's write lock.
"""

import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from reviewtool.sources.git import Git
from reviewtool.store import attachments, data_folder
from reviewtool.store.durable import StoreError, read_file, replace_file
from reviewtool.store.folders import META_NAME, SERVER_LOCK
from reviewtool.store.locks import is_held
from reviewtool.store.log import Log
from reviewtool.store.meta import STORE_VERSION, read_meta, write_meta
from reviewtool.store.mirror import OPENED, REVIEWER_FILES
from reviewtool.store.origin import origin_of
from reviewtool.store.owned_logs import ReviewerLog
from reviewtool.store.places import Places


def create_review(places: Places, logs: Sequence[Log[Any]], meta: dict[str, Any]) -> None:
    """Writes review.json if missing, and tries to copy the review to the user's data folder."""
    places.use(data_folder.find(places.root, places.path.name))
    if not (places.trusted / META_NAME).exists():
        write_meta(places.copy, meta)
    if places.data is None and can_be_imported(places):
        with suppress(StoreError):
            _import_review(places, logs)


def can_be_imported(places: Places) -> bool:
    """Whether the review was never copied to the user's data folder, which adds a "key" field."""
    return "key" not in data_folder.meta_in(places.copy)


def admit_reviewer(places: Places, logs: Sequence[Log[Any]]) -> None:
    """Marks the review as opened by a human, first copying it to the user's data folder if new."""
    if places.data is None:
        if is_held(places.copy / SERVER_LOCK):
            raise StoreError(
                f"Review {places.copy.name} is served outside this sandbox, container or account. "
                "Use its page, or stop it first."
            )
        _import_review(places, logs)
    if places.origin and not places.origin.served:
        write_meta(places.trusted, {**read_meta(places), "reviewed": True})
        data_folder.write_origin(places.trusted, replace(places.origin, served=True))
        places.use(places.data)


def opened_at(places: Places) -> int:
    """Returns when the review was last opened, or else created, as Unix time in nanoseconds."""
    with suppress(StoreError, ValueError):
        return int(read_file(places.trusted / OPENED) or b"")
    files = (places.trusted / name for name in (OPENED, META_NAME))
    times = (file.lstat().st_mtime_ns for file in files if os.path.lexists(file))
    return max(times, default=time.time_ns())


def _import_review(places: Places, logs: Sequence[Log[Any]]) -> None:
    """Copies a review from its worktree into the data folder, completely or not at all.

    An agent could have forged the reviewer's comments and verdicts there, so they are marked as
    imported.
    """
    root, copy, meta, opened = places.root, places.copy, read_meta(places), opened_at(places)
    origin = origin_of(root)
    if origin.repository:
        # The base commit identifies the repository better than HEAD, which a rebase would discard.
        target = meta.get("target")
        base = target.get("base") if isinstance(target, dict) else None
        origin = replace(origin, commit=str(base) if base else Git(root).commit("HEAD"))
    reviewers = [log for log in logs if isinstance(log, ReviewerLog) and log.content()]
    data = data_folder.begin(root, copy.name, origin)
    try:
        for name in (*(log.name for log in reviewers), *REVIEWER_FILES):
            if name != META_NAME and (content := read_file(copy / name)) is not None:
                replace_file(data / name, content)
        replace_file(data / OPENED, b"%d" % opened)
        attachments.copy_all(attachments.EDITIONS, copy, data, durable=True)
        attachments.keep(copy, data)
        for log in logs:
            if not isinstance(log, ReviewerLog) and (content := log.content()):
                replace_file(data / log.name, content)
        meta = {**meta, "v": STORE_VERSION, "key": data_folder.key_of(data)}
        if reviewers:
            last = max(log.read().last_seq for log in reviewers)
            meta |= {"reviewed": True, "imported_through": last}
        write_meta(data, meta)
    except BaseException:
        shutil.rmtree(data, ignore_errors=True)
        raise
    places.use(data)
