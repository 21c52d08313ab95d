"""Small records that change the state of an item or of the review."""

from typing import Literal

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.answer import AttemptNumber, Grade
from reviewtool.records.fields import CheckpointId, Prose, Record

ReviewVerdict = Literal["approved", "changes-requested"]
AfterApproval = Literal["commit", "pull-request"]
SuggestionVerdict = Literal["accepted", "rejected"]

# Flags that the reviewer turns on or off. For each flag and item, the latest record wins.
Switch = Literal[
    "resolved",  # applies to a comment
    "deleted",  # applies to a comment, a request or a withdrawn item
    "viewed",  # applies to a file
    "put-away",  # applies to a quiz
    "dismissed",  # applies to a lead
    "paused",  # the agent's queue is paused
    "by-path",  # files are sorted by path
    "exam",  # results are hidden until a quiz is handed in
]


class AgentMark(Record):
    mark: Literal[
        "shown", "done", "fulfilled", "applied", "reverted", "withdrawn", "graded", "ready", "cited"
    ]
    item: str  # the id of the comment or other item; empty when the whole review is `ready`
    closes: int | None = None  # handles the reviewer's requests up to this record number
    revision: int | None = None
    attempt: AttemptNumber | None = None
    grade: Grade | None = None
    stamp: Stamp | None = None  # the suggestion's location once applied or reverted
    model: str | None = None  # the model that graded, if reviewtool called one
    body: Prose | None = None  # the agent's message with `done` or `ready`
    checkpoint: CheckpointId = None  # the state of the code when a comment was marked done
    moved_to: str | None = None  # the amended commit that `ready` moves the review to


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
    version: str | None = None  # the viewed file's version
    snapshot: str | None = None  # digest of the viewed file's new side
    checkpoint: CheckpointId = None  # the state of the code when the file was viewed
    base: str | None = None  # git's id of the old side; version-1 stores have no checkpoint
    url: str | None = None  # where an earlier release published the review's scorecard
    through: int | None = None  # the record number of the latest agent message that was seen


class Verdict(Record):
    """A verdict on a suggestion, or on the review if `item` is empty. None undoes the last."""

    item: str = ""
    verdict: ReviewVerdict | SuggestionVerdict | None
    revision: int | None = None
    because: str | None = None  # the accepted suggestion that displaced this one
    checkpoint: CheckpointId = None  # the state of the code that was judged
    commit: str | None = None  # the commit at HEAD when the verdict was given
    uncommitted: bool = False  # there were uncommitted edits when the verdict was given
    seen: str | None = None  # a checkpoint of the code that the reviewer had seen; see `Looked`
    read: str | None = None
    settles: tuple[str, ...] = ()  # comments that count as resolved while this approval stands
    then: AfterApproval | None = None  # what the agent is to do with an approved change
    moved_to: str | None = None  # the amended commit that reopening moves the review to
