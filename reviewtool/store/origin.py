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
    created: int | None = None  # when the repository was made, which a move does not change
    linked: int | None = None  # when the worktree was added, unless it is the main one
    branch: str | None = None  # checked out in that worktree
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
        # A worktree that was added again in the same place is often for another task.
        is_same_task = self.branch is not None and self.branch == now.branch
        if self.linked not in (None, now.linked) and not is_same_task:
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
    folder, linked, branch = root / ".git", None, None
    if not os.path.lexists(folder):
        return Origin(str(root))
    with suppress(OSError):  # only in a linked worktree or a submodule is it a file
        named = os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        folder = Path(os.path.normpath(root / named))
        if folder.parent.name == "worktrees":
            own, folder = folder, folder.parents[1]
            linked, head = _written_at(own / "commondir"), os.fsdecode((own / "HEAD").read_bytes())
            branch = head.strip() if head.startswith("ref:") else None
    return Origin(str(root), str(folder), _written_at(folder / "description"), linked, branch)


def _written_at(path: Path) -> int | None:
    """For a file that git writes once and never again."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


@lru_cache(maxsize=64)
def _has_commit(root: Path, created: int | None, commit: str | None) -> bool:
    """`created` is only part of the cache's key."""
    return bool(Git(root).commit(commit))
