"""The base of uncommitted work: it stays put under our commits and moves under other people's."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import reflog
from reviewtool.sources.targets.target import Target

_COMMAND = r"(?:(?!: ).)*"  # as it was typed, so a URL's colon may be in it
_MADE = re.compile(rf"(commit|cherry-pick|revert|am)\b(?!: fast-forward)|{_COMMAND}: Merge made by")
_REWRITTEN = re.compile(rf"{_COMMAND}\((amend|pick|reword|edit|squash|fixup|continue|merge)\):")
_REMOTE_MOVES = 200
_JJ_MOVE = "export from jj"
_SCRATCH_COMMIT = (
    *("-c", "user.name=reviewtool", "-c", "user.email=reviewtool@invalid"),
    *("commit-tree", "--no-gpg-sign", "-m", "The base of a review"),
)


class Base(NamedTuple):
    id: str | None  # a commit or a tree; None for the empty tree
    commits: tuple[str, ...] = ()  # those that a tree stands for, the latest arrival first


class Commit(NamedTuple):
    id: str
    parents: list[str]
    authored: str  # who and when, which amending and rebasing keep


def own_commits(git: Git, target: Target, branches: Sequence[str]) -> tuple[set[str], set[str]]:
    """The commits made here on these branches, and those of them that rewrote another.

    The reflog tells, where names cannot: one person pushes from two machines, and an agent may
    sign as anyone.
    """
    moves = reflog(git, "HEAD")
    if not moves:
        return set(git.lines("rev-list", "-1000", "HEAD", "--not", "--remotes", "--")), set()
    rewritten = {move.commit for move in moves if _REWRITTEN.match(move.action)}
    if any(move.action == _JJ_MOVE for move in moves):
        rewritten |= _made_with_jj(git, target)
    logs = [reflog(git, f"refs/heads/{branch}") for branch in branches]
    # A detached HEAD, or a branch that has gone, has only HEAD's log.
    made = [move for log in (logs if logs and all(logs) else [moves]) for move in log]
    return rewritten | {move.commit for move in made if _MADE.match(move.action)}, rewritten


@lru_cache(maxsize=8)
def pinned_base(
    git: Git, target: Target, heads: tuple[str, ...], branches: tuple[str, ...]
) -> Base:
    """What was there on opening, together with whatever has come from elsewhere."""
    if not heads or heads == (target.head,):
        return Base(target.base)
    if target.base and not git.commit(target.base):
        return Base(heads[0])  # rewritten long ago, and pruned
    known = [f"^{target.base}"] if target.base else []
    since = _log(git, *heads, *known)
    own, rewritten = own_commits(git, target, branches)
    if target.head and target.head != target.base:  # opened on the last commit, whoever made it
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
    if tree := _merged(git, parts):
        return Base(tree, (*parts, *filter(None, [copy])))
    return Base(copy if copy and len(parts) > 1 else parts[0])


def _made_with_jj(git: Git, target: Target) -> set[str]:
    """jj logs every move alike. Ours are the commits since opening that no fetch brought."""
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


def _merged(git: Git, commits: list[str]) -> str | None:
    """A tree with all of their changes, which no ref names. None if they conflict."""
    merged, tree = commits[0], None
    for commit in commits[1:]:
        if not (tree := git.ask("merge-tree", "--write-tree", merged, commit)):
            return None
        if commit != commits[-1]:  # only commits can be merged further
            parents = ("-p", merged, "-p", commit)
            if not (merged := git.ask(*_SCRATCH_COMMIT, *parents, tree) or ""):
                return None
    return tree


def _what_remains(
    git: Git, base: str | None, heads: Sequence[str], copies: dict[str, str]
) -> tuple[str | None, str | None]:
    """The base less the commits that a reset dropped, and its rewritten copy if it has one."""
    if base is None:
        return None, None
    left_behind = _log(git, "--first-parent", base, *(f"^{head}" for head in heads))
    for commit in left_behind:
        if commit.authored in copies:
            return commit.id, copies[commit.authored]
    return (next(iter(left_behind[-1].parents), None) if left_behind else base), None


def _log(git: Git, *revisions: str) -> list[Commit]:
    rows = git.lines("log", "--topo-order", "--format=%H%x00%P%x00%ae %at", *revisions, "--")
    fields = (row.split("\0") for row in rows)
    return [Commit(id, parents.split(), authored) for id, parents, authored in fields]
