"""Reads what is checked out, and uses the reflog to tell if it is still the reviewed work."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from reviewtool.sources.git import Git
from reviewtool.sources.targets.target import ReflogMark, Target

_MOVED_TO = "moved-to-branch"
_REFLOG_ENTRIES = 5_000
_CHECKOUT = re.compile(r"checkout: moving from \S+ to (.+)")
_RENAME = re.compile(r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)", re.IGNORECASE)


class Checkout(Struct, frozen=True):
    branch: str | None  # None if HEAD is detached; during a rebase, the branch being rebased
    head: str | None
    merging: str | None = None  # the other parent of a merge in progress


class ReflogEntry(Struct, frozen=True):
    commit: str
    second: int
    action: str


class Lineage(Struct, frozen=True):
    branches: tuple[str, ...]  # the review's first branch, then any that it was continued on
    is_checked_out: bool


def current_checkout(git: Git) -> Checkout:
    head, _, ref = (
        git.ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--") or ""
    ).partition("\n")
    ref = ref.partition("\n")[0] if head else git.ask("symbolic-ref", "-q", "HEAD") or ""
    if not ref.startswith("refs/heads/"):
        rebases = (git.folder / name / "head-name" for name in ("rebase-merge", "rebase-apply"))
        ref = "".join(_first_line(path) for path in rebases)
    return Checkout(
        branch=ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None,
        head=head or None,
        merging=git.commit(_first_line(git.folder / "MERGE_HEAD")),
    )


def reflog(git: Git, ref: str) -> list[ReflogEntry]:
    """The entries of a ref's reflog, oldest first."""
    options = ("-g", f"-{_REFLOG_ENTRIES}", "--date=unix", "--format=%H %gd %gs")
    rows = (
        re.match(r"(\w+) \S*@\{(\d+)\} ?(.*)", row) for row in git.lines("log", *options, ref, "--")
    )
    return [ReflogEntry(row[1], int(row[2]), row[3]) for row in rows if row][::-1]


def reflog_mark(git: Git) -> ReflogMark:
    """Returns the time of HEAD's latest reflog entry, and how many entries have that time.

    The pair identifies that entry. Its position in the reflog would shift as old entries expire.
    """
    seconds = [entry.second for entry in reflog(git, "HEAD")]
    return (seconds[-1], seconds.count(seconds[-1])) if seconds else ()


def lineage_of(git: Git, target: Target, now: Checkout, moved: str | None = None) -> Lineage:
    """Finds the branches that the reviewed work has been on, by replaying HEAD's reflog.

    `moved` is the last such branch that the server saved. It is used if the reflog has expired.
    """
    branches = [target.branch] if target.branch else []
    if target.head is None and now.branch and not git.commit(f"refs/heads/{target.branch}"):
        return Lineage((now.branch,), True)  # an unborn branch has no reflog
    opened, place = target.reflog_mark or (0, 0)
    is_checked_out, at, left_at = True, target.head, set()
    entries = reflog(git, "HEAD")
    has_expired = not any(
        entry.commit == target.head and entry.second == opened for entry in entries
    )
    if has_expired and moved and moved not in branches:
        branches.append(moved)
    for entry in entries:
        place -= entry.second == opened
        if entry.second < opened or (entry.second == opened and place >= 0):
            continue
        if (rename := _RENAME.match(entry.action)) and rename[1] in branches:
            branches.append(rename[2])
        elif checkout := _CHECKOUT.match(entry.action):
            if is_checked_out:
                left_at.add(at)
            name, stayed = checkout[1], is_checked_out and entry.commit == at
            if name in branches:
                is_checked_out = True
            elif entry.commit not in left_at:
                is_checked_out = False
            elif git.commit(f"refs/heads/{name}"):
                is_checked_out = stayed and _was_made_at(git, name, entry.commit, since=opened)
                branches += [name] if is_checked_out else []
            else:  # the checkout was of a bare commit, or of a branch that has since been deleted
                is_checked_out = stayed or target.branch is None
                branches += [name] if stayed and name not in ("HEAD", entry.commit) else []
        at = entry.commit
    return Lineage(tuple(branches), now.branch in branches if now.branch else is_checked_out)


def last_commit_on(git: Git, target: Target, branches: Sequence[str]) -> str | None:
    """The commit that HEAD was at when it last left one of these branches."""
    opened = target.reflog_mark[0] if target.reflog_mark else 0
    leaving = tuple(f"checkout: moving from {branch} to " for branch in branches)
    for age, entry in enumerate(reversed(reflog(git, "HEAD")), 1):
        if entry.second >= opened and entry.action.startswith(leaving):
            return git.commit(f"HEAD@{{{age}}}")
    return None


def moved_to(folder: Path) -> tuple[str | None, str | None]:
    """Reads (branch, its first reflog entry) if the review continued on a new branch, or Nones."""
    branch, _, rest = _read(folder / _MOVED_TO).partition("\n")
    return branch or None, rest.strip() or None


def note_move(folder: Path, branch: str, mark: str | None) -> None:
    # Ignore a write error, which only keeps the review from resuming on `branch` automatically.
    with suppress(OSError):
        draft = folder / f".{_MOVED_TO}.tmp"
        draft.write_bytes(os.fsencode(f"{branch}\n{mark or ''}\n"))
        draft.replace(folder / _MOVED_TO)


def _was_made_at(git: Git, branch: str, commit: str, since: int) -> bool:
    return any(
        first.action.startswith("branch: Created") and first.commit == commit
        for first in reflog(git, f"refs/heads/{branch}")[:1]
        if first.second >= since
    )


def _first_line(path: Path) -> str:
    return _read(path).partition("\n")[0]


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
