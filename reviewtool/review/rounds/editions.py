"""Records the files of a change, and reads them back as a change.

New sides are copied, since a rebase and `git gc` take even a commit away. Old sides are in the
history of the base, so their ids are enough.
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from functools import partial
from hashlib import sha256
from typing import Any

from reviewtool.base import limits
from reviewtool.base.cache import Cache
from reviewtool.diff.change import SPAN_MARK, Change, FileDiff, Hunk, Side, Text
from reviewtool.diff.compare import compare
from reviewtool.diff.overlay import Overlay
from reviewtool.diff.patch.file_diffs import version_of
from reviewtool.diff.patch.hunks import text_of
from reviewtool.records.edition import EditionFile
from reviewtool.review.review import Review

_SHARED = [field.name for field in fields(EditionFile) if field.name not in ("text", "image")]

# By review, path and version, so that the next edition reads only what was edited.
_copied: Cache[tuple[object, ...], EditionFile] = Cache(20_000)
_editions: Cache[tuple[object, ...], tuple[EditionFile, ...]] = Cache(40_000, len, least=4)


def record_edition(
    review: Review, change: Change, most: int, first: Iterable[str | None] = ()
) -> str:
    """Copies at most so many files, beginning with `first`. The same files give the same key."""
    ranks = {path: rank for rank, path in enumerate(dict.fromkeys(first))}
    copied = sorted(change.files, key=lambda f: (ranks.get(f.path, len(ranks)), f.generated))[:most]
    names = [(file.path, file.version) for file in change.files], sorted(f.path for f in copied)
    key, store = sha256(ascii(names).encode()).hexdigest(), review.store
    if _load(review, key) is None:
        kept: dict[str, EditionFile] = {}
        with store.lock():
            store.save_copies(_copies(review, change, copied, kept))
            store.save_edition(key, (kept.get(file.path) or _entry(file) for file in change.files))
        for entry in kept.values():
            _copied.put((store.folder, entry.path, entry.version), entry)
    return key


def versions_in(review: Review, key: str | None) -> dict[str, str] | None:
    """By path. None if the edition was never recorded, or is lost."""
    entries = _load(review, key)
    return None if entries is None else {entry.path: entry.version for entry in entries}


def edited_since(review: Review, key: str | None, today: Change) -> list[str]:
    """The paths that are known to differ from an edition."""
    if (then := versions_in(review, key)) is None:
        return []
    return [file.path for file in today.files if then.get(file.path) != file.version]


def edition_change(
    review: Review, key: str | None, today: Change, others: Iterable[str | None] = ()
) -> Change | None:
    """None if it was never recorded, or is lost. `others` may have copied what it did not."""
    entries = _load(review, key)
    if entries is None:
        return None
    copies = {
        (entry.path, entry.version): entry
        for other in others
        for entry in _load(review, other) or ()
        if entry.text or entry.image
    }
    entries = tuple(copies.get((entry.path, entry.version), entry) for entry in entries)
    return change_of(review, entries, today)


def change_of(review: Review, entries: tuple[EditionFile, ...], today: Change) -> Change:
    contents = _EditionContents(review, entries, today)
    return Change(tuple(map(contents.file, entries)), contents, today.title)


def _load(review: Review, key: str | None) -> tuple[EditionFile, ...] | None:
    entries = _editions.get((review.store.folder, key))
    if entries is None and (entries := review.store.load_edition(key)) is not None:
        _editions.put((review.store.folder, key), entries)
    return entries


def _entry(file: FileDiff) -> EditionFile:
    return EditionFile(**{name: getattr(file, name) for name in _SHARED})


def _copies(
    review: Review, change: Change, files: list[FileDiff], kept: dict[str, EditionFile]
) -> Iterator[bytes]:
    room = limits.KEPT_BYTES
    for file in files:
        if known := _copied.get((review.store.folder, file.path, file.version)):
            kept[file.path] = known
        elif room > 0 and file.has_side("new"):
            text = change.text(file, "new")
            image = change.contents.data(file, "new") if file.image_type else None
            sides = {"text": text.encode() if text else None, "image": image}
            copies = {name: data for name, data in sides.items() if data is not None}
            digests: dict[str, Any] = {n: sha256(data).hexdigest() for n, data in copies.items()}
            kept[file.path] = replace(_entry(file), **digests)
            room -= sum(map(len, copies.values()))
            yield from copies.values()


class _EditionContents(Overlay):
    """A file that the edition does not hold is as it is in today's base."""

    def __init__(self, review: Review, entries: tuple[EditionFile, ...], today: Change) -> None:
        super().__init__(today.contents)
        self.review, self.today = review, today
        self.entries = {entry.path: entry for entry in entries}

    def file(self, entry: EditionFile) -> FileDiff:
        same = self.today.by_path.get(entry.path)
        if same and same.version == entry.version:
            return same
        file = FileDiff(**{name: getattr(entry, name) for name in _SHARED})
        # Its hunks are not git's, so what is cached under its own version does not hold for it.
        # Nor does what is cached for another record of it, which may have kept more or less.
        file = replace(file, version=f"{entry.version}{SPAN_MARK}{version_of(entry)}")
        return replace(file, load_hunks=partial(self._hunks, file))

    def text(self, file: FileDiff, side: Side) -> Text | None:
        if not file.has_side(side) or file.content not in ("text", "symlink", "submodule"):
            return None
        digest = self.entries[file.path].text if side == "new" else None
        if digest and (text := self.review.store.load_snapshot(digest)):
            return text
        if same := self._today(file, side):
            return self.today.text(same, side)
        return text_of(self._from_git(file, side, limits.FILE_BYTES))

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        if not file.has_side(side):
            return None
        if side == "new" and (digest := self.entries[file.path].image):
            return self.review.store.load_bytes(digest)
        if same := self._today(file, side):
            return self.today.contents.data(same, side)
        return self._from_git(file, side, limits.IMAGE_BYTES)

    def exists(self, path: str) -> bool:
        if entry := self.entries.get(path):
            return entry.status != "deleted"
        file = self.today.by_path.get(path)
        return (
            file.has_side("old") and not file.old_path if file else self.today.contents.exists(path)
        )

    def peek(self, path: str) -> Text | None:
        if entry := self.entries.get(path):
            return self.text(self.file(entry), "new")
        file = self.today.by_path.get(path)
        return self.today.text(file, "old") if file else self.today.contents.peek(path)

    def _today(self, file: FileDiff, side: Side) -> FileDiff | None:
        """Today's file, if it still has this side. It knows of filters and encodings."""
        same = self.today.by_path.get(file.path)
        if same and same.ids and file.ids:
            return same if same.ids.blob(side) == file.ids.blob(side) else None
        return same if same and same.version == file.version else None

    def _from_git(self, file: FileDiff, side: Side, limit: int) -> bytes | None:
        id = file.ids.blob(side) if file.ids and file.content != "submodule" else ""
        return self.review.source.stored(id, limit) if id.isalnum() else None

    def _hunks(self, file: FileDiff) -> list[Hunk]:
        old, new = self.text(file, "old"), self.text(file, "new")
        if file.has_side("new") and new is None:
            return []
        return compare(old.lines if old else (), new.lines if new else ())
