"""Asks git about a repository's other worktrees and its stashes."""

import os
from pathlib import Path

from reviewtool.sources.git import Git


def sibling_worktrees(root: Path) -> list[Path]:
    """The repository's other worktrees that still exist. Empty outside a repository."""
    if not (root / ".git").exists():
        return []
    rows = Git(root).lines("worktree", "list", "--porcelain")
    paths = (Path(row.removeprefix("worktree ")) for row in rows if row.startswith("worktree "))
    return [path for path in paths if os.path.lexists(path / ".git") and path.resolve() != root]


def is_stashed(root: Path, file: Path) -> bool:
    """Whether any stash holds this untracked file, as after `git stash --all`."""
    if not (root / ".git").exists():
        return False
    git, path = Git(root), file.relative_to(root).as_posix()
    stashes = git.lines("log", "-g", "--format=%H", "refs/stash", "--")
    # A stash keeps its untracked files in its third parent.
    names = "".join(f"{stash}^3:{path}\n" for stash in stashes).encode()
    return bool(names) and b" blob " in git.run("cat-file", "--batch-check", stdin=names)
