"""Runs GitHub's `gh` command."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from reviewtool.base.errors import BadInput, ReviewError

_SECONDS = 60
_SIGNED_OUT = 4  # gh's exit status when the user is not signed in
_FIELDS = "number,url,title,body,state,baseRefName,headRefName,headRefOid,isCrossRepository"
_ENDED = {"MERGED": "merged", "CLOSED": "closed"}
_URL = re.compile(r"https?://[^/\s]+/([^/\s]+/[^/\s]+)/pull/\d+")
_UNEXPECTED = "gh did not describe the pull request as expected. Upgrade gh."


class NoPullRequest(ReviewError):
    """GitHub has no pull request for the branch or commit under review."""


class PullRequest(Struct, frozen=True):
    number: int
    url: str
    title: str = ""
    body: str = ""
    base_branch: str = ""
    head_branch: str = ""
    base: str = ""  # the base commit's id; empty if `gh` is older than 2.63
    head: str = ""
    from_fork: bool = False
    ended: str = ""  # "merged" or "closed"; "" while the pull request is open

    @property
    def repository(self) -> str:
        """The repository's name, as OWNER/NAME."""
        return url[1] if (url := _URL.match(self.url)) else ""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def find_pull_request(root: Path, name: str) -> PullRequest:
    """Looks up a pull request. `name` is a number, a URL, or "" for the current branch's."""
    name = name.strip().removeprefix("#")
    if url := _URL.match(name):
        name = url[0]
    elif name and not (name.isascii() and name.isdigit()):
        raise BadInput(f"--pr takes a pull request's number or URL, not {name!r:.80}.")
    return view(root, [name] if name else [])


def view(root: Path, selector: list[str]) -> PullRequest:
    def ask(fields: str) -> str:
        options = ["--json", fields]
        # A branch name is passed after "--", so it must come after the options.
        args = [*options, *selector] if "--" in selector else [*selector, *options]
        return run(root, "pr", "view", *args)

    try:
        output = ask(f"{_FIELDS},baseRefOid")
    except ReviewError as error:
        if "baseRefOid" not in str(error):
            raise
        output = ask(_FIELDS)
    with expected():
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
            ended=_ENDED.get(str(found.get("state")), ""),
        )
    commits = pull_request.base + pull_request.head
    if not pull_request.url.startswith("http") or commits.strip("0123456789abcdef"):
        raise ReviewError(_UNEXPECTED)
    return pull_request


def graphql(root: Path, pull_request: PullRequest, query: str, **variables: object) -> Any:
    """Runs a GraphQL query on the pull request's host, and returns the reply's `data`."""
    request = json.dumps({"query": query, "variables": variables})
    args = "api", "graphql", "--hostname", pull_request.host, "--input", "-"
    output = run(root, *args, stdin=request)
    with expected():
        return dict(json.loads(output)["data"])


@contextmanager
def expected() -> Iterator[None]:
    """Turns a failure to parse gh's reply into a ReviewError that quotes none of the reply."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError):
        raise ReviewError(_UNEXPECTED) from None


def run(root: Path, *args: str, stdin: str = "") -> str:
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
        raise NoPullRequest(
            f"There is no pull request for this branch (gh: {cause}). "
            "Open one with `gh pr create`, or name one with `--pr NUMBER`."
        )
    if re.search("rate limit|submitted too quickly", cause, re.IGNORECASE):
        raise ReviewError("GitHub's rate limit has been reached. Wait a few minutes.")
    signed_out = done.returncode == _SIGNED_OUT or "auth login" in cause or "HTTP 401" in cause
    if signed_out and "git remotes" not in cause:
        raise ReviewError("gh is not signed in to GitHub. Run `gh auth login`, then try again.")
    raise ReviewError(f"gh failed: {cause}\nCheck the pull request with `gh pr view`.")
