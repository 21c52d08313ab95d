"""Finds the commit that replaced the reviewed one after an amend or a rebase."""

from collections.abc import Callable

from msgspec.structs import replace

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import reflog
from reviewtool.sources.targets.pinned_base import LoggedCommit, log
from reviewtool.sources.targets.target import Target

_SEARCHED = 1_000
_LABEL_CHARS = 100


def commit_target(git: Git, target: Target, commit: str) -> Target:
    subject = (git.ask("log", "-1", "--format=%s", commit, "--") or "").encode(errors="replace")
    label = f"{commit[:7]} {subject.decode()}"[:_LABEL_CHARS].strip()
    return replace(target, kind="commit", label=label, base=git.commit(f"{commit}^"), head=commit)


def successor_of(git: Git, target: Target, upstream: Callable[[], list[str]]) -> str | None:
    """Returns the amended or rebased version of the reviewed commit, or None if there is none.

    `upstream` returns the default branch's tips, whose commits are excluded from the search.
    """
    ref = f"refs/heads/{target.branch}" if target.branch else "HEAD"
    tip, old = git.commit(ref), git.commit(target.head)
    if tip is None or (old and git.is_ancestor(old, tip)):
        return None
    known = filter(None, [old or git.commit(target.base), *upstream()])
    rows = log(git, f"-{_SEARCHED}", "--first-parent", tip, *(f"^{id}" for id in known))
    authored = log(git, "-1", old)[0].authored if old else None

    def likeness(row: LoggedCommit) -> tuple[int, bool]:
        """Scores how likely `row` is to be the rewritten commit, and says if its subject matches.

        An amend keeps the parent, a rebase keeps the subject, and both keep the author and date.
        """
        has_subject = f"{row.id[:7]} {row.subject}"[:_LABEL_CHARS].strip()[7:] == target.label[7:]
        has_parent = next(iter(row.parents), None) == target.base
        return 2 * has_subject + 2 * (row.authored == authored) + has_parent, has_subject

    best = max(reversed(rows), key=likeness, default=None)
    if best is None:
        return None
    score, has_subject = likeness(best)
    # A candidate that matches weakly, as by its parent alone, counts only if the reviewed commit
    # was once on this branch.
    is_sure = (score > 2 and has_subject) or (score > 0 and _was_on(git, ref, old))
    return best.id if is_sure else None


def _was_on(git: Git, ref: str, commit: str | None) -> bool:
    if commit is None:  # git has pruned the commit, so assume that this branch dropped it
        return True
    tips = "".join(f"^{entry.commit}\n" for entry in reflog(git, ref)).encode()
    return not git.run("rev-list", "-1", "--stdin", commit, "--", stdin=tips)
