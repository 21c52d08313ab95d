"""Converts a snapshot of the code from store format 1, which called it an "edition".

An edition holds git's blob ids and a copy of each file's new text. Those copies lack their line
endings, so the exact bytes are first looked for in git and on disk.
"""

import codecs
from collections.abc import Callable, Iterator
from hashlib import sha256

import msgspec

from reviewtool.base import limits
from reviewtool.checkpoints.checkpoint import (
    FILE_MODE,
    UNKEPT,
    Checkpoint,
    Details,
    OmittedFile,
    Tree,
)
from reviewtool.checkpoints.objects import blob_id
from reviewtool.diff.change import Content, Side
from reviewtool.diff.patch.file_diffs import version_of
from reviewtool.sources.diffing.sides import POINTER_START
from reviewtool.sources.disk import Disk
from reviewtool.sources.history import CommitReader
from reviewtool.store import attachments
from reviewtool.store.durable import read_file
from reviewtool.store.store import Store


class _File(msgspec.Struct, frozen=True):
    path: str
    status: str
    version: str
    old_path: str | None = None
    content: Content = "text"
    generated: bool = False
    notes: tuple[str, ...] = ()
    is_whole: bool = False
    ids: tuple[str, str] | None = None  # git's "MODE ID" of the file, before and after the change
    text: str | None = None  # digest of the stored copy of the file's text
    image: str | None = None


def checkpoint_of_edition(
    key: str, store: Store, history: CommitReader | None, entry_for: Callable[..., str]
) -> Checkpoint | None:
    """Converts the format-1 code snapshot `key` to today's format. None if missing or damaged."""
    try:
        data = read_file(store.places.trusted / attachments.EDITIONS / key)
        files = msgspec.json.decode(data or b"", type=list[_File])
    except msgspec.DecodeError:
        return None

    def entry(file: _File, side: Side) -> str:
        name = file.ids[side == "new"] if file.ids else f"{side} {file.version}"
        mode, _, id = name.partition(" ") if file.ids else (FILE_MODE, "", "")
        content = _bytes_of(store, history, file, side, id)
        if content is not None and not _is_as_named(content, file, id):
            # The content may be forged, so cache it under its real hash, not the one claimed.
            name = f"{mode} copy {blob_id(content)}"
        is_plain = file.content in ("text", "binary")
        why = UNKEPT if is_plain else OmittedFile(file.content, file.notes)
        return entry_for(name, mode, lambda: content, why)

    old: Tree = {
        file.old_path or file.path: entry(file, "old")
        for file in files
        if file.status not in ("added", "copied")
    }
    new: Tree = {file.path: entry(file, "new") for file in files if file.status != "deleted"}
    details = Details(
        base="" if history else None,
        is_whole=any(file.is_whole for file in files),
        generated=tuple(file.path for file in files if file.generated),
    )
    return Checkpoint(old, new, details)


def _is_as_named(content: bytes, file: _File, id: str) -> bool:
    """Whether `content` has the hash saved for `file`. True for a patch file: it has no hash."""
    if file.ids:
        return blob_id(content) == id
    return not file.is_whole or version_of(sha256(content).digest()) == file.version


def _bytes_of(
    store: Store, history: CommitReader | None, file: _File, side: Side, id: str
) -> bytes | None:
    if file.content not in ("text", "binary", "symlink"):
        return None
    stored = history.read(id) if history else None
    if side == "old":
        return stored
    copy = store.load_bytes(file.image or file.text or "")
    # Git has only a pointer for an LFS file, so the review's saved copy is used for those.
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
    """Yields the text with each combination of LF or CRLF, final newline and byte-order mark."""
    if snapshot is not None:
        for lines in (snapshot, snapshot.removesuffix(b"\n")):
            for data in (lines, lines.replace(b"\n", b"\r\n")):
                yield from (data, codecs.BOM_UTF8 + data)
