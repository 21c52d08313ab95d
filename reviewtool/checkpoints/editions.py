"""Converts an edition, which is how a version-1 store recorded the files, to a checkpoint.

An edition lists the changed files with git's ids, and names a snapshot of each new text. A
snapshot has lost the line ends, so the bytes are looked for elsewhere first.
"""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256

import msgspec

from reviewtool.base import limits
from reviewtool.checkpoints.checkpoint import Checkpoint, Details, Placeholder, Tree
from reviewtool.checkpoints.objects import blob_id
from reviewtool.checkpoints.repository import FILE_MODE, UNKEPT, Checkpoints
from reviewtool.diff.change import Content, Side
from reviewtool.diff.patch.file_diffs import version_of
from reviewtool.sources.diffing.sides import POINTER_START
from reviewtool.sources.disk import Disk
from reviewtool.store import attachments
from reviewtool.store.durable import StoreError, read_file


class _File(msgspec.Struct, frozen=True):
    path: str
    status: str
    version: str
    old_path: str | None = None
    content: Content = "text"
    generated: bool = False
    notes: tuple[str, ...] = ()
    is_whole: bool = False
    ids: tuple[str, str] | None = None  # the old side's and the new side's "MODE ID"
    text: str | None = None  # digests of snapshots
    image: str | None = None


def converted(checkpoints: Checkpoints, key: str) -> Checkpoint | None:
    """It is kept where it can be, since the old sides go with the repository."""
    places = checkpoints.store.places
    note = places.trusted / attachments.CONVERTED / key
    if checkpoint := checkpoints.load((read_file(note) or b"")[:40].decode(errors="replace")):
        return checkpoint
    try:
        data = read_file(places.trusted / attachments.EDITIONS / key)
        files = msgspec.json.decode(data or b"", type=list[_File])
    except msgspec.DecodeError:
        return None
    checkpoint = _checkpoint_of(checkpoints, files)
    if places.data:
        with suppress(StoreError):
            attachments.add(note, checkpoints.keep(checkpoint)[0].encode(), durable=True)
    return checkpoint


def _checkpoint_of(checkpoints: Checkpoints, files: list[_File]) -> Checkpoint:
    trees: dict[Side, Tree] = {"old": {}, "new": {}}
    for file in files:
        is_plain = file.content in ("text", "binary")
        why = UNKEPT if is_plain else Placeholder(file.content, file.notes)
        for index, (side, tree) in enumerate(trees.items()):
            if file.status not in (("added", "copied"), ("deleted",))[index]:
                key = file.ids[index] if file.ids else f"{side} {file.version}"
                mode, _, id = key.partition(" ") if file.ids else (FILE_MODE, "", "")
                read = partial(_bytes_of, checkpoints, file, side, id)
                path = (side == "old" and file.old_path) or file.path
                tree[path] = checkpoints.entry_for(key, mode, read, why)
    details = Details(
        base="" if checkpoints.history else None,
        is_whole=any(file.is_whole for file in files),
        generated=tuple(file.path for file in files if file.generated),
    )
    return Checkpoint(trees["old"], trees["new"], details)


def _bytes_of(checkpoints: Checkpoints, file: _File, side: Side, id: str) -> bytes | None:
    if file.content not in ("text", "binary", "symlink"):
        return None
    history, store = checkpoints.history, checkpoints.store
    stored = history.read(id) if history else None
    if side == "old":
        return stored
    copy = store.load_bytes(file.image or file.text or "")
    # Of a file in Git LFS, git has only a pointer.
    if stored is not None and not stored.startswith(POINTER_START):
        return stored
    on_disk = Disk(store.places.root).read(file.path, limits.IMAGE_BYTES)
    for data in (*_spellings(copy), on_disk):
        if data is not None and (
            blob_id(data) == id or version_of(sha256(data).digest()) == file.version
        ):
            return data
    return copy


def _spellings(snapshot: bytes | None) -> Iterator[bytes]:
    """The bytes that a text may have been saved as."""
    if snapshot is not None:
        for lines in (snapshot, snapshot.removesuffix(b"\n")):
            for data in (lines, lines.replace(b"\n", b"\r\n")):
                yield from (data, codecs.BOM_UTF8 + data)
