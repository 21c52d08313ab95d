"""Pull requests, through the `gh` command."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.sources.git import Git, GitError
from reviewtool.sources.targets.target import Target

COMMENT_CHARS = 65_536
_SECONDS = 60
_SIGNED_OUT = 4  # gh's exit status
_FIELDS = "number,url,title,body,baseRefName,headRefName,headRefOid,isCrossRepository"
_URL = re.compile(r"https?://[^/\s]+/([^/\s]+/[^/\s]+)/pull/\d+")


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    title: str = ""
    body: str = ""
    base_branch: str = ""
    head_branch: str = ""
    base: str = ""  # the commit; an older gh does not tell
    head: str = ""
    from_fork: bool = False


def pull_request_of(root: Path, target: Target) -> PullRequest:
    """The one under review, or else that of the branch."""
    if target.kind == "pr":
        return find_pull_request(root, target.origin or "")
    branch = target.branch
    if target.kind == "range" and (target.head_ref or "").startswith("refs/heads/"):
        branch = (target.head_ref or "").removeprefix("refs/heads/")
    if branch is None or _is_checked_out(root, target, branch):
        return _view(root, [])  # gh knows best where the current branch was pushed
    if branch.removeprefix("#").isdigit():  # gh would take it for a pull request's number
        raise ReviewError(f"Check out {branch} first, or open the review with `--pr NUMBER`.")
    return _view(root, ["--", branch])


def find_pull_request(root: Path, name: str) -> PullRequest:
    """`name` is a number, a URL, or "" for the branch's own."""
    name = name.strip().removeprefix("#")
    if url := _URL.match(name):
        name = url[0]
    elif name and not (name.isascii() and name.isdigit()):
        raise BadInput(f"--pr takes a pull request's number or URL, not {name!r:.80}.")
    return _view(root, [name] if name else [])


def post_comment(root: Path, pull_request: PullRequest, body: str) -> str:
    """Returns the comment's URL."""
    if len(body) > COMMENT_CHARS:
        raise BadInput(
            f"GitHub takes comments of up to {COMMENT_CHARS:,} characters, and this one has "
            f"{len(body):,}. Shorten it."
        )
    output = _gh(root, "pr", "comment", pull_request.url, "--body-file", "-", stdin=body)
    links = re.findall(r"https?://\S+", output)
    return str(links[-1]) if links else pull_request.url


def fetch_commits(git: Git, pull_request: PullRequest) -> tuple[str, str, str]:
    """Brings in objects and writes no ref. Returns the remote, the base and the head."""
    remote = _remote_of(git, pull_request)
    base, head = pull_request.base, pull_request.head
    base_ref = f"refs/heads/{pull_request.base_branch}"
    if not base:
        rows = (row.split("\t") for row in git.lines("ls-remote", "--", remote, base_ref))
        base = next((row[0] for row in rows if row[-1] == base_ref), "")
    cause = "they are not there"
    quietly = ("-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
    for commit, ref in ((head, f"refs/pull/{pull_request.number}/head"), (base, base_ref)):
        for source in (ref, commit):
            if source and ":" not in source and not git.commit(commit):
                try:
                    git.run("fetch", *quietly, "--no-prune", "--no-auto-gc", "--", remote, source)
                except GitError as error:
                    cause = str(error)
    if not (git.commit(base) and git.commit(head)):
        raise ReviewError(
            f"Could not fetch the commits of {pull_request.url} from {remote}: {cause}\n"
            "Check that a remote points at that repository and that `git fetch` works."
        )
    return remote, base, head


def _is_checked_out(root: Path, target: Target, branch: str) -> bool:
    from reviewtool.sources.targets.checkout import current_checkout, lineage_of

    git = Git(root)
    now = current_checkout(git)
    return now.branch == branch or (
        target.follows_checkout and lineage_of(git, target, now).in_hand
    )


def _remote_of(git: Git, pull_request: PullRequest) -> str:
    url = _URL.match(pull_request.url)
    repository = re.compile(rf"[:/]{re.escape(url[1] if url else '')}(\.git)?/?$", re.IGNORECASE)
    remotes = sorted(git.lines("remote"), key=lambda remote: remote != "origin")
    for remote in remotes:
        if repository.search(git.ask("config", f"remote.{remote}.url") or ""):
            return remote
    return remotes[0] if remotes else "origin"


def _view(root: Path, selector: list[str]) -> PullRequest:
    def view(fields: str) -> str:
        options = ["--json", fields]
        # Only a branch's name needs "--", after which no option may come.
        args = [*options, *selector] if "--" in selector else [*selector, *options]
        return _gh(root, "pr", "view", *args)

    try:
        output = view(f"{_FIELDS},baseRefOid")
    except ReviewError as error:
        if "baseRefOid" not in str(error):
            raise
        output = view(_FIELDS)
    try:
        found = json.loads(output)
        pull_request = PullRequest(
            number=int(found["number"]),
            url=str(found["url"]),
            title=str(found.get("title") or ""),
            body=str(found.get("body") or ""),
            base_branch=str(found.get("baseRefName") or ""),
            head_branch=str(found.get("headRefName") or ""),
            base=str(found.get("baseRefOid") or ""),
            head=str(found.get("headRefOid") or ""),
            from_fork=bool(found.get("isCrossRepository")),
        )
    except (ValueError, TypeError, KeyError):
        pull_request = None
    if (
        pull_request is None
        or not pull_request.url.startswith("http")
        or (pull_request.base + pull_request.head).strip("0123456789abcdef")
    ):
        raise ReviewError("gh did not describe the pull request as expected. Upgrade gh.")
    return pull_request


def _gh(root: Path, *args: str, stdin: str = "") -> str:
    env = {**os.environ, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
    for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE"):
        env.pop(name, None)
    try:
        done = subprocess.run(
            ["gh", *args],
            cwd=root,
            env=env,
            input=stdin.encode(errors="replace"),
            capture_output=True,
            timeout=_SECONDS,
        )
    except OSError:
        raise ReviewError(
            "Pull requests need GitHub's `gh` command. Install it from https://cli.github.com, "
            "then run `gh auth login`."
        ) from None
    except subprocess.TimeoutExpired:
        raise ReviewError(f"gh did not answer in {_SECONDS} s. Check the network.") from None
    cause = done.stderr.decode(errors="replace").strip()
    if done.returncode == 0:
        return done.stdout.decode(errors="replace")
    if "no pull requests found" in cause.lower():
        raise ReviewError(
            f"There is no pull request for this branch (gh: {cause}). "
            "Open one with `gh pr create`, or name one with `--pr NUMBER`."
        )
    signed_out = done.returncode == _SIGNED_OUT or "auth login" in cause or "HTTP 401" in cause
    if signed_out and "git remotes" not in cause:
        raise ReviewError("gh is not signed in to GitHub. Run `gh auth login`, then try again.")
    raise ReviewError(f"gh failed: {cause}\nCheck the pull request with `gh pr view`.")
