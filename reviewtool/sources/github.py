"""The pull request that holds a review's code, and comments on it."""

import re
from collections.abc import Iterator
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.sources import gh
from reviewtool.sources.gh import NoPullRequest
from reviewtool.sources.gh import PullRequest as PullRequest
from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import current_checkout
from reviewtool.sources.targets.comparison import Comparison, compare_checkout, compare_commits
from reviewtool.sources.targets.pull_request import fetch_commits
from reviewtool.sources.targets.target import Target

COMMENT_CHARS = 65_536
_OWNER = re.compile(r"[:/]([^:/]+)/[^/]+/?$")
_OR_NAME_IT = "or review the pull request itself with `--pr NUMBER`."


def pull_request_of(root: Path, target: Target) -> PullRequest:
    """The one under review, or else one that has the last of the reviewed commits."""
    if target.kind == "pr":
        return gh.find_pull_request(root, target.origin or "")
    if not target.needs_git:
        what = "A patch" if target.kind == "patch" else "A --plain review"
        raise ReviewError(f"{what} belongs to no pull request. Review one with `--pr NUMBER`.")
    git = Git(root)
    shown = _shown(git, target)
    if shown.head is None or shown.head == shown.base:
        raise ReviewError(
            "None of the code under review is committed, so no pull request holds it. "
            f"Commit and push it, {_OR_NAME_IT}"
        )
    for found in _of_branch(git, target, shown):
        if _holds(git, found, shown.head):
            return found
    raise ReviewError(
        f"{found.url} does not hold the code under review: commit {shown.head[:7]} is not one of "
        f"its own. Push that commit if it belongs there, {_OR_NAME_IT}"
    )


def description_of(root: Path, target: Target) -> str:
    """Of the pull request under review, or else of the branch's, whatever has been pushed to it."""
    if target.kind == "pr":
        return pull_request_of(root, target).body
    git = Git(root)
    return next(_of_branch(git, target, _shown(git, target))).body


def post_comment(root: Path, pull_request: PullRequest, body: str) -> str:
    """Returns the comment's URL."""
    if len(body) > COMMENT_CHARS:
        raise BadInput(
            f"GitHub takes comments of up to {COMMENT_CHARS:,} characters, and this one has "
            f"{len(body):,}. Shorten it."
        )
    output = gh.run(root, "pr", "comment", pull_request.url, "--body-file", "-", stdin=body)
    links = re.findall(r"https?://\S+", output)
    return str(links[-1]) if links else pull_request.url


def find_comment(root: Path, pull_request: PullRequest, marker: str) -> str | None:
    """The URL of the first comment that contains the marker. Not knowing is an error."""
    return next((url for url, body in gh.comments(root, pull_request) if marker in body), None)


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
    """Yields at least one, or raises."""
    branch = shown.branch if target.follows_checkout else _branch_of(target)
    is_elsewhere = branch != current_checkout(git).branch
    refusal, any_found = ReviewError(f"Check out {branch} first, {_OR_NAME_IT}"), False
    # gh knows best where the current branch was pushed.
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
    """The ways in which gh may know a branch that is not checked out."""
    merge = git.ask("config", f"branch.{branch}.merge") or ""
    if number := re.fullmatch(r"refs/pull/(\d+)/head", merge):  # as `gh pr checkout` leaves it
        yield [number[1]]
    if not branch.removeprefix("#").isdigit():  # gh would take it for a pull request's number
        yield ["--", branch]
    # A fork's branch is known only as OWNER:BRANCH. A remote may be given as a URL.
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    remotes = [*filter(None, (git.ask("config", key) for key in keys)), *git.lines("remote")]
    urls = (git.ask("config", f"remote.{remote}.url") or remote for remote in remotes)
    owners = dict.fromkeys(owner[1] for url in urls if ":" in url and (owner := _OWNER.search(url)))
    yield from (["--", f"{owner}:{branch}"] for owner in list(owners)[:3])
