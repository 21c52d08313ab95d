"""Finds where a merged branch began, which `git merge-base` can no longer tell."""

from collections.abc import Iterable, Sequence

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import reflog
from reviewtool.sources.targets.pinned_base import own_commits
from reviewtool.sources.targets.target import Target


def branching_point(git: Git, head: str, tips: Iterable[str]) -> str | None:
    """The merge base of `head` with a branch's `tips`, as they were before `head` was merged."""
    before = []
    for tip in tips:
        if git.is_ancestor(head, tip):
            later = set(git.lines("rev-list", "--ancestry-path", f"{head}..{tip}", "--"))
            line = git.lines("rev-list", "--first-parent", f"-{len(later) + 1}", tip, "--")
            tip = next((commit for commit in line if commit not in later), head)
        before += [tip] if tip != head else []
    return git.merge_base(head, *before)


def base_before_merge(
    git: Git, target: Target, head: str, tips: Sequence[str], branches: Sequence[str]
) -> str | None:
    """Returns the commit that a merged branch began at. None if it had no commits of its own."""
    if head == target.base:
        return None
    ref = f"refs/heads/{target.base_ref}"
    holders = {head, *git.lines("rev-list", "--ancestry-path", f"{head}..{ref}", "--")}
    later = [entry for entry in reflog(git, ref) if entry.commit in holders]
    was_merged = later and later[0].action.startswith(tuple(f"merge {b}:" for b in branches))
    if not (was_merged or head == target.head or head in own_commits(git, target, branches)[0]):
        return None
    if point := branching_point(git, head, tips):
        return point
    # A fast-forward leaves no merge commit, so get the base branch's pre-merge tip from its reflog.
    before = git.commit(f"{ref}@{{{len(later)}}}") if later else None
    point = before and git.merge_base(head, before)
    if point and point != head:
        return point
    return git.commit(target.base) if head == target.head else None
