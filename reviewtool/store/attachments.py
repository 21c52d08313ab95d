"""Stores a review's git packs and its copies of source files, each named by its content's hash."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.sources.scratch import ScratchGit
from reviewtool.store.durable import StoreError, add_file, make_folder, read_file
from reviewtool.store.folders import require_plain_folder
from reviewtool.store.places import Places

SNAPSHOTS, EDITIONS, OBJECTS = "snapshots", "editions", "objects"
# The folder that maps each code snapshot's id in storage format 1 to its id in the current format.
CONVERTED = "converted-editions"
PACKS = f"{OBJECTS}/pack"
FOLDERS = (SNAPSHOTS, EDITIONS, PACKS)
DIGEST = re.compile(r"[0-9a-f]{64}")
_INDEX = re.compile(r"pack-[0-9a-f]{40}\.idx")


def save(places: Places, kind: str, name: str, data: bytes) -> None:
    """Writes `kind/name` in the review's folder under the user's home, or else in the worktree."""
    try:
        add(places.trusted / kind / name, data, durable=True)
    except StoreError:
        if places.shared == places.trusted:
            raise
        add(places.shared / kind / name, data, durable=True)


def keep(copy: Path, data: Path) -> None:
    """Backs up a review's new, undamaged file snapshots and git packs from `copy` to `data`."""
    for name in missing(SNAPSHOTS, copy, data):
        if (content := checked(copy, name)) is not None:
            add(data / SNAPSHOTS / name, content, durable=True)
    for index in filter(_INDEX.fullmatch, missing(PACKS, copy, data)):
        name = index.replace(".idx", ".pack")
        for path in _indexed(name, read_file(copy / PACKS / name) or b""):
            add(data / PACKS / path.name, path.read_bytes(), durable=True)


def copy_all(kind: str, source: Path, target: Path, *, durable: bool) -> None:
    for name in missing(kind, source, target):
        add(target / kind / name, read_file(source / kind / name) or b"", durable=durable)


def unconverted_editions(places: Places) -> set[str]:
    if places.data is None or not os.access(places.data, os.W_OK):
        return set()
    return set(_names(places.data / EDITIONS)).difference(_names(places.data / CONVERTED))


def missing(kind: str, source: Path, target: Path) -> list[str]:
    """Returns the files in `source/kind` that `target/kind` lacks, each .pack before its .idx."""
    return sorted(set(_names(source / kind)).difference(_names(target / kind)), reverse=True)


def add(path: Path, data: bytes, *, durable: bool) -> None:
    for folder in path.parents[:2]:
        require_plain_folder(folder)
    make_folder(path.parent)
    add_file(path, data, durable=durable)


def _indexed(name: str, pack: bytes) -> Iterator[Path]:
    """Yields the paths of a git pack and a newly built index for it, or nothing if it is damaged.

    The index in the worktree is not used, since an agent could have forged it.
    """
    with suppress(ReviewError, OSError):
        git = ScratchGit()
        (path := git.root / name).write_bytes(pack)
        if name == f"pack-{git.run('index-pack', name).decode().strip()}.pack":
            yield from (path, path.with_suffix(".idx"))


def checked(folder: Path, digest: str) -> bytes | None:
    data = read_file(folder / SNAPSHOTS / digest)
    return data if data is not None and sha256(data).hexdigest() == digest else None


def _names(folder: Path) -> Iterator[str]:
    with suppress(OSError):
        if not (folder.is_symlink() or folder.parent.is_symlink()):
            files = (each for each in os.scandir(folder) if each.is_file(follow_symlinks=False))
            yield from [each.name for each in files if not each.name.startswith(".")]
