"""Which worktree of which repository a review is of. A path alone cannot tell: either may move,
and another repository may take its place."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from reviewtool.sources.git import Git


class Origin(Struct, frozen=True):
    root: str
    repository: str | None = None  # git's folder; None outside a repository
    worktree: str = ""  # git's name for a linked worktree
    created: int | None = None  # when the repository was made, which a move does not change
    commit: str | None = None  # one that the repository had, by which a new clone is known
    served: bool = False  # a reviewer has opened it with this data folder

    @property
    def main_worktree(self) -> str:
        """Or the bare repository, or outside git the review's own folder."""
        return self.repository.removesuffix("/.git") if self.repository else self.root

    def is_of(self, root: Path) -> bool:
        """Whether the repository at `root` is the review's own."""
        if self.repository is None:
            return root.is_dir()
        now = origin_of(root)
        if now.repository is None:
            return False
        if self.created == now.created and (self.created or not self.commit):
            return True
        return _has_commit(root, now.created, self.commit)

    def shares_repository_with(self, other: "Origin") -> bool:
        if self.created and self.created == other.created:
            return True
        is_same_place = self.repository is not None and self.repository == other.repository
        return is_same_place and self.is_of(Path(other.root))


def origin_of(root: Path) -> Origin:
    """It starts no process, since a server asks several times a second."""
    folder, worktree = root / ".git", ""
    with suppress(OSError):  # only in a linked worktree or a submodule is it a file
        named = os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        folder = Path(os.path.normpath(root / named))
        if folder.parent.name == "worktrees":
            folder, worktree = folder.parents[1], folder.name
    if not os.path.lexists(root / ".git"):
        return Origin(str(root))
    try:
        created = (folder / "description").stat().st_mtime_ns  # git writes it once, in `init`
    except OSError:
        created = None
    return Origin(str(root), str(folder), worktree, created)


@lru_cache(maxsize=64)
def _has_commit(root: Path, created: int | None, commit: str | None) -> bool:
    """`created` is only part of the cache's key."""
    return bool(Git(root).commit(commit))
