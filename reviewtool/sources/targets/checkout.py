"""What is checked out, and whether it is still the work that a review was opened on."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from reviewtool.sources.git import Git
from reviewtool.sources.targets.target import ReflogMark, Target

_MOVED_TO = "moved-to-branch"
_REFLOG_ENTRIES = 5_000
_CHECKOUT = re.compile(r"checkout: moving from \S+ to (.+)")
_RENAME = re.compile(r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)", re.IGNORECASE)


class Checkout(Struct, frozen=True):
    branch: str | None  # during a rebase, the one being rebased
    head: str | None
    merging: str | None = None  # the other parent of a merge in progress


class Move(NamedTuple):
    commit: str
    second: int
    action: str


class Lineage(Struct, frozen=True):
    branches: tuple[str, ...]  # the review's own, then those made from its work in hand
    in_hand: bool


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


def reflog(git: Git, ref: str) -> list[Move]:
    """Oldest first."""
    options = ("-g", f"-{_REFLOG_ENTRIES}", "--date=unix", "--format=%H %gd %gs")
    rows = (
        re.match(r"(\w+) \S*@\{(\d+)\} ?(.*)", row) for row in git.lines("log", *options, ref, "--")
    )
    return [Move(row[1], int(row[2]), row[3]) for row in rows if row][::-1]


def reflog_mark(git: Git) -> ReflogMark:
    """Names HEAD's latest move in a way that outlasts the expiry of older ones."""
    seconds = [move.second for move in reflog(git, "HEAD")]
    return (seconds[-1], seconds.count(seconds[-1])) if seconds else ()


def lineage_of(git: Git, target: Target, now: Checkout, moved: str | None = None) -> Lineage:
    """Replays the checkouts made since the review was opened.

    `moved` is the branch that a server saw it go along to, which the reflog may have forgotten.
    """
    branches = [target.branch] if target.branch else []
    if target.head is None and now.branch and not git.commit(f"refs/heads/{target.branch}"):
        return Lineage((now.branch,), True)  # a branch without commits leaves no trace
    opened, place = target.reflog_mark or (0, 0)
    in_hand, at, left_at = True, target.head, set()
    moves = reflog(git, "HEAD")
    has_expired = not any(move.commit == target.head and move.second == opened for move in moves)
    if has_expired:
        heir = moved or _renamed_to(git, target)
        branches += [heir] if heir and heir not in branches else []
    for move in moves:
        place -= move.second == opened
        if move.second < opened or (move.second == opened and place >= 0):
            continue
        if (rename := _RENAME.match(move.action)) and rename[1] in branches:
            branches.append(rename[2])
        elif checkout := _CHECKOUT.match(move.action):
            if in_hand:
                left_at.add(at)
            name, stayed = checkout[1], in_hand and move.commit == at
            if name in branches:
                in_hand = True
            elif move.commit not in left_at:
                in_hand = False
            elif git.commit(f"refs/heads/{name}"):
                in_hand = stayed and _was_made_at(git, name, move.commit, since=opened)
                branches += [name] if in_hand else []
            else:  # detached, or on a branch that has gone since
                in_hand = stayed or target.branch is None
                branches += [name] if stayed and name not in ("HEAD", move.commit) else []
        at = move.commit
    return Lineage(tuple(branches), now.branch in branches if now.branch else in_hand)


def last_commit_on(git: Git, target: Target, branches: Sequence[str]) -> str | None:
    """Where HEAD was when it last left one of these branches, which may have gone since."""
    opened = target.reflog_mark[0] if target.reflog_mark else 0
    leaving = tuple(f"checkout: moving from {branch} to " for branch in branches)
    for age, move in enumerate(reversed(reflog(git, "HEAD")), 1):
        if move.second >= opened and move.action.startswith(leaving):
            return git.commit(f"HEAD@{{{age}}}")
    return None


def moved_to(folder: Path) -> tuple[str | None, str | None]:
    """The branch that a running review was taken along to, and that branch's mark."""
    branch, _, rest = _read(folder / _MOVED_TO).partition("\n")
    return branch or None, rest.strip() or None


def note_move(folder: Path, branch: str, mark: str | None) -> None:
    # Losing the note only means that `serve` offers the review instead of resuming it.
    with suppress(OSError):
        draft = folder / f".{_MOVED_TO}.tmp"
        draft.write_bytes(os.fsencode(f"{branch}\n{mark or ''}\n"))
        draft.replace(folder / _MOVED_TO)


def _renamed_to(git: Git, target: Target) -> str | None:
    """If its branch has gone unmerged, the only one that still has its commits."""
    if not (target.branch and target.head) or git.commit(f"refs/heads/{target.branch}"):
        return None
    base = (target.base_ref or "").removeprefix("refs/heads/")
    bases = [f"refs/remotes/*/{base}", base] if base else []
    contains = ("for-each-ref", "--format=%(refname)", f"--contains={target.head}")
    holders = git.lines(*contains, "refs/heads/", *bases)
    if len(holders) != 1 or not holders[0].startswith("refs/heads/"):
        return None
    name = holders[0].removeprefix("refs/heads/")
    return None if name == base else name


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
