"""Detects when a shallow clone lacks the history that a comparison needs."""

from collections.abc import Sequence

from reviewtool.sources.git import Git

DEEPEN = "Run `git fetch --unshallow`"


def edge_commits(git: Git) -> set[str]:
    try:
        return set((git.common_folder / "shallow").read_text().split())
    except (OSError, ValueError):
        return set()


def lacks_parents(git: Git, commit: str | None) -> bool:
    """Whether the commit has parents that the shallow clone did not fetch."""
    if commit is None or commit not in edge_commits(git):
        return False
    return "\nparent " in (git.ask("cat-file", "commit", commit) or "").partition("\n\n")[0]


def is_cut_off(git: Git, head: str, bases: Sequence[str]) -> bool:
    """Whether history is cut off between `head` and `bases`, so their merge base may be wrong."""
    if not (edge := edge_commits(git)):
        return False
    since = git.lines("rev-list", head, *(f"^{base}" for base in bases), "--")
    return any(lacks_parents(git, commit) for commit in edge.intersection(since))
