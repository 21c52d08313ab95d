"""Works out the old and new side of a review's diff, after any commits, rebases or merges."""

import shlex
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.sources.git import Git
from reviewtool.sources.targets.amended import successor_of
from reviewtool.sources.targets.branch_mark import ends_on_remade_branch, own_branch_was_recreated
from reviewtool.sources.targets.checkout import Checkout, Lineage, last_commit_on, lineage_of
from reviewtool.sources.targets.merged import base_before_merge, branching_point
from reviewtool.sources.targets.pinned_base import pinned_base
from reviewtool.sources.targets.shallow import DEEPEN, edge_commits, is_cut_off, lacks_parents
from reviewtool.sources.targets.target import Target

_USUAL_DEFAULTS = ("main", "master", "trunk")
_REMOTES = ("upstream", "origin")
_CUT_OFF = (
    "This shallow clone ends within the commits under review, so this may not be their true "
    f"change. {DEEPEN}."
)


class CommitsGone(ReviewError):
    """The reviewed commits no longer exist in the repository."""

    def __init__(self, message: str, successor: str | None) -> None:
        super().__init__(message)
        self.successor = successor


class Comparison(Struct, frozen=True):
    base: str  # the old side of the diff: a commit or a tree
    head: str | None  # the new side's commit, or HEAD if the new side is uncommitted
    new_side: Literal["work-tree", "index", "commit"]
    title: str
    words: str
    notice: str | None = None
    held: bool = False  # true if another branch is checked out, so the diff is frozen
    base_commits: tuple[str, ...] = ()  # if `base` is a merged tree, the commits merged into it
    pushed: tuple[str, ...] = ()  # reviewed commits that are ancestors of commits pulled in later
    branch: str | None = None  # the branch that the reviewed work is on
    remark: str | None = None  # a sentence about the diff for the reviewer, not a warning
    successor: str | None = None
    is_lost: bool = False

    @property
    def arguments(self) -> list[str]:
        if self.new_side == "commit":
            return [self.base, self.head or self.base]
        return ["--cached", self.base] if self.new_side == "index" else [self.base]


def default_branch(git: Git, branch: str) -> str | None:
    """The default branch, such as main. None if there is none, or if `branch` is itself one."""
    if branch in _USUAL_DEFAULTS:
        return None
    named = [
        ref.removeprefix(f"refs/remotes/{remote}/")
        for remote in _REMOTES
        for ref in git.lines("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD")
    ]
    names = [*named, *_USUAL_DEFAULTS, *git.lines("config", "init.defaultBranch")]
    if branch in names:
        return None
    found = next((name for name in [*names, "develop"] if branch_tips(git, name)), None)
    return None if found == branch else found


def branch_tips(git: Git, name: str) -> list[str]:
    """The tips of a branch locally and on origin and upstream, since any of them may be behind."""
    refs = [f"refs/heads/{name}", *(f"refs/remotes/{remote}/{name}" for remote in _REMOTES)]
    rows = git.lines("for-each-ref", "--format=%(objectname) %(refname)", *refs)
    return [id for id, _, ref in (row.partition(" ") for row in rows) if ref in refs]


def unrelated(git: Git, one: str, other: str) -> BadInput:
    if edge_commits(git):
        return BadInput(f"{one} and {other} share no history in this shallow clone. {DEEPEN}.")
    return BadInput(f"{one} and {other} share no history. Compare two commits as A..B.")


def compare_commits(git: Git, target: Target) -> Comparison:
    if ends_on_remade_branch(git, target):
        return _as_opened(git, target)
    base = git.commit(target.base_ref) or git.commit(target.base)
    head = git.commit(target.head_ref) or git.commit(target.head)
    if target.kind == "pr":
        head = _pull_request_head(git, target, head)
        tips = filter(None, {base, git.commit(target.base)})
        base = head and (branching_point(git, head, tips) or git.commit(target.base))
    elif base and head and target.merge_base:
        base = git.merge_base(base, head)
    upstream = partial(_default_tips, git, target.branch or "")
    successor = successor_of(git, target, upstream) if target.kind == "commit" else None
    if head is None or (base is None and target.base):
        raise CommitsGone(
            f"The commits of {target.label} are no longer in this repository. "
            "Fetch them, or open the review again.",
            successor,
        )
    parted = [base] if base and target.merge_base else []
    notice = _CUT_OFF if (parted or not base) and is_cut_off(git, head, parted) else None
    if target.kind == "commit":
        words = f"commit {head[:7]} vs {'its parent' if base else 'an empty repository'}"
    else:
        words = f"{head[:7]} vs {'the merge base ' if target.merge_base else ''}{(base or '')[:7]}"
    is_lost = bool(target.kind == "range" and target.head_ref and not git.commit(target.head_ref))
    return Comparison(
        *(base or git.object_id("tree"), head, "commit", target.label, words),
        notice=f"The branch that {target.label} ends on has gone." if is_lost else notice,
        remark=_remark_on(git, head, successor) if target.kind == "commit" else None,
        successor=successor,
        is_lost=is_lost,
    )


def _default_tips(git: Git, branch: str) -> list[str]:
    name = default_branch(git, branch) if branch else None
    return branch_tips(git, name) if name else []


def _remark_on(git: Git, commit: str, successor: str | None) -> str | None:
    if successor:
        return f"This commit has been replaced by {successor[:7]}. A new round or Reopen shows it."
    if git.commit(f"{commit}^2"):
        return "This is a merge, so it includes the merged branch's changes."
    return None


def compare_checkout(
    git: Git, target: Target, now: Checkout, moved: str | None = None
) -> Comparison:
    if now.branch == target.branch and own_branch_was_recreated(git, target):
        return _as_opened(git, target)
    own = (target.branch,) if target.branch else ()
    unmoved = now.branch == target.branch and now.branch and target.kind != "uncommitted"
    lineage = Lineage(own, True) if unmoved else lineage_of(git, target, now, moved)
    tips = [Checkout(name, git.commit(f"refs/heads/{name}")) for name in lineage.branches[1:]]
    latest = next((tip for tip in reversed(tips) if tip.head), None)
    if lineage.is_checked_out and not _left_behind(git, target, now, latest):
        return replace(_compare(git, target, now, lineage), branch=now.branch)

    # Another branch is checked out, so diff the reviewed branch's last commit.
    tip = git.commit(f"refs/heads/{target.branch}") if target.branch else None
    last = tip or last_commit_on(git, target, lineage.branches)
    home = latest or Checkout(target.branch, last or git.commit(target.head))
    comparison = _compare(git, target, home, lineage)
    is_gone = target.branch and not (tip or latest)
    way_on = "Its branch has gone. Run" if is_gone else "Switch back to go on, or run"
    if now.branch and target.branch and not (last or latest or _is_trunk(git, target, now.branch)):
        command = shlex.join(["git", "branch", "-m", target.branch])
        way_on = (
            f"Its branch has gone. If that was renamed to {now.branch}, `{command}` brings it "
            "back. Otherwise run"
        )
    notice = (
        f"{now.branch or 'Another commit'} is checked out, so this review of {comparison.title} "
        f"holds still. {way_on} `reviewtool` to review what is checked out."
    )
    comparison = replace(comparison, new_side="commit", notice=notice, held=True)
    return replace(comparison, branch=home.branch, is_lost=not (latest or last))


def _is_trunk(git: Git, target: Target, branch: str) -> bool:
    """Whether `branch` is the default branch, or the one that the review is compared with."""
    return f"/{target.base_ref}".endswith(f"/{branch}") or not default_branch(git, branch)


def _pull_request_head(git: Git, target: Target, pushed: str | None) -> str | None:
    """Returns the remote-tracking commit `pushed` if newer than the saved head, else that head."""
    # If the remote-tracking branch's earlier commit was not saved, assume a new push only if the
    # branch is ahead of the head commit that GitHub reported.
    if target.head_ref_was is None:
        has_moved = git.is_ancestor(target.head or "", pushed or "")
    else:
        has_moved = pushed != target.head_ref_was
    return pushed if has_moved else git.commit(target.head)


def _as_opened(git: Git, target: Target) -> Comparison:
    branch, head = target.reviewed_branch or "", git.commit(target.head)
    base = head and target.base and git.merge_base(head, target.base)
    notice = (
        f"The {branch} of this review was deleted, and another branch now has its name, so the "
        "review holds still. Run `reviewtool` to review the new one."
    )
    base = base or head or git.object_id("tree")
    comparison = Comparison(base, head, "commit", branch, "a deleted branch", notice, held=True)
    return replace(comparison, branch=branch, is_lost=True)


def _left_behind(git: Git, target: Target, now: Checkout, latest: Checkout | None) -> bool:
    """Whether the reviewed edits were committed on a new branch, but HEAD is back on the old."""
    if target.kind != "uncommitted" or latest is None or now.branch != target.branch:
        return False
    return bool(latest.head and now.head and not git.is_ancestor(latest.head, now.head))


def _compare(git: Git, target: Target, at: Checkout, lineage: Lineage) -> Comparison:
    title = at.branch or f"detached at {(target.head or '')[:7]}"
    heads = [head for head in (at.head, at.merging) if head]
    empty = git.object_id("tree")
    if target.kind in ("staged", "uncommitted"):
        # Diff against HEAD as of when the review was opened, so later commits stay in the diff.
        opened = replace(target, base=target.head) if target.kind == "staged" else target
        pinned = pinned_base(git, opened, tuple(heads), lineage.branches)
        base = pinned.id
        start = ((opened.base if pinned.pushed else (*pinned.commits, base)[0]) or "")[:7]
        if target.kind == "staged":
            since = "vs HEAD" if base == at.head else f"and commits since {start or 'the start'}"
            words = f"staged changes {since}"
        elif base == at.head:
            words = "uncommitted changes"
        elif base == target.base and at.head == target.head:
            words = f"last commit, {(at.head or '')[:7]}, and any edits"
        else:
            words = f"changes since {start}" if start else "vs an empty repository"
        comparison = Comparison(base or empty, at.head, "index", title, words)
        comparison = replace(comparison, base_commits=pinned.commits, pushed=pinned.pushed)
        if target.kind == "staged":
            return comparison
        return replace(
            comparison, new_side="work-tree", notice=_shallow_notice(git, target, at, base)
        )

    if target.kind == "branch":
        others = branch_tips(git, target.base_ref or "")
    else:
        others = [id for id in [git.commit(target.base_ref or target.base)] if id]
    bases = [base for head in heads if (base := git.merge_base(head, *others))]
    # During a merge the work tree already has the incoming commits, so use the newer merge base.
    base = bases[-1] if bases and git.is_ancestor(bases[0], bases[-1]) else next(iter(bases), None)
    # Once a branch is merged, the merge base is its own tip, which would give an empty diff.
    if target.kind == "branch" and base and base == at.head:
        base = base_before_merge(git, target, base, others, lineage.branches) or base
    notice = _CUT_OFF if at.head and others and is_cut_off(git, at.head, others) else None
    if base is None:
        base = git.commit(target.base) or at.head or empty
        notice = (
            notice
            or f"{target.label} has gone or shares no history, so this compares with {base[:7]}."
        )
    return Comparison(base, at.head, "work-tree", title, f"vs {target.label}", notice)


def _shallow_notice(git: Git, target: Target, at: Checkout, base: str | None) -> str | None:
    """A warning if a shallow clone lacks the history to show the branch or the last commit."""
    if not (at.head and edge_commits(git)):
        return None
    if base is None:
        return _CUT_OFF if is_cut_off(git, at.head, []) else None
    default = at.branch and default_branch(git, at.branch)
    if default and git.merge_base(at.head, *branch_tips(git, default)) is None:
        lacks = f"where {at.branch} left {default}, so the branch's commits are not all shown"
    elif (
        at.head == target.head
        and not target.uncommitted_paths
        and lacks_parents(git, base)
        and base == at.head
    ):
        lacks = "the last commit's parent, so that commit is not shown"
    else:
        return None
    return f"This shallow clone lacks {lacks}. {DEEPEN}, then `reviewtool --fresh`."
