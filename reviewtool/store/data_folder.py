"""Finds, creates and moves the reviews in ~/.local/share/reviewtool/reviews/WORKTREE/ID.KEY/.

A sandboxed agent cannot write there, and `git clean` or deleting a worktree does not affect it.
"""

import json
import os
import secrets
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import ValidationError, convert
from msgspec.structs import asdict, replace

from reviewtool.base.user_folder import data_folder
from reviewtool.store.durable import (
    StoreError,
    explained,
    make_folder,
    read_json,
    replace_file,
    sync_folder,
)
from reviewtool.store.folders import META_NAME, ignore_in_git, review_folders, slug, store_folder
from reviewtool.store.origin import Origin, origin_of

_ORIGIN = "origin.json"


def id_of(data: Path) -> str:
    return data.name.rpartition(".")[0]


def key_of(data: Path) -> str:
    return data.name.rpartition(".")[2]


def read_origin(data: Path) -> Origin | None:
    with suppress(ValueError, ValidationError):
        return convert(read_json(data / _ORIGIN), Origin)
    return None


def write_origin(data: Path, origin: Origin) -> None:
    replace_file(data / _ORIGIN, json.dumps(asdict(origin), indent=2).encode() + b"\n")


def meta_in(folder: Path) -> dict[str, Any]:
    return read_json(folder / META_NAME)


def every_review() -> list[Path]:
    worktrees = entries_in(data_folder() / "reviews")
    return [data for parent in worktrees for data in _reviews_in(parent)]


def ids_for(root: Path) -> set[str]:
    """The ids of the reviews that are, or were, in the worktree at this path."""
    return {id_of(data) for data in _reviews_in(worktree_data_folder(root))}


def origins_for(root: Path) -> list[Origin]:
    return list(filter(None, map(read_origin, _reviews_in(worktree_data_folder(root)))))


def find(root: Path, id: str) -> Path | None:
    """Returns the folder, in the user's data folder, of the worktree's review with this id."""
    copy, found = meta_in(store_folder(root) / "reviews" / id), []
    for data in _reviews_in(worktree_data_folder(root), id):
        origin, is_named = read_origin(data), key_of(data) == copy.get("key")
        if origin is None:
            found += [(True, True, data)] if is_named else []
        # If a human opened the worktree's review, skip a stored one with another key that no human
        # opened. That is a different review with the same id, as made in an agent's container.
        elif origin.is_of(root) and (origin.served or is_named or not copy.get("reviewed")):
            found.append((origin.served, is_named, data))
    return max(found)[2] if found else None


def make() -> Path:
    make_folder(data_folder())
    ignore_in_git(data_folder())  # the user's home folder may be a git repository
    return data_folder()


def begin(root: Path, id: str, origin: Origin) -> Path:
    """Creates a new review's folder. It is not listed as a review until it has a review.json."""
    make()
    make_folder(worktree_data_folder(root))
    for unfinished in entries_in(worktree_data_folder(root)):
        if id_of(unfinished) == id and not os.path.lexists(unfinished / META_NAME):
            shutil.rmtree(unfinished, ignore_errors=True)
    data = worktree_data_folder(root) / f"{id}.{secrets.token_hex(6)}"
    make_folder(data)
    write_origin(data, origin)
    return data


def has_reviewer() -> bool:
    """Whether a human has opened any review in this data folder. False in an agent's container."""
    return any(origin.served for origin in filter(None, map(read_origin, every_review())))


def update_origin(data: Path, origin: Origin, root: Path) -> None:
    """Updates origin.json after the worktree was added or cloned again at the same path."""
    here = replace(origin_of(root), commit=origin.commit, served=origin.served)
    if origin.repository and (here.created, here.linked) != (origin.created, origin.linked):
        with suppress(StoreError):
            write_origin(data, here)


def follow_move(root: Path) -> None:
    """Moves the data of reviews whose worktree or repository has been moved to `root`."""
    keys = {str(meta_in(folder).get("key", "")) for folder in review_folders(root)} - {""}
    own = _reviews_in(worktree_data_folder(root))
    if own and keys <= set(map(key_of, own)):
        return
    here = origin_of(root)
    for data in every_review():
        if not (origin := read_origin(data)) or origin.is_of(Path(origin.root)):
            continue  # this review's worktree is unknown or has not moved
        is_same = (origin.created, origin.linked) == (here.created, here.linked)
        if (origin.created and is_same) or (key_of(data) in keys and origin.is_of(root)):
            with suppress(StoreError), explained(data):
                make_folder(worktree_data_folder(root))
                moved = data.rename(worktree_data_folder(root) / data.name)
                sync_folder(moved.parent)
                write_origin(moved, replace(here, commit=origin.commit, served=origin.served))
                if not _reviews_in(data.parent):  # all reviews moved, so move `reviewtool run` data
                    (data.parent / "runs").rename(moved.parent / "runs")


def worktree_data_folder(root: Path) -> Path:
    name = f"{slug(root.name)}-{sha256(os.fsencode(root)).hexdigest()[:12]}"
    return data_folder() / "reviews" / name


def _reviews_in(parent: Path, id: str | None = None) -> list[Path]:
    named = (data for data in entries_in(parent) if id in (None, id_of(data)))
    return [data for data in named if os.path.lexists(data / META_NAME)]


def entries_in(folder: Path) -> list[Path]:
    """The folder's entries. Empty if it cannot be read, as from a sandbox."""
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
