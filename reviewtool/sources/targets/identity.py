"""Decides whether a stored review is the one that a command asks for, and names new reviews."""

from collections.abc import Callable
from pathlib import Path

from reviewtool.sources.git import Git
from reviewtool.sources.targets.branch_mark import own_branch_was_recreated, was_recreated
from reviewtool.sources.targets.checkout import Checkout, lineage_of, moved_to
from reviewtool.sources.targets.target import Target


def is_same_subject(stored: Target, wanted: Target, *, is_default: bool) -> bool:
    """Whether a stored review is of the same diff as `wanted`, ignoring which branch it is on."""
    if (stored.paths, stored.untracked) != (wanted.paths, wanted.untracked):
        return False
    if stored.kind == "uncommitted":
        if is_default and stored.branch != wanted.branch:
            return True  # uncommitted edits may have been carried over to the current branch
        if not is_default and stored.base != stored.head:
            return False  # --uncommitted must not reuse a review that includes the last commit
    return _identity(stored) == _identity(wanted)


def belongs_to(
    git: Git, target: Target, folder: Path, now: Checkout, is_served: Callable[[], bool]
) -> bool:
    """Whether the review is of the work that is checked out `now`.

    A review continues on a new branch only if the server has the review open, or if the review's
    old branch no longer exists.
    """
    if not target.follows_checkout:
        return target.branch == now.branch and not own_branch_was_recreated(git, target)
    if now.branch:
        moved, mark = moved_to(folder)
        if now.branch == moved:
            return not was_recreated(git, target, moved, mark)
        if now.branch == target.branch:
            if own_branch_was_recreated(git, target):
                return False
            return not (target.kind == "uncommitted" and _exists(git, moved))
        renamed = target.branch and not _exists(git, target.branch)
        if not renamed and not is_served():
            return False
    return lineage_of(git, target, now).is_checked_out


def name_for(target: Target) -> str:
    """The name for a new review of this target, such as "main-staged" or "pr-12"."""
    here = target.branch or "detached"
    match target.kind:
        case "rev":
            return f"{here}-vs-{target.label}"
        case "staged":
            return f"{here}-staged"
        case "commit":
            return f"commit-{(target.head or '')[:7]}"
        case "pr":
            return f"pr-{(target.origin or '').rpartition('/')[2]}"
        case "range":
            return target.label.replace("...", "-to-").replace("..", "-to-")
        case "patch" | "plain":
            return target.label
        case _:
            return here


def title_of(target: Target, folder: Path) -> str:
    """The review's title, worked out without running git."""
    if not target.follows_checkout:
        return target.label
    return moved_to(folder)[0] or target.branch or f"detached at {(target.head or '')[:7]}"


def _identity(target: Target) -> tuple[object, ...]:
    match target.kind:
        case "rev":
            return target.kind, target.base_ref or target.base
        case "range" | "commit":
            sides = (target.base_ref or target.base, target.head_ref or target.head)
            return target.kind, *sides, target.merge_base
        case _:
            return target.kind, target.origin


def _exists(git: Git, branch: str | None) -> bool:
    return bool(branch and git.commit(f"refs/heads/{branch}"))
