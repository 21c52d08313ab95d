"""Identifies the worktree and repository that a review belongs to.

A path is not enough, since a worktree may be moved, and another repository may take its place.
"""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from reviewtool.sources.git import Git


class Origin(Struct, frozen=True):
    root: str
    repository: str | None = None  # the path of the .git folder; None outside a repository
    created: int | None = None  # the repository's creation time in ns, which a move keeps
    linked: int | None = None  # when `git worktree add` ran, in ns; None for the main worktree
    branch: str | None = None  # the branch checked out in a linked worktree
    commit: str | None = None  # a commit id, used to recognise a new clone of the same repository
    served: bool = False  # whether this user has opened the review, as opposed to only an agent

    @property
    def main_worktree(self) -> str:
        """The main worktree's path, or the bare repository's, or `root` outside git."""
        return self.repository.removesuffix("/.git") if self.repository else self.root

    def is_of(self, root: Path) -> bool:
        """Whether the worktree now at `root` is the one that this review was made in."""
        if self.repository is None:
            return root.is_dir()
        now = origin_of(root)
        if now.repository is None:
            return False
        # A worktree added again at the same path counts only if it has the same branch.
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
    """Identifies the worktree at `root`. This is called often, so it does not run git."""
    folder, linked, branch = root / ".git", None, None
    if not os.path.lexists(folder):
        return Origin(str(root))
    with suppress(OSError):  # .git is a file only in a linked worktree or a submodule
        named = os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        folder = Path(os.path.normpath(root / named))
        if folder.parent.name == "worktrees":
            own, folder = folder, folder.parents[1]
            linked, head = _written_at(own / "commondir"), os.fsdecode((own / "HEAD").read_bytes())
            branch = head.strip() if head.startswith("ref:") else None
    return Origin(str(root), str(folder), _written_at(folder / "description"), linked, branch)


def _written_at(path: Path) -> int | None:
    """The file's mtime. For a file that git writes only once, that is its creation time."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


@lru_cache(maxsize=64)
def _has_commit(root: Path, created: int | None, commit: str | None) -> bool:
    """Whether the repository has the commit. `created` is passed only to key the cache."""
    return bool(Git(root).commit(commit))
