"""Reads a pull request's threads, its checks, and the hunks that GitHub shows of it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from reviewtool.diff.change import Side
from reviewtool.sources.github import gh
from reviewtool.sources.github.gh import PullRequest

Json = dict[str, Any]
CheckOutcome = Literal["failed", "running", "passed", "skipped"]

_SAID = "id url body createdAt lastEditedAt viewerDidAuthor author { login }"
_MORE = "pageInfo { hasNextPage endCursor }"
_COMMENT = f"{_SAID} state pullRequestReview {{ id }} diffHunk originalCommit {{ oid }}"
_THREAD = (
    "id path subjectType diffSide startDiffSide line startLine originalLine originalStartLine "
    "isResolved isOutdated viewerCanReply viewerCanResolve "
    f"comments(first: 30) {{ {_MORE} nodes {{ {_COMMENT} }} }}"
)
_LISTS = {"reviewThreads": _THREAD, "reviews": f"{_SAID} state", "comments": _SAID}
_CHECK = (
    "... on CheckRun { name state: conclusion url: detailsUrl startedAt "
    "checkSuite { id workflowRun { event workflow { name } } } } "
    "... on StatusContext { name: context result: state url: targetUrl }"
)
_OUTCOMES: dict[str | None, CheckOutcome] = {
    "SUCCESS": "passed",
    "NEUTRAL": "skipped",
    "SKIPPED": "skipped",
    "PENDING": "running",
    "EXPECTED": "running",
    None: "running",
}
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class Post(Struct, frozen=True):
    id: str
    url: str
    author: str
    is_own: bool  # whether the author is the user who is signed in to `gh`
    body: str
    at: str
    is_edited: bool = False
    is_pending: bool = False  # whether the message is in the user's unsubmitted draft review
    review: str = ""  # the id of the GitHub review that the message is part of


class Thread(Struct, frozen=True):
    """A comment thread. Without a path, it is a review's summary or a general comment."""

    id: str
    posts: tuple[Post, ...]
    path: str | None = None
    side: Side = "new"
    lines: tuple[int, int] | None = None  # the first and last line commented on, in the head commit
    # The first and last line commented on, as numbered when the comment was written.
    original_lines: tuple[int, int] | None = None
    original_commit: str = ""
    hunk: str = ""  # the diff hunk that was commented on, ending at the last commented line
    is_resolved: bool = False
    is_outdated: bool = False
    can_reply: bool = False
    can_resolve: bool = False


class Check(Struct, frozen=True):
    name: str
    outcome: CheckOutcome
    url: str


class Discussion(Struct, frozen=True):
    id: str  # the pull request's node id
    is_own: bool
    threads: tuple[Thread, ...]


class HunkLine(Struct, frozen=True):
    hunk: int
    text: str
    is_changed: bool


class ChangedFile(Struct, frozen=True):
    filename: str
    previous_filename: str | None = None
    patch: str = ""  # the file's hunks; GitHub omits them for a binary or very large file


def conversation(root: Path, pull_request: PullRequest) -> Discussion:
    lists = " ".join(_page(name, fields) for name, fields in _LISTS.items())
    with gh.expected():
        found = _ask(root, pull_request, lists)
        nodes = {
            name: list(_every(root, pull_request, found, "PullRequest", name, fields))
            for name, fields in _LISTS.items()
        }
        threads = [_thread(root, pull_request, each) for each in nodes["reviewThreads"]]
        threads += [Thread(each["id"], (_post(each, each["id"]),)) for each in nodes["reviews"]]
        threads += [Thread(each["id"], (_post(each, ""),)) for each in nodes["comments"]]
        return Discussion(found["id"], found["viewerDidAuthor"], tuple(threads))


def checks(root: Path, pull_request: PullRequest) -> tuple[Check, ...]:
    """Returns the head commit's CI checks. Queried separately, since a token may lack access."""
    rollup = f"... on Commit {{ statusCheckRollup {{ id {_page('contexts', _CHECK)} }} }}"
    query = (
        "query($owner: String!, $name: String!, $head: GitObjectID) "
        f"{{ repository(owner: $owner, name: $name) {{ object(oid: $head) {{ {rollup} }} }} }}"
    )
    with gh.expected():
        data = gh.graphql(root, pull_request, query, **_names(pull_request), head=pull_request.head)
        if not (found := data["repository"]["object"]["statusCheckRollup"]):
            return ()
        nodes = _every(root, pull_request, found, "StatusCheckRollup", "contexts", _CHECK)
        # GitHub also lists superseded runs. Keep the newest run's jobs, even if names repeat.
        by_age = sorted(nodes, key=_check_order)
        newest = {_job(node): node.get("checkSuite") for node in by_age}
        return tuple(_check(n) for n in by_age if n.get("checkSuite") == newest[_job(n)])


def _job(check: Json) -> tuple[str, str]:
    """Returns a key that is the same for all runs of a CI job: its name, workflow and event."""
    return check["name"], str(check.get("checkSuite", {}).get("workflowRun"))


def changed_files(root: Path, pull_request: PullRequest) -> dict[str, ChangedFile]:
    """Returns GitHub's diff by path. GitHub accepts comments only on lines within its hunks."""
    path = f"repos/{pull_request.repository}/pulls/{pull_request.number}/files?per_page=100"
    output = gh.run(root, "api", "--hostname", pull_request.host, "--paginate", "--jq", ".[]", path)
    with gh.expected():
        files = msgspec.json.Decoder(ChangedFile).decode_lines(output)
    return {file.filename: file for file in files}


def hunk_lines(patch: str, side: Side) -> dict[int, HunkLine]:
    """Returns the patch's lines of the old or the new file, by line number."""
    lines, hunk, number = {}, 0, 0
    for row in patch.split("\n"):
        if header := _HUNK_HEADER.match(row):
            hunk, number = hunk + 1, int(header[1 if side == "old" else 2])
        elif hunk and row[:1] in (" ", "-" if side == "old" else "+"):
            lines[number] = HunkLine(hunk, row[1:].removesuffix("\r"), row[0] != " ")
            number += 1
    return lines


def _names(pull_request: PullRequest) -> dict[str, str]:
    return dict(zip(("owner", "name"), pull_request.repository.split("/"), strict=True))


def _ask(root: Path, pull_request: PullRequest, lists: str) -> Any:
    query = (
        "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) "
        f"{{ pullRequest(number: {pull_request.number}) {{ id viewerDidAuthor {lists} }} }} }}"
    )
    data = gh.graphql(root, pull_request, query, **_names(pull_request))
    return data["repository"]["pullRequest"]


def _page(name: str, fields: str, after: str = "") -> str:
    return f"{name}(first: 100{after}) {{ {_MORE} nodes {{ {fields} }} }}"


def _every(
    root: Path, pull_request: PullRequest, owner: Json, type: str, name: str, fields: str
) -> Iterator[Json]:
    """Yields all nodes of a paginated list, whose first page is in `owner`."""
    page, following = owner[name], _page(name, fields, ", after: $after")
    node = f"node(id: $id) {{ ... on {type} {{ {following} }} }}"
    query = f"query($id: ID!, $after: String) {{ {node} }}"
    while True:
        yield from filter(None, page["nodes"])
        if not page["pageInfo"]["hasNextPage"]:
            return
        after = page["pageInfo"]["endCursor"]
        page = gh.graphql(root, pull_request, query, id=owner["id"], after=after)["node"][name]


def _post(node: Json, review: str) -> Post:
    return Post(
        id=node["id"],
        url=_web_address(node["url"]),
        # GitHub shows a deleted account, whose author is null, as "ghost".
        author=(node["author"] or {}).get("login", "ghost"),
        is_own=node["viewerDidAuthor"],
        body=node["body"].replace("\r\n", "\n").strip(),
        at=node["createdAt"],
        is_edited=bool(node["lastEditedAt"]),
        is_pending=node.get("state") == "PENDING",
        review=review,
    )


def _thread(root: Path, pull_request: PullRequest, node: Json) -> Thread:
    def lines(first: int | None, last: int | None) -> tuple[int, int] | None:
        if not last or node["subjectType"] == "FILE":
            return None
        # If a comment's range spans both the old and the new file, keep only its last line.
        is_range = first and first < last and node["startDiffSide"] in (None, node["diffSide"])
        return (first if first and is_range else last), last

    said = list(_every(root, pull_request, node, "PullRequestReviewThread", "comments", _COMMENT))
    opening = said[0] if said else {}
    return Thread(
        id=node["id"],
        posts=tuple(_post(each, (each["pullRequestReview"] or {}).get("id", "")) for each in said),
        path=node["path"],
        side="old" if node["diffSide"] == "LEFT" else "new",
        lines=None if node["isOutdated"] else lines(node["startLine"], node["line"]),
        original_lines=lines(node["originalStartLine"], node["originalLine"]),
        original_commit=(opening.get("originalCommit") or {}).get("oid", ""),
        hunk=opening.get("diffHunk", ""),
        is_resolved=node["isResolved"],
        is_outdated=node["isOutdated"],
        can_reply=node["viewerCanReply"],
        can_resolve=node["viewerCanResolve"],
    )


def _check_order(node: Json) -> tuple[bool, str]:
    """A sort key for CI runs by start time, with queued runs last."""
    return not (node.get("startedAt") or node.get("state")), node.get("startedAt") or ""


def _check(node: Json) -> Check:
    outcome = _OUTCOMES.get(node.get("state") or node.get("result"), "failed")
    return Check(node["name"], outcome, _web_address(node["url"]))


def _web_address(url: str | None) -> str:
    return url if url and url.startswith(("https://", "http://")) else ""
