"""One review's checkpoints: recording a change, keeping it, and loading it again."""

import os
import re
import threading
from collections.abc import Callable
from functools import cached_property

import msgspec

from reviewtool.base import limits
from reviewtool.base.cache import Cache
from reviewtool.checkpoints.checkpoint import Checkpoint, Details, Placeholder, Tree
from reviewtool.checkpoints.objects import Objects
from reviewtool.diff.change import UNKNOWN_LINE, Change, FileDiff, Side
from reviewtool.diff.patch.sections import SUBMODULE_MODE, SYMLINK_MODE
from reviewtool.sources.history import History
from reviewtool.store import attachments
from reviewtool.store.store import Store

FILE_MODE = "100644"
UNKEPT = Placeholder("unavailable", ("Its text at that time was not kept",))
_ID = re.compile(r"[0-9a-f]{40}")
_DETAILS = "details.json"


class Checkpoints:
    """Hold `lock` around any use. Never take it while holding the store's."""

    def __init__(self, store: Store, history: History | None) -> None:
        self.store = store
        self.history = history
        self.lock = threading.RLock()
        self.placeholders: dict[str, Placeholder] = {}
        # Our entry for each file that has been met, so that only an edited file is read again.
        self._entries: dict[str, str] = {}
        self._loaded: Cache[str, Checkpoint] = Cache(100_000, lambda c: 100 + len(c.new), least=8)
        self._recorded: tuple[Change, Checkpoint] | None = None
        self._last_kept: list[tuple[Checkpoint, str]] = []

    @cached_property
    def objects(self) -> Objects:
        return Objects()

    def record(self, change: Change) -> Checkpoint:
        """In memory only, until it is kept."""
        if self._recorded is None or self._recorded[0] is not change:
            self._recorded = change, self._record(change)
        return self._recorded[1]

    def _record(self, change: Change) -> Checkpoint:
        """Past the limits, generated files are the first to be left out."""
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
        """Whether it has the file as it is now."""
        now = self._entries.get(_key(file, "new"), "") if file.has_side("new") else None
        return checkpoint.new.get(file.path) == now

    def entry_for(
        self, key: str, mode: str, read: Callable[[], bytes | None], why: Placeholder = UNKEPT
    ) -> str:
        return self._entries.get(key) or self._add(key, mode, read(), why)

    def name(self, *checkpoints: Checkpoint) -> list[str]:
        """Their ids, which `load` knows for as long as this process lives."""
        self._borrow()
        ids = self.objects.commit([self._as_tree(each) for each in checkpoints])
        for id, checkpoint in zip(ids, checkpoints, strict=True):
            self._loaded.put(id, checkpoint)
        return ids

    def keep(self, *checkpoints: Checkpoint) -> list[str]:
        """Stores them, and returns their ids."""
        known = [
            next((id for kept, id in self._last_kept if kept.is_same_as(each)), "")
            for each in checkpoints
        ]
        if all(known):
            return known
        with self.store.lock():  # which also creates a review that is still pending
            ids = self.name(*checkpoints)
            for name, data in self.objects.pack(ids).items():
                attachments.save(self.store.places, attachments.PACKS, name, data)
        self._last_kept = [*zip(checkpoints, ids, strict=True), *self._last_kept][:6]
        return ids

    def load(self, id: str | None) -> Checkpoint | None:
        """One that the reviewer's records name. None if it was never kept, or is lost."""
        checkpoint = self.load_untrusted(id)
        if checkpoint and not checkpoint.details.aliases.items() <= self._entries.items():
            self._entries |= checkpoint.details.aliases
            self._recorded = None
        if checkpoint:
            self.placeholders |= checkpoint.details.placeholders
        return checkpoint

    def load_untrusted(self, id: str | None) -> Checkpoint | None:
        """One that an agent may have made. Its aliases could pass one file off as another."""
        if not id:
            return None
        if (checkpoint := self._loaded.get(id)) is None and (checkpoint := self._read(id)):
            self._loaded.put(id, checkpoint)
        return checkpoint

    def _read(self, id: str) -> Checkpoint | None:
        if attachments.DIGEST.fullmatch(id):
            from reviewtool.checkpoints.editions import converted

            return converted(self, id)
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

    def _add(self, key: str, mode: str, data: bytes | None, why: Placeholder) -> str:
        if mode == SUBMODULE_MODE and _ID.fullmatch(key.partition(" ")[2]):
            entry = key
        elif data is None or mode == SUBMODULE_MODE:
            # The zero makes git take it for binary, and so never merge it line by line.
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
        """The worktree's packs are unchecked, so only an agent in a sandbox reads them."""
        places = self.store.places
        is_outside = places.data and os.access(places.data, os.W_OK)
        folders = [places.trusted] if is_outside else places.both
        self.objects.borrow([folder / attachments.OBJECTS for folder in folders])


def _folder(files: Tree, prefix: str) -> Tree:
    return {path[len(prefix) :]: entry for path, entry in files.items() if path.startswith(prefix)}


def _paths_of(file: FileDiff) -> list[tuple[Side, str]]:
    sides: list[tuple[Side, str]] = [("old", file.old_path or file.path), ("new", file.path)]
    # The source of a copy stays as it is.
    return [each for each in sides[file.status == "copied" :] if file.has_side(each[0])]


def _key(file: FileDiff, side: Side) -> str:
    """Differs whenever that side's bytes or mode do."""
    return getattr(file.ids, side) if file.ids else f"{side} {file.version}"


def _mode(file: FileDiff, side: Side) -> str:
    if file.ids:
        return str(getattr(file.ids, side)).partition(" ")[0]
    return SYMLINK_MODE if file.content == "symlink" else FILE_MODE


def _bytes_of(change: Change, file: FileDiff, side: Side) -> bytes | None:
    if (data := change.contents.as_diffed(file, side)) is not None:
        return data
    text = change.text(file, side) if not file.ids or file.content == "symlink" else None
    if text and _mode(file, side) == SYMLINK_MODE:
        return text.encode().removesuffix(b"\n")
    return text.encode().replace(UNKNOWN_LINE.encode(), b"") if text else None


def _why_unkept(file: FileDiff) -> Placeholder:
    return UNKEPT if file.content in ("text", "binary") else Placeholder(file.content, file.notes)
