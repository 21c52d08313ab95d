"""Gives a review that is only in its worktree a place in the data folder."""

import json
import shutil
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from reviewtool.sources.git import Git
from reviewtool.store import attachments, data_folder
from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.folders import META_NAME
from reviewtool.store.log import Log
from reviewtool.store.mirror import OPENED, REVIEWER_FILES
from reviewtool.store.origin import origin_of
from reviewtool.store.owned_logs import ReviewerLog
from reviewtool.store.places import Places

STORE_VERSION = 2


def encode_meta(meta: dict[str, Any]) -> bytes:
    return json.dumps(meta, indent=2).encode() + b"\n"


def import_review(
    places: Places, logs: Sequence[Log[Any]], meta: dict[str, Any], opened: int
) -> None:
    """All or nothing, and the worktree is only read. The caller holds the store's lock.

    An agent could have written the reviewer's records in it, so they are marked as imported.
    """
    root, copy = places.root, places.copy
    origin = origin_of(root)
    if origin.repository:
        # The base outlasts a rebase, which the head does not.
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
        replace_file(data / META_NAME, encode_meta(meta))
    except BaseException:
        shutil.rmtree(data, ignore_errors=True)
        raise
    places.use(data)
