"""Log entries for a review's status changes, such as a comment resolved or a change approved."""

from typing import Literal

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.answer import AttemptNumber, Grade
from reviewtool.records.fields import CheckpointId, Prose, Record

ReviewVerdict = Literal["approved", "changes-requested"]
AfterApproval = Literal["commit", "pull-request"]
SuggestionVerdict = Literal["accepted", "rejected"]

# Flags that the reviewer turns on or off for a comment, file, quiz or review. The latest one wins.
Switch = Literal[
    "resolved",  # a comment is resolved
    "deleted",  # a comment is deleted, or an item that the agent withdrew is removed from view
    "viewed",  # a file is marked as viewed
    "put-away",  # a quiz is archived
    "dismissed",  # a warning about a risky edit is dismissed
    "paused",  # the reviewer's comments are held back from the agent for now
    "by-path",  # the review's files are listed in path order
    "exam",  # quiz results are hidden until the whole quiz is handed in
]


class AgentMark(Record):
    mark: Literal[
        "shown", "done", "fulfilled", "applied", "reverted", "withdrawn", "graded", "ready", "cited"
    ]
    item: str  # the id of a comment, suggestion or question, or "" for the whole review
    # The sequence number (`seq`) of the last reviewer message on `item` that the agent dealt with.
    closes: int | None = None
    revision: int | None = None
    attempt: AttemptNumber | None = None
    grade: Grade | None = None
    stamp: Stamp | None = None  # the suggested edit's location after it was applied or reverted
    model: str | None = None  # the model that graded the answer, if reviewtool called one
    body: Prose | None = None  # the message that the agent sent with its `done` or `ready` command
    # The id of a snapshot of the code when the agent marked a comment as done.
    checkpoint: CheckpointId = None
    # The commit to review from now on, if the agent amended the reviewed commit.
    moved_to: str | None = None


class ReviewerMark(Record):
    mark: (
        Switch
        | Literal[
            "retake", "disputed", "self-graded", "handed-in", "seen", "publishing", "published"
        ]
    )
    item: str = ""
    on: bool = True
    revision: int | None = None
    attempt: AttemptNumber | None = None
    grade: Grade | None = None
    version: str | None = None  # the version hash of the file that was marked as viewed
    snapshot: str | None = None  # the hash of the viewed file's new text
    checkpoint: CheckpointId = None  # the id of a snapshot of the code when the file was viewed
    # The git id that the viewed file was diffed against, used if no snapshot of the code was saved.
    base: str | None = None
    url: str | None = None  # only in old saved reviews: the URL where the score was published
    # The log position (`seq`) of the last message from the agent that the reviewer has seen.
    through: int | None = None


class Verdict(Record):
    """The reviewer's decision on a suggestion, or on the whole review if `item` is empty.

    A `verdict` of None undoes the previous decision.
    """

    item: str = ""
    verdict: ReviewVerdict | SuggestionVerdict | None
    revision: int | None = None
    # If this suggested edit was rejected because a conflicting one was accepted, that one's id.
    because: str | None = None
    checkpoint: CheckpointId = None  # the id of a snapshot of the code that was judged
    commit: str | None = None  # the commit at HEAD when the verdict was given
    uncommitted: bool = False  # True if there were uncommitted edits when the verdict was given
    # The id of a snapshot of the judged code, minus mid-review edits that were never on screen.
    seen: str | None = None
    read: str | None = None
    settles: tuple[str, ...] = ()  # the ids of the comments that this approval resolves
    then: AfterApproval | None = None  # what the agent is to do with an approved change
    # If the review is reopened after its commit was amended, the new commit to review.
    moved_to: str | None = None
