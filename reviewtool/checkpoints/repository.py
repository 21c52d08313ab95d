"""Takes, saves and loads the snapshots of one review's code."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import msgspec

from reviewtool.base import limits
from reviewtool.base.cache import Cache
from reviewtool.checkpoints.checkpoint import (
    FILE_MODE,
    UNKEPT,
    Checkpoint,
    Details,
    OmittedFile,
    Tree,
)
from reviewtool.checkpoints.objects import Objects
from reviewtool.checkpoints.version_1 import checkpoint_of_edition
from reviewtool.diff.change import UNKNOWN_LINE, Change, FileDiff, Side
from reviewtool.diff.patch.sections import SUBMODULE_MODE, SYMLINK_MODE
from reviewtool.sources.history import CommitReader
from reviewtool.store import attachments
from reviewtool.store.durable import StoreError, read_file
from reviewtool.store.store import Store

_ID = re.compile(r"[0-9a-f]{40}")
_DETAILS = "details.json"


class Checkpoints:
    """A review's code snapshots. Callers must hold `lock`, and take it before `Store.lock`."""

    def __init__(self, store: Store, history: CommitReader | None) -> None:
        self.store = store
        self.history = history
        self.lock = threading.RLock()
        self.placeholders: dict[str, OmittedFile] = {}
        # Caches the "MODE ID" of each version of a file, so that only edited files are read again.
        self._entries: dict[str, str] = {}
        self._loaded: Cache[str, Checkpoint] = Cache(100_000, lambda c: 100 + len(c.new), least=8)
        self._recorded: tuple[Change, Checkpoint] | None = None
        self._last_kept: list[tuple[Checkpoint, str]] = []

    @cached_property
    def objects(self) -> Objects:
        return Objects()

    def record(self, change: Change) -> Checkpoint:
        """Takes a snapshot of the changed files in memory, without saving it to disk."""
        if self._recorded is None or self._recorded[0] is not change:
            self._recorded = change, self._record(change)
        return self._recorded[1]

    def _record(self, change: Change) -> Checkpoint:
        """Snapshots the changed files up to a size limit. Generated files are left out first."""
        trees: dict[Side, Tree] = {"old": {}, "new": {}}
        files, room = limits.KEPT_FILES, limits.KEPT_BYTES

        def read(file: FileDiff, side: Side) -> bytes | None:
            nonlocal files, room
            data = _bytes_of(change, file, side) if files > 0 and room > 0 else None
            files, room = files - (side == "new"), room - len(data or b"")
            return data

        for file in sorted(change.files, key=lambda file: file.generated):
            for side, path in _paths_of(file):
                key = _key(file, side)
                if (entry := self._entries.get(key)) is None:
                    entry = self._add(key, _mode(file, side), read(file, side), _why_unkept(file))
                trees[side][path] = entry
        details = Details(
            base=change.base,
            comparison=change.comparison,
            is_whole=any(file.is_whole for file in change.files),
            generated=tuple(file.path for file in change.files if file.generated),
        )
        return Checkpoint(trees["old"], trees["new"], details)

    def holds(self, checkpoint: Checkpoint, file: FileDiff) -> bool:
        """Whether the snapshot has the same content for `file` as the file has now."""
        now = self._entries.get(_key(file, "new"), "") if file.has_side("new") else None
        return checkpoint.new.get(file.path) == now

    def entry_for(
        self, key: str, mode: str, read: Callable[[], bytes | None], why: OmittedFile = UNKEPT
    ) -> str:
        return self._entries.get(key) or self._add(key, mode, read(), why)

    def name(self, *checkpoints: Checkpoint) -> list[str]:
        """Commits the snapshots in a temporary repository only, and returns their commit ids."""
        self._borrow()
        ids = self.objects.commit([self._as_tree(each) for each in checkpoints])
        for id, checkpoint in zip(ids, checkpoints, strict=True):
            self._loaded.put(id, checkpoint)
        return ids

    def keep(self, *checkpoints: Checkpoint) -> list[str]:
        """Saves the code snapshots to disk, and returns their ids."""
        known = [
            next((id for kept, id in self._last_kept if kept.is_same_as(each)), "")
            for each in checkpoints
        ]
        if all(known):
            return known
        # taking the lock also creates the review's folder, if it is missing
        with self.store.lock():
            ids = self.name(*checkpoints)
            for name, data in self.objects.pack(ids).items():
                attachments.save(self.store.places, attachments.PACKS, name, data)
        self._last_kept = [*zip(checkpoints, ids, strict=True), *self._last_kept][:6]
        return ids

    def load(self, id: str | None) -> Checkpoint | None:
        """Loads a code snapshot, or None. Trusts its metadata, and reuses it in later snapshots."""
        checkpoint = self.load_untrusted(id)
        if checkpoint and not checkpoint.details.aliases.items() <= self._entries.items():
            self._entries |= checkpoint.details.aliases
            self._recorded = None
        if checkpoint:
            self.placeholders |= checkpoint.details.placeholders
        return checkpoint

    def load_untrusted(self, id: str | None) -> Checkpoint | None:
        """Loads a code snapshot, or None. Does not reuse its metadata, which may be forged."""
        return self._loaded.get_or_load(id, lambda: self._read(id)) if id else None

    def _read(self, id: str) -> Checkpoint | None:
        if attachments.DIGEST.fullmatch(id):
            return self._converted(id)
        self._borrow()
        files = self.objects.files(id) if _ID.fullmatch(id) else None
        try:
            data = self.objects.read((files or {})[_DETAILS])
            details = msgspec.json.decode(data or b"", type=Details)
        except (KeyError, msgspec.DecodeError):
            return None
        old, new = (_folder(files or {}, name) for name in ("old/", "new/"))
        self._entries |= {entry: entry for entry in (*old.values(), *new.values())}
        return Checkpoint(old, new, details)

    def _converted(self, key: str) -> Checkpoint | None:
        """Loads a code snapshot in store format 1, and saves it in today's format.

        Format 1 relied on objects in the user's repository, which `git gc` may delete.
        """
        places = self.store.places
        note = places.trusted / attachments.CONVERTED / key
        if checkpoint := self.load((read_file(note) or b"")[:40].decode(errors="replace")):
            return checkpoint
        checkpoint = checkpoint_of_edition(key, self.store, self.history, self.entry_for)
        if checkpoint and places.data:
            with suppress(StoreError):
                attachments.add(note, self.keep(checkpoint)[0].encode(), durable=True)
        return checkpoint

    def _add(self, key: str, mode: str, data: bytes | None, why: OmittedFile) -> str:
        if mode == SUBMODULE_MODE and _ID.fullmatch(key.partition(" ")[2]):
            entry = key
        elif data is None or mode == SUBMODULE_MODE:
            # Store a dummy blob. Its zero byte keeps git from merging it as text.
            entry = f"{FILE_MODE} {self.objects.add(bytes(1) + key.encode())}"
            self.placeholders[entry] = why
        else:
            entry = f"{mode} {self.objects.add(data)}"
        self._entries[key] = entry
        return entry

    def _as_tree(self, checkpoint: Checkpoint) -> Tree:
        held = {*checkpoint.old.values(), *checkpoint.new.values()}
        details = msgspec.structs.replace(
            checkpoint.details,
            aliases={key: own for key, own in self._entries.items() if key != own and own in held},
            placeholders={own: self.placeholders[own] for own in held & self.placeholders.keys()},
        )
        id = self.objects.add(msgspec.json.encode(details, order="sorted"))
        return {
            _DETAILS: f"{FILE_MODE} {id}",
            **{f"old/{path}": entry for path, entry in checkpoint.old.items()},
            **{f"new/{path}": entry for path, entry in checkpoint.new.items()},
        }

    def _borrow(self) -> None:
        """Lets the temporary repository read the review's saved git packs, as git alternates."""
        places = self.store.places
        is_outside = places.data and os.access(places.data, os.W_OK)
        folders = [places.trusted] if is_outside else places.both
        self.objects.borrow([folder / attachments.OBJECTS for folder in folders])


def _folder(files: Tree, prefix: str) -> Tree:
    return {path[len(prefix) :]: entry for path, entry in files.items() if path.startswith(prefix)}


def _paths_of(file: FileDiff) -> list[tuple[Side, str]]:
    sides: list[tuple[Side, str]] = [("old", file.old_path or file.path), ("new", file.path)]
    # A copied file counts as added, since the file that it was copied from is unchanged.
    return [each for each in sides[file.status == "copied" :] if file.has_side(each[0])]


def _key(file: FileDiff, side: Side) -> str:
    """Returns a cache key that changes with the content or mode of the file's old or new side."""
    return getattr(file.ids, side) if file.ids else f"{side} {file.version}"


def _mode(file: FileDiff, side: Side) -> str:
    if file.ids:  # a file with a conflict has no mode in the index
        return str(getattr(file.ids, side)).partition(" ")[0] or FILE_MODE
    return SYMLINK_MODE if file.content == "symlink" else FILE_MODE


def _bytes_of(change: Change, file: FileDiff, side: Side) -> bytes | None:
    if (data := change.contents.as_diffed(file, side)) is not None:
        return data
    text = change.text(file, side) if not file.ids or file.content == "symlink" else None
    if text and _mode(file, side) == SYMLINK_MODE:
        return text.encode().removesuffix(b"\n")
    return text.encode().replace(UNKNOWN_LINE.encode(), b"") if text else None


def _why_unkept(file: FileDiff) -> OmittedFile:
    return UNKEPT if file.content in ("text", "binary") else OmittedFile(file.content, file.notes)
