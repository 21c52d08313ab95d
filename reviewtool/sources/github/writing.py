"""Posts a review to a GitHub pull request, first as a private draft that is then submitted."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from reviewtool.diff.change import Side
from reviewtool.sources.github import gh
from reviewtool.sources.github.gh import PullRequest

BODY_CHARS = 65_536
ReviewEvent = Literal["COMMENT", "APPROVE", "REQUEST_CHANGES"]


class LineComment(Struct, frozen=True):
    path: str
    side: Side
    first: int
    last: int
    body: str


class Writing:
    def __init__(self, root: Path, pull_request: PullRequest) -> None:
        self._root = root
        self._pull_request = pull_request

    def start(self, id: str, body: str, comments: list[LineComment]) -> str:
        """Starts a draft review on the pull request with node id `id`. Returns the draft's id."""
        fields = {"pullRequestId": id, "commitOID": self._pull_request.head, "body": body}
        made = self._mutate(
            "addPullRequestReview",
            {**fields, "threads": list(map(_draft_thread, comments))},
            "pullRequestReview { id }",
        )
        with gh.expected():
            return str(made["pullRequestReview"]["id"])

    def reply(self, draft: str, thread: str, body: str) -> None:
        fields = {"pullRequestReviewId": draft, "pullRequestReviewThreadId": thread, "body": body}
        self._mutate("addPullRequestReviewThreadReply", fields)

    def submit(self, draft: str, event: ReviewEvent, body: str) -> None:
        fields = {"pullRequestReviewId": draft, "event": event, "body": body}
        self._mutate("submitPullRequestReview", fields)

    def discard(self, draft: str) -> None:
        self._mutate("deletePullRequestReview", {"pullRequestReviewId": draft})

    def resolve(self, thread: str) -> None:
        self._mutate("resolveReviewThread", {"threadId": thread})

    def _mutate(self, name: str, fields: dict[str, Any], wanted: str = "clientMutationId") -> Any:
        type = f"{name[0].upper()}{name[1:]}Input"
        query = f"mutation($input: {type}!) {{ made: {name}(input: $input) {{ {wanted} }} }}"
        return gh.graphql(self._root, self._pull_request, query, input=fields).get("made")


def _draft_thread(comment: LineComment) -> dict[str, Any]:
    side = "LEFT" if comment.side == "old" else "RIGHT"
    start = {"startLine": comment.first, "startSide": side} if comment.first < comment.last else {}
    return {"path": comment.path, "body": comment.body, "line": comment.last, "side": side, **start}
