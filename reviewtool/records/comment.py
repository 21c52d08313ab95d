"""Comments, and requests, which are kept in the same log."""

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
    """Marks a comment as a request for a quiz, suggestions or a tour. The body is the prompt."""

    need: RequestNeed
    title: str  # the request's one-line summary on the page
    prompt_name: str | None = None
    steer: Steer | None = None
    quiz: str | None = None  # the quiz to merge into; None asks for a new one
    question: str | None = None  # the question to rewrite, as QUIZ:QUESTION
    lead: str | None = None  # the `Lead.key` of the automatic warning to ask about
    since_verdict: bool = False  # the request covers only the edits since the last verdict

    def topic_at(self, anchor: Anchor) -> str:
        """A key that is equal for two requests for the same thing, whatever their titles."""
        if self.question:
            return f"question {self.question}"
        if self.steer == "lead":
            return f"lead {self.lead or (anchor.file, anchor.from_line)}"
        return f"{self.steer or self.need} {anchor.file or ''}"


class Restore(Model):
    """Marks a comment as a request to restore its file to how it was in an earlier round."""

    round: int
    snapshot: str | None  # digest of the text to restore; None if the file did not exist
    former_path: str | None = None  # the file's path in that round, if it was renamed since


class Remote(Model):
    """Makes a comment the quotation of a pull request's thread, which the reviewer sent on."""

    author: str
    url: str


class CommentRecord(Comment, Record):
    id: Id
    stamp: Stamp | None = None
    see_stamps: tuple[Stamp, ...] = ()
    request: Request | None = None
    question: str | None = None  # the question that prompted this comment, as QUIZ:QUESTION
    key: str | None = None  # an idempotency key, so that a retry makes no duplicate
    checkpoint: CheckpointId = None  # the state of the code when the comment was written
    restore: Restore | None = None
    remote: Remote | None = None
    need: Literal["run"] | None = None  # "run" if it asks the agent to run something, not to edit
