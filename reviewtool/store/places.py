"""Locates a review's files, which are in both the user's data folder and the worktree."""

import os
from pathlib import Path
from zlib import crc32

from reviewtool.store import data_folder
from reviewtool.store.folders import META_NAME, store_folder


class Places:
    """A review's two folders. `data` is the one under the user's home, or None if not found.

    `copy` is the one in the worktree, where it may be deleted or reverted, and an agent can write.
    """

    def __init__(self, path: Path, data: Path | None = None) -> None:
        self.path = path  # ROOT/.reviewtool/reviews/ID, by which another process opens the review
        self.root = path.parents[2]
        self._usual_store = path.parents[1]
        self.use(data or data_folder.find(self.root, path.name))

    @property
    def copy(self) -> Path:
        store = store_folder(self.root)  # not cached, since a hook may move `.reviewtool/`
        return self.path if store == self._usual_store else store / "reviews" / self.path.name

    def use(self, data: Path | None) -> None:
        self.data = data
        self.origin = data_folder.read_origin(data) if data else None

    @property
    def is_gone(self) -> bool:
        """Whether the worktree was removed, or replaced by another repository."""
        return self.origin is not None and not self.origin.is_of(self.root)

    @property
    def has_copy(self) -> bool:
        copy = self.copy
        is_plain = not any(folder.is_symlink() for folder in (copy, *copy.parents[:2]))
        return is_plain and os.path.lexists(copy / META_NAME) and not self.is_gone

    @property
    def trusted(self) -> Path:
        """The review's folder in the user's data folder, or its worktree folder if it has none."""
        return self.data or self.copy

    @property
    def shared(self) -> Path:
        """The review's folder in the worktree, or in the user's data folder if that is missing."""
        return self.copy if self.data is None or self.has_copy else self.data

    @property
    def both(self) -> list[Path]:
        return list(dict.fromkeys((self.trusted, self.shared)))

    def copy_has_reviewer(self) -> bool:
        """Whether the worktree's review.json says that a human has opened the review.

        If not, any reviewer's comments or verdicts in the worktree must be forged, and are ignored.
        """
        meta = data_folder.meta_in(self.copy)
        return bool(meta and (meta.get("reviewed") or meta.get("v", 1) == 1))


def run_folders(root: Path) -> tuple[Path, Path]:
    """Returns the worktree's folder of `reviewtool run` results, and the folder of its backups."""
    return store_folder(root) / "runs", data_folder.worktree_data_folder(root) / "runs"


def runs_fingerprint(folders: tuple[Path, Path]) -> object:
    """Returns a hash of each folder's file names, to detect new `reviewtool run` results."""
    listings = ([path.name for path in data_folder.entries_in(each)] for each in folders)
    return tuple(crc32(repr(names).encode()) for names in listings)
