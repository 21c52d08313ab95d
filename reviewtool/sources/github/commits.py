"""Fetches a pull request's commits for review, without writing any git ref."""

import os
import re
from contextlib import suppress

from msgspec.structs import replace

from reviewtool.base.errors import ReviewError
from reviewtool.sources.git import Git, GitError
from reviewtool.sources.github.gh import PullRequest
from reviewtool.sources.targets.comparison import unrelated
from reviewtool.sources.targets.merged import branching_point
from reviewtool.sources.targets.target import Target

# Git's network calls need timeouts, since they block the thread that watches for file changes.
_FETCH_SECONDS = 600
_LIST_SECONDS = 30
_FETCH = (
    *("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"),
    *("--refmap=", "--no-prune", "--no-auto-gc", "--"),
)


def pull_request_target(git: Git, target: Target, found: PullRequest) -> Target:
    remote, base, head = fetch_commits(git, found)
    # Use the remote-tracking branch to notice new pushes, unless the pull request is from a fork,
    # or is merged or closed.
    is_followed = not (found.from_fork or found.ended)
    head_ref = f"refs/remotes/{remote}/{found.head_branch}" if is_followed else None
    pushed = git.commit(head_ref)
    # GitHub's API lags behind a push, so prefer the pushed commit if the remote confirms it.
    if pushed and pushed != head and _remote_tip(git, remote, found.head_branch) == pushed:
        head = pushed
    return replace(
        target,
        kind="pr",
        label=f"#{found.number} {found.title}".strip(),
        description=found.body,
        base=base,
        head=head,
        base_ref=f"refs/remotes/{remote}/{found.base_branch}",
        head_ref=head_ref,
        head_ref_was=pushed or "",
        ended=found.ended,
        merge_base=True,
        origin=found.url,
    )


def fetch_commits(git: Git, found: PullRequest) -> tuple[str, str, str]:
    """Fetches a pull request's commits. Returns the remote, the merge base and the head."""
    remote = _remote_of(git, found)
    # Also get the base branch's tip, since the base commit that GitHub reports may be out of date.
    tip = _remote_tip(git, remote, found.base_branch)
    base_ref = f"refs/heads/{found.base_branch}"
    wanted = [(found.head, f"refs/pull/{found.number}/head"), (tip, base_ref), (found.base, "")]
    cause = "they are not there"
    for commit, ref in wanted:
        for source in (ref, commit):
            if commit and source and ":" not in source and not git.commit(commit):
                try:
                    git.run(*_FETCH, remote, source, seconds=_FETCH_SECONDS)
                except GitError as error:
                    cause = str(error)
    bases = [commit for commit in (found.base, tip) if git.commit(commit)]
    if not (bases and git.commit(found.head)):
        raise ReviewError(
            f"Could not fetch the commits of {found.url} from {remote}: {cause}\n"
            "Check that a remote points at that repository and that `git fetch` works."
        )
    if git.merge_base(found.head, *bases) is None:
        raise unrelated(git, found.base_branch, found.head_branch)
    base = branching_point(git, found.head, bases)
    if base is None and not found.base:
        raise ReviewError(
            f"{found.url} is already part of {found.base_branch}, and this gh does not tell "
            "where it began. Upgrade gh, or name its commits as A..B."
        )
    return remote, base or found.head, found.head


def fetch_if_possible(git: Git, found: PullRequest, commits: list[str]) -> None:
    for commit in commits:
        if re.fullmatch("[0-9a-f]+", commit) and not git.commit(commit):
            with suppress(GitError):
                git.run(*_FETCH, _remote_of(git, found), commit, seconds=_LIST_SECONDS)


def _remote_tip(git: Git, remote: str, branch: str) -> str:
    ref = f"refs/heads/{branch}"
    try:
        output = git.run("ls-remote", "--", remote, ref, seconds=_LIST_SECONDS)
    except GitError:
        return ""
    rows = (row.split("\t") for row in os.fsdecode(output).split("\n"))
    return next((row[0] for row in rows if row[-1] == ref), "")


def _remote_of(git: Git, found: PullRequest) -> str:
    repository = re.compile(rf"[:/]{re.escape(found.repository)}(\.git)?/?$", re.IGNORECASE)
    remotes = sorted(git.lines("remote"), key=lambda remote: remote != "origin")
    for remote in remotes:
        if repository.search(git.ask("config", f"remote.{remote}.url") or ""):
            return remote
    return remotes[0] if remotes else "origin"
