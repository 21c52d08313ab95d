"""The two folders that hold a review."""

import os
from pathlib import Path

from reviewtool.store import data_folder
from reviewtool.store.folders import META_NAME


class Places:
    """`data` is in the user's data folder. It is None where that cannot be seen or written.

    `copy` is in the worktree, so it may vanish or go back in time, and an agent can write in it.
    """

    def __init__(self, copy: Path, data: Path | None = None) -> None:
        self.root = copy.parents[2]
        self.copy = copy
        self._way_in = (copy, *copy.parents[:2])
        self.use(data or data_folder.find(self.root, copy))

    def use(self, data: Path | None) -> None:
        self.data = data
        self.origin = data_folder.read_origin(data) if data else None

    @property
    def is_gone(self) -> bool:
        """The worktree was removed, or another repository stands in its place."""
        return self.origin is not None and not self.origin.is_of(self.root)

    @property
    def has_copy(self) -> bool:
        is_plain = not any(folder.is_symlink() for folder in self._way_in)
        return is_plain and os.path.lexists(self.copy / META_NAME) and not self.is_gone

    @property
    def trusted(self) -> Path:
        """Where the reviewer's files are read and written."""
        return self.data or self.copy

    @property
    def shared(self) -> Path:
        """Where the agent writes, and where both sides look for each other."""
        return self.copy if self.data is None or self.has_copy else self.data

    @property
    def both(self) -> list[Path]:
        return list(dict.fromkeys((self.trusted, self.shared)))

    def copy_has_reviewer(self) -> bool:
        """False until a reviewer has opened it, when reviewer's logs in it can only be forged."""
        meta = data_folder.meta_in(self.copy)
        return bool(meta and (meta.get("reviewed") or meta.get("v", 1) == 1))
