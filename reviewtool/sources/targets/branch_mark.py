"""Detects that a branch was deleted and its name reused, by comparing its first reflog entry."""

import re

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import ReflogEntry, reflog
from reviewtool.sources.targets.target import Target

_CREATED = re.compile(r"branch: Created from (.*)")


def branch_mark(git: Git, branch: str | None) -> str | None:
    first = _first_entry(git, branch)
    return _mark_of(first) if first else None


def was_recreated(git: Git, target: Target, branch: str | None, mark: str | None) -> bool:
    """Whether the branch was deleted and created again since the review was opened.

    `mark` is the time and commit of the branch's first reflog entry, as saved with the review.
    """
    first = _first_entry(git, branch)
    # If the branch's creation has expired from the reflog, it is too old to count as re-created.
    if not (first and (created := _CREATED.match(first.action))):
        return False
    if created[1].endswith(f"/{branch}") and git.is_ancestor(target.head or "", first.commit):
        return False  # a branch restored from a remote with the reviewed commits is not new
    if mark:
        return mark != _mark_of(first)
    # With no saved reflog entry to compare, check whether the branch is newer than the review.
    opened = target.reflog_mark[0] if target.reflog_mark and branch == target.branch else None
    return opened is not None and first.second > opened


def own_branch_was_recreated(git: Git, target: Target) -> bool:
    return was_recreated(git, target, target.reviewed_branch, target.branch_mark)


def ends_on_remade_branch(git: Git, target: Target) -> bool:
    """Whether the review is of A..B, and branch B was since deleted and its name reused."""
    is_local = (target.head_ref or "").startswith("refs/heads/")
    return is_local and own_branch_was_recreated(git, target)


def _first_entry(git: Git, branch: str | None) -> ReflogEntry | None:
    return next(iter(reflog(git, f"refs/heads/{branch}")), None) if branch else None


def _mark_of(entry: ReflogEntry) -> str:
    return f"{entry.second} {entry.commit}"
