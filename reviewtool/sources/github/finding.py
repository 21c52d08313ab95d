"""Finds the pull request that holds a review's code."""

import re
from collections.abc import Iterator
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.sources.git import Git
from reviewtool.sources.github import gh
from reviewtool.sources.github.commits import fetch_commits
from reviewtool.sources.github.gh import NoPullRequest, PullRequest
from reviewtool.sources.targets.checkout import current_checkout
from reviewtool.sources.targets.comparison import Comparison, compare_checkout, compare_commits
from reviewtool.sources.targets.target import Target

_OWNER = re.compile(r"[:/]([^:/]+)/[^/]+/?$")
_OR_NAME_IT = "or review the pull request itself with `--pr NUMBER`."


def pull_request_of(root: Path, target: Target, known_url: str = "") -> PullRequest:
    """Returns the pull request that holds the reviewed code. Raises ReviewError if none does.

    An open pull request at `known_url` is accepted even if it lacks the reviewed commit.
    """
    if target.kind == "pr":
        return gh.find_pull_request(root, target.origin or "")
    if not target.needs_git:
        what = "A patch" if target.kind == "patch" else "A --plain review"
        raise ReviewError(f"{what} belongs to no pull request. Review one with `--pr NUMBER`.")
    git = Git(root)
    shown = _shown(git, target)
    if shown.head is None or shown.head == shown.base:
        raise NoPullRequest(
            "None of the code under review is committed, so no pull request holds it. "
            f"Commit and push it, {_OR_NAME_IT}"
        )
    for found in _of_branch(git, target, shown):
        # In a review of a whole branch, accept the branch's open pull request even if it lacks the
        # reviewed commit, which may be unpushed or rebased.
        is_same_work = target.kind in ("branch", "rev") or found.url == known_url
        if (is_same_work and not found.ended) or _holds(git, found, shown.head):
            return found
    raise NoPullRequest(
        f"{found.url} does not hold the code under review: commit {shown.head[:7]} is not one of "
        f"its own. Push that commit if it belongs there, {_OR_NAME_IT}"
    )


def description_of(root: Path, target: Target) -> str:
    """Returns the description of the pull request that is reviewed, or is for the same branch."""
    if target.kind == "pr":
        return pull_request_of(root, target).body
    git = Git(root)
    return next(_of_branch(git, target, _shown(git, target))).body


def _shown(git: Git, target: Target) -> Comparison:
    if target.follows_checkout:
        return compare_checkout(git, target, current_checkout(git))
    return compare_commits(git, target)


def _holds(git: Git, pull_request: PullRequest, commit: str) -> bool:
    if commit == pull_request.head:
        return True
    _, base, head = fetch_commits(git, pull_request)
    return git.is_ancestor(commit, head) and not git.is_ancestor(commit, base)


def _of_branch(git: Git, target: Target, shown: Comparison) -> Iterator[PullRequest]:
    """Yields the pull requests that gh finds for a branch. Raises if there are none."""
    branch = shown.branch if target.follows_checkout else _branch_of(target)
    is_elsewhere = branch != current_checkout(git).branch
    refusal, any_found = ReviewError(f"Check out {branch} first, {_OR_NAME_IT}"), False
    # For the checked-out branch, `gh pr view` needs no argument to find the pull request.
    for selector in _selectors(git, branch) if branch and is_elsewhere else [[]]:
        try:
            yield gh.view(git.root, selector)
            any_found = True
        except NoPullRequest as error:
            refusal = error
    if not any_found:
        raise refusal


def _branch_of(target: Target) -> str | None:
    remote = re.fullmatch(r"refs/remotes/[^/]+/(.+)", target.head_ref or "")
    return remote[1] if remote else target.reviewed_branch


def _selectors(git: Git, branch: str) -> Iterator[list[str]]:
    """The arguments by which gh might find the pull request of a branch that is not checked out."""
    merge = git.ask("config", f"branch.{branch}.merge") or ""
    if number := re.fullmatch(r"refs/pull/(\d+)/head", merge):  # `gh pr checkout` sets this ref
        yield [number[1]]
    # `gh` would read a numeric branch name as a pull request's number, so skip such a name.
    if not branch.removeprefix("#").isdigit():
        yield ["--", branch]
    # `gh` finds a fork's branch only as OWNER:BRANCH, so try the owner of each remote.
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    remotes = [*filter(None, (git.ask("config", key) for key in keys)), *git.lines("remote")]
    urls = (git.ask("config", f"remote.{remote}.url") or remote for remote in remotes)
    owners = dict.fromkeys(owner[1] for url in urls if ":" in url and (owner := _OWNER.search(url)))
    yield from (["--", f"{owner}:{branch}"] for owner in list(owners)[:3])
