"""Tells a branch from a later one of the same name, by the first entry of its reflog."""

import re

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import Move, reflog
from reviewtool.sources.targets.target import Target

_CREATED = re.compile(r"branch: Created from (.*)")


def branch_mark(git: Git, branch: str | None) -> str | None:
    first = _first_move(git, branch)
    return first and _mark_of(first)


def is_remade(git: Git, target: Target, branch: str | None, mark: str | None) -> bool:
    """Whether the branch was deleted since it bore that mark, and its name given to other work."""
    first = _first_move(git, branch)
    # Once a reflog's start has expired, the branch is older than any that could have replaced it.
    if not (first and (created := _CREATED.match(first.action))):
        return False
    if created[1].endswith(f"/{branch}") and git.is_ancestor(target.head or "", first.commit):
        return False  # checked out again from a remote
    if mark:
        return mark != _mark_of(first)
    # A review that has no mark tells only roughly when it was opened.
    opened = target.reflog_mark[0] if target.reflog_mark and branch == target.branch else None
    return opened is not None and first.second > opened


def has_outlived_its_branch(git: Git, target: Target) -> bool:
    return is_remade(git, target, target.reviewed_branch, target.branch_mark)


def ends_on_remade_branch(git: Git, target: Target) -> bool:
    """For a range, which would otherwise follow the name to other work."""
    is_local = (target.head_ref or "").startswith("refs/heads/")
    return is_local and has_outlived_its_branch(git, target)


def _first_move(git: Git, branch: str | None) -> Move | None:
    return next(iter(reflog(git, f"refs/heads/{branch}")), None) if branch else None


def _mark_of(move: Move) -> str:
    return f"{move.second} {move.commit}"
