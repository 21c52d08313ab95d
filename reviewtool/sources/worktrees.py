"""The worktrees of a repository."""

import os
from pathlib import Path

from reviewtool.sources.git import Git


def sibling_worktrees(root: Path) -> list[Path]:
    """The others that are still there. None outside a repository."""
    if not (root / ".git").exists():
        return []
    rows = Git(root).lines("worktree", "list", "--porcelain")
    paths = (Path(row.removeprefix("worktree ")) for row in rows if row.startswith("worktree "))
    return [path for path in paths if os.path.lexists(path / ".git") and path.resolve() != root]
