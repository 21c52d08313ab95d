"""Chooses the diff's base so that commits made during the review show, and pulled ones do not."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import reflog
from reviewtool.sources.targets.scratch_merges import merged_tree, reverted
from reviewtool.sources.targets.target import Target

# Matches the command that starts a reflog message, such as "pull URL", up to the first ": ".
_COMMAND = r"(?:(?!: ).)*"
_MADE = re.compile(rf"(commit|cherry-pick|revert|am)\b(?!: fast-forward)|{_COMMAND}: Merge made by")
_REWRITTEN = re.compile(rf"{_COMMAND}\((amend|pick|reword|edit|squash|fixup|continue|merge)\):")
# Matches a checkout or rebase in HEAD's reflog, and captures the branch that HEAD was on before.
# Nothing is captured for a detached HEAD, or for a rebase's start, which may switch branches.
_EARLIER_BRANCH = re.compile(
    r"(?:checkout: moving from (?:[0-9a-f]{40,}|(\S+)) to "
    rf"|{_COMMAND}\((?:start\)|\w+\): returning to refs/heads/(\S+)))"
)
_REMOTE_MOVES = 200
_JJ_MOVE = "export from jj"


class Base(Struct, frozen=True):
    id: str | None  # the commit or tree to diff against; None for the empty tree
    commits: tuple[str, ...] = ()  # the commits merged to make the diff's old side, latest first
    pushed: tuple[str, ...] = ()  # already pushed commits of the work under review, oldest first


class LoggedCommit(Struct, frozen=True):
    id: str
    parents: list[str]
    authored: str  # the author's email and date, which survive an amend or a rebase
    subject: str


def own_commits(git: Git, target: Target, branches: Sequence[str]) -> tuple[set[str], set[str]]:
    """The commits made locally on these branches, and the subset made by amend or rebase.

    This uses the reflog and not author names, since one person may push from two machines, and an
    agent may commit under any name.
    """
    entries = reflog(git, "HEAD")
    if not entries:
        return set(git.lines("rev-list", "-1000", "HEAD", "--not", "--remotes", "--")), set()
    rewritten, on = set(), None
    for entry in reversed(entries):
        if earlier := _EARLIER_BRANCH.match(entry.action):
            on = earlier[1] or earlier[2]
        elif _REWRITTEN.match(entry.action) and (not branches or on in (None, *branches)):
            rewritten.add(entry.commit)
    if any(entry.action == _JJ_MOVE for entry in entries):
        rewritten |= _made_with_jj(git, target)
    logs = [reflog(git, f"refs/heads/{branch}") for branch in branches]
    # Use the branches' own reflogs, or HEAD's if HEAD is detached or a branch was deleted.
    made = [entry for log in (logs if logs and all(logs) else [entries]) for entry in log]
    return rewritten | {entry.commit for entry in made if _MADE.match(entry.action)}, rewritten


@lru_cache(maxsize=8)
def pinned_base(
    git: Git, target: Target, heads: tuple[str, ...], branches: tuple[str, ...]
) -> Base:
    """Returns the review's original base commit, merged with any commits pulled in since."""
    if not heads or heads == (target.head,):
        return Base(target.base)
    if target.base and not git.commit(target.base):
        return Base(heads[0])  # the original base commit was rewritten, and git has pruned it
    known = [f"^{target.base}"] if target.base else []
    since = log(git, "--topo-order", *heads, *known)
    own, rewritten = own_commits(git, target, branches)
    # If the review began by showing the last commit, keep it in the diff even if it was pulled.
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
    commits = (*parts, *filter(None, [copy]))
    # Pulled commits may descend from reviewed commits that were pushed. Revert the reviewed ones in
    # the diff's base, or their edits would disappear from the diff.
    sides, pushed = [], set[str]()
    for part in parts:
        held = own.intersection(git.lines("rev-list", part, *known, "--"))
        undone = [each for each in since if each.id in held and len(each.parents) < 2]
        if not (side := reverted(git, part, _ranges(undone)) if undone else part):
            return Base(copy or base)
        sides.append(side)
        pushed.update(each.id for each in undone)
    if sides == parts[:1]:
        return Base(parts[0])
    # Leave conflict markers in the merged base, so that the diff shows how the conflict was
    # resolved. After a rebase, the rebased base commit `copy` already has the resolution.
    if tree := merged_tree(git, sides, may_conflict=not copy):
        pushed.difference_update(git.lines("rev-list", copy, *known, "--") if copy else ())
        return Base(tree, commits, tuple(each.id for each in since[::-1] if each.id in pushed))
    return Base(copy or (base if pushed else parts[0]))


def _made_with_jj(git: Git, target: Target) -> set[str]:
    """Returns the commits made with jj since the review was opened, leaving out fetched ones."""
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


def _ranges(commits: Sequence[LoggedCommit]) -> list[tuple[str | None, str]]:
    """Joins consecutive commits, given newest first, into (parent, last commit) pairs."""
    ranges: list[tuple[str | None, str]] = []
    for commit in commits:
        last = ranges.pop()[1] if ranges and ranges[-1][0] == commit.id else commit.id
        ranges.append((next(iter(commit.parents), None), last))
    return ranges


def _what_remains(
    git: Git, base: str | None, heads: Sequence[str], copies: dict[str, str]
) -> tuple[str | None, str | None]:
    """Returns the newest commit in `base`'s history that `heads` contain, as is or rewritten.

    The result is (its id, the id of its amended or rebased version or None). `copies` maps the
    author and date of each rewritten commit to its id.
    """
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
