"""The commit under review, and the one that has taken its place after an amend or a rebase."""

from collections.abc import Callable
from dataclasses import replace

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import reflog
from reviewtool.sources.targets.target import Target

_SEARCHED = 1_000
_LABEL_CHARS = 100


def commit_target(git: Git, target: Target, commit: str) -> Target:
    subject = (git.ask("log", "-1", "--format=%s", commit, "--") or "").encode(errors="replace")
    label = f"{commit[:7]} {subject.decode()}"[:_LABEL_CHARS].strip()
    return replace(target, kind="commit", label=label, base=git.commit(f"{commit}^"), head=commit)


def successor_of(git: Git, target: Target, upstream: Callable[[], list[str]]) -> str | None:
    """None while the branch that it was opened from still has it, or if it never had.

    `upstream` gives the default branch's tips, whose commits are other people's.
    """
    ref = f"refs/heads/{target.branch}" if target.branch else "HEAD"
    tip, old = git.commit(ref), git.commit(target.head)
    if tip is None or (old and git.is_ancestor(old, tip)):
        return None
    known = filter(None, [old or git.commit(target.base), *upstream()])
    rows = _log(git, f"-{_SEARCHED}", "--first-parent", tip, *(f"^{id}" for id in known))
    authored = _log(git, "-1", old)[0][2] if old else None

    def likeness(row: list[str]) -> tuple[int, bool]:
        """An amend keeps the parent, a rebase the subject, and both the author and date."""
        id, parents, by, subject = row
        has_subject = f"{id[:7]} {subject}"[:_LABEL_CHARS].strip()[7:] == target.label[7:]
        has_parent = parents.partition(" ")[0] == (target.base or "")
        return 2 * has_subject + 2 * (by == authored) + has_parent, has_subject

    best = max(reversed(rows), key=likeness, default=None)
    if best is None:
        return None
    score, has_subject = likeness(best)
    # Any branch has a commit with the same parent, so that counts only on the commit's own.
    is_sure = (score > 2 and has_subject) or (score > 0 and _was_on(git, ref, old))
    return best[0] if is_sure else None


def _was_on(git: Git, ref: str, commit: str | None) -> bool:
    if commit is None:  # git prunes only what a branch has dropped
        return True
    tips = "".join(f"^{move.commit}\n" for move in reflog(git, ref)).encode()
    return not git.run("rev-list", "-1", "--stdin", commit, "--", stdin=tips)


def _log(git: Git, *revisions: str) -> list[list[str]]:
    rows = git.lines("log", "--format=%H%x00%P%x00%ae %at%x00%s", *revisions, "--")
    return [row.split("\0", 3) for row in rows]
