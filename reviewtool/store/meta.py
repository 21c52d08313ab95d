"""Reads and writes review.json, which says what a review compares and its storage version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reviewtool.store.data_folder import meta_in
from reviewtool.store.durable import StoreError, read_file, replace_file
from reviewtool.store.folders import META_NAME
from reviewtool.store.log import refuse_if_newer
from reviewtool.store.places import Places

STORE_VERSION = 2


def read_meta(places: Places) -> dict[str, Any]:
    """Reads review.json. Raises StoreError if it is missing, damaged or from a newer release."""
    path = places.trusted / META_NAME
    if (data := read_file(path)) is None:
        raise StoreError(
            f"{path} has been removed, or has moved with its worktree. Run `reviewtool` there."
        )
    try:
        meta = json.loads(data)
    except (ValueError, RecursionError):
        meta = None
    if not isinstance(meta, dict):
        raise StoreError(
            f"{path} is damaged. Restore it, or start again with `reviewtool --fresh`."
        )
    refuse_if_newer(meta, path, STORE_VERSION)
    if places.data and places.has_copy:
        refuse_if_newer(meta_in(places.copy), places.copy / META_NAME, STORE_VERSION)
    return meta


def write_meta(folder: Path, meta: Mapping[str, object]) -> None:
    replace_file(folder / META_NAME, json.dumps(meta, indent=2).encode() + b"\n")
