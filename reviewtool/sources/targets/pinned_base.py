"""The base for uncommitted work. Local commits leave it fixed, and pulled commits advance it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import reflog
from reviewtool.sources.targets.target import Target

_COMMAND = r"(?:(?!: ).)*"  # the command in a reflog message, which may hold a URL
_MADE = re.compile(rf"(commit|cherry-pick|revert|am)\b(?!: fast-forward)|{_COMMAND}: Merge made by")
_REWRITTEN = re.compile(rf"{_COMMAND}\((amend|pick|reword|edit|squash|fixup|continue|merge)\):")
_REMOTE_MOVES = 200
_JJ_MOVE = "export from jj"
_SCRATCH_COMMIT = (
    *("-c", "user.name=reviewtool", "-c", "user.email=reviewtool@invalid"),
    *("commit-tree", "--no-gpg-sign", "-m", "The base of a review"),
)


class Base(Struct, frozen=True):
    id: str | None  # a commit or a tree; None for the empty tree
    commits: tuple[str, ...] = ()  # the commits merged to make this base, if any, latest first


class LoggedCommit(Struct, frozen=True):
    id: str
    parents: list[str]
    authored: str  # author and date, which survive an amend or a rebase
    subject: str


def own_commits(git: Git, target: Target, branches: Sequence[str]) -> tuple[set[str], set[str]]:
    """The commits made locally on these branches, and the subset made by amend or rebase.

    This uses the reflog and not author names, since one person may push from two machines, and an
    agent may commit under any name.
    """
    entries = reflog(git, "HEAD")
    if not entries:
        return set(git.lines("rev-list", "-1000", "HEAD", "--not", "--remotes", "--")), set()
    rewritten = {entry.commit for entry in entries if _REWRITTEN.match(entry.action)}
    if any(entry.action == _JJ_MOVE for entry in entries):
        rewritten |= _made_with_jj(git, target)
    logs = [reflog(git, f"refs/heads/{branch}") for branch in branches]
    # For a detached HEAD or a deleted branch, only HEAD's reflog is available.
    made = [entry for log in (logs if logs and all(logs) else [entries]) for entry in log]
    return rewritten | {entry.commit for entry in made if _MADE.match(entry.action)}, rewritten


@lru_cache(maxsize=8)
def pinned_base(
    git: Git, target: Target, heads: tuple[str, ...], branches: tuple[str, ...]
) -> Base:
    """The base when the review was opened, merged with any commits pulled in since."""
    if not heads or heads == (target.head,):
        return Base(target.base)
    if target.base and not git.commit(target.base):
        return Base(heads[0])  # the base was rewritten, and git has pruned it
    known = [f"^{target.base}"] if target.base else []
    since = log(git, "--topo-order", *heads, *known)
    own, rewritten = own_commits(git, target, branches)
    # the review includes the last commit, whoever made it
    if target.head and target.head != target.base:
        own.update(git.lines("rev-list", target.head, *known, "--"))

    foreign = [commit for commit in since if commit.id not in own]
    copies = {commit.authored: commit.id for commit in since if commit.id in rewritten}
    base, copy = _what_remains(git, target.base, heads, copies)
    if not foreign:
        return Base(base)
    below = {parent for commit in foreign for parent in commit.parents}
    parts = [*(commit.id for commit in foreign if commit.id not in below), *filter(None, [base])]
    tips = git.lines("merge-base", "--independent", *parts)
    parts = [part for part in parts if part in tips] or parts
    # With conflict markers in the base, the review shows how they were settled. After a rebase,
    # `copy` already holds that.
    if tree := _merged(git, parts, may_conflict=not copy):
        return Base(tree, (*parts, *filter(None, [copy])))
    return Base(copy if copy and len(parts) > 1 else parts[0])


def _made_with_jj(git: Git, target: Target) -> set[str]:
    """The local commits in a jj repository: those since opening that no fetch brought in."""
    fetched = []
    options = ("-g", "--format=%H %gs", "--remotes")
    for row in git.lines("log", *options, f"-{_REMOTE_MOVES}", "--"):
        commit, _, action = row.partition(" ")
        fetched += [f"^{commit}"] if action not in ("update by push", _JJ_MOVE) else []
    opened = target.reflog_mark[0] if target.reflog_mark else 0
    rows = git.lines("rev-list", "--timestamp", "-1000", "HEAD", *fetched, "--")
    recent = {commit for second, commit in map(str.split, rows) if int(second) >= opened}
    earlier = git.lines("rev-list", "-1000", target.head, "--") if target.head else []
    return recent.difference(earlier)


def _merged(git: Git, commits: list[str], *, may_conflict: bool) -> str | None:
    """Merges the commits into an unreferenced tree. None if git cannot, as before 2.38."""
    merged, tree = commits[0], None
    for commit in commits[1:]:
        said = git.run("merge-tree", "--write-tree", merged, commit, ok=(0, 1, 128, 129))
        tree, _, conflicts = said.decode(errors="replace").partition("\n")
        if not tree or (conflicts and not may_conflict):
            return None
        if commit != commits[-1]:  # the next merge needs a commit, not a tree
            parents = ("-p", merged, "-p", commit)
            if not (merged := git.ask(*_SCRATCH_COMMIT, *parents, tree) or ""):
                return None
    return tree


def _what_remains(
    git: Git, base: str | None, heads: Sequence[str], copies: dict[str, str]
) -> tuple[str | None, str | None]:
    """The base after any reset, and the commit that replaced it if it was amended or rebased."""
    if base is None:
        return None, None
    left_behind = log(git, "--topo-order", "--first-parent", base, *(f"^{head}" for head in heads))
    for commit in left_behind:
        if commit.authored in copies:
            return commit.id, copies[commit.authored]
    return (next(iter(left_behind[-1].parents), None) if left_behind else base), None


def log(git: Git, *revisions: str) -> list[LoggedCommit]:
    rows = git.lines("log", "--format=%H%x00%P%x00%ae %at%x00%s", *revisions, "--")
    fields = (row.split("\0", 3) for row in rows)
    return [LoggedCommit(id, parents.split(), *rest) for id, parents, *rest in fields]
