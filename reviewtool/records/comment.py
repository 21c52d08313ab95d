"""The models for comments. A reviewer's request for a quiz or the like is stored as a comment."""

from typing import Annotated, Literal

from pydantic import Field

from reviewtool.anchors.anchor import Anchor, Stamp
from reviewtool.base import limits
from reviewtool.base.fields import Model, when_sent
from reviewtool.records.citation import See
from reviewtool.records.fields import CheckpointId, Id, Prose, Record

RequestNeed = Literal["quiz", "suggest", "tour"]
# The body of the comment that the "Explain this" button sends.
EXPLAIN_THIS = "Explain this."
Steer = Literal["replace", "harder", "focus", "missed", "lead"]


def _few_and_distinct(choices: tuple[str, ...]) -> None:
    if len(choices) == 1 or len(choices) > limits.CHOICES:
        raise ValueError(f"give 2 to {limits.CHOICES}, not {len(choices)}")
    if len({each.strip() for each in choices}) < len(choices):
        raise ValueError("two are the same")
    if any(len(each) > limits.TYPED_CHARS or "\n" in each for each in choices):
        raise ValueError(f"each must be one line of at most {limits.TYPED_CHARS} characters")


class Comment(Anchor):
    id: Id | None = Field(
        default=None, description="Leave out for a new comment; repeat one to revise it"
    )
    body: Prose
    see: See = ()
    choices: Annotated[tuple[Prose, ...], when_sent(_few_and_distinct)] = Field(
        default=(), description="Two to five answers to tap, if the comment asks for a decision"
    )


class Request(Model):
    """The extra fields of a comment that asks the agent for a quiz, suggestions or a tour."""

    need: RequestNeed
    title: str  # the request's one-line summary on the page
    prompt_name: str | None = None
    steer: Steer | None = None
    quiz: str | None = None  # the id of the quiz to add questions to; None asks for a new quiz
    question: str | None = None  # the id of the question to rewrite, as "QUIZ:QUESTION"
    # The id of a warning about a risky edit, if the reviewer asked for a quiz question about it.
    lead: str | None = None
    since_verdict: bool = False  # True to cover only the edits since the reviewer's last verdict

    def topic_at(self, anchor: Anchor) -> str:
        if self.question:
            return f"question {self.question}"
        if self.steer == "lead":
            return f"lead {self.lead or (anchor.file, anchor.from_line)}"
        return f"{self.steer or self.need} {anchor.file or ''}"


class Restore(Model):
    """The extra fields of a comment that asks the agent to undo its recent edits to a file."""

    round: int
    snapshot: str | None  # the hash of the stored text to restore; None if the file did not exist
    former_path: str | None = None  # the file's path in the version to restore, if renamed since
    executable: bool | None = None  # whether the file was executable, if that has changed since


class Remote(Model):
    """The origin of a comment that the reviewer forwarded to the agent from a pull request."""

    author: str
    url: str
    thread: str = ""  # GitHub's id for the thread, which outlives its first post


class CommentRecord(Comment, Record):
    id: Id
    stamp: Stamp | None = None
    see_stamps: tuple[Stamp, ...] = ()
    request: Request | None = None
    question: str | None = None  # the id of the quiz question that prompted this comment
    key: str | None = None  # an idempotency key, so that a retry makes no duplicate
    checkpoint: CheckpointId = None  # the id of a snapshot of the code when the comment was made
    restore: Restore | None = None
    remote: Remote | None = None
    # "run" if the comment asks the agent to run a command, and not to edit code.
    need: Literal["run"] | None = None
