"""Small records that change the state of an item or of the review."""

from typing import Literal

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.answer import AttemptNumber, Grade
from reviewtool.records.fields import CheckpointId, Prose, Record

ReviewVerdict = Literal["approved", "changes-requested"]
SuggestionVerdict = Literal["accepted", "rejected"]

# Each is on or off, and the last record of a mark and an item wins.
Switch = Literal[
    "resolved",  # a comment
    "deleted",  # a comment, a request, or what remains of a withdrawn item
    "viewed",  # a file
    "put-away",  # a quiz
    "dismissed",  # a lead
    "paused",  # the queue
    "by-path",  # the order of the files
    "exam",  # the mode of answering
]


class AgentMark(Record):
    mark: Literal[
        "shown", "done", "fulfilled", "applied", "reverted", "withdrawn", "graded", "ready"
    ]
    item: str  # empty for `ready`, which is of the review
    closes: int | None = None  # seq of the last ask that was shown, or that it handles
    revision: int | None = None
    attempt: AttemptNumber | None = None
    grade: Grade | None = None
    stamp: Stamp | None = None  # where an applied or reverted suggestion then stood
    model: str | None = None  # the outside model that graded, if one did
    body: Prose | None = None  # the agent's words on what is done, or on the round that is ready
    checkpoint: CheckpointId = None  # the code when a comment was done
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
    version: str | None = None  # of the viewed file, or of the comment being published
    snapshot: str | None = None  # of the viewed file's new side
    checkpoint: CheckpointId = None  # the code when it was viewed
    base: str | None = None  # in place of that, a version-1 store has git's id of the old side
    url: str | None = None  # of the published comment
    through: int | None = None  # seq of the agent's last word that was seen


class Verdict(Record):
    """On a suggestion, or with no item on the review. None takes the last one back."""

    item: str = ""
    verdict: ReviewVerdict | SuggestionVerdict | None
    revision: int | None = None
    because: str | None = None  # the accepted suggestion that displaced this one
    checkpoint: CheckpointId = None  # the code that the verdict on the review was given on
    commit: str | None = None  # the one that that code stood on
    uncommitted: bool = False  # it had edits on top of that commit
    seen: str | None = None  # checkpoints of how much of it had been on screen; see `Looked`
    read: str | None = None
    settles: tuple[str, ...] = ()  # comments that count as resolved while this approval stands
    moved_to: str | None = None  # the amended commit that reopening moves the review to
