"""Comments, and requests, which are kept in the same log."""

from typing import Literal

from pydantic import Field

from reviewtool.anchors.anchor import Anchor, Stamp
from reviewtool.base.fields import Model
from reviewtool.records.citation import See
from reviewtool.records.fields import CheckpointId, Id, Prose, Record

RequestNeed = Literal["quiz", "suggest", "tour"]
# What one tap on "Explain this" sends.
EXPLAIN_THIS = "Explain this."
Steer = Literal["replace", "harder", "focus", "missed", "lead"]


class Comment(Anchor):
    id: Id | None = Field(
        default=None, description="Leave out for a new comment; repeat one to revise it"
    )
    body: Prose
    see: See = ()


class Request(Model):
    """Makes a record a request for a quiz, suggestions or a tour. Its body is the prompt."""

    need: RequestNeed
    title: str  # the one line that the page shows
    prompt_name: str | None = None
    steer: Steer | None = None
    quiz: str | None = None  # the quiz to merge into; None asks for a new one
    question: str | None = None  # the question to rewrite, as QUIZ:QUESTION
    lead: str | None = None  # the key of the lead to ask about
    since_verdict: bool = False  # it is about this round's edits alone

    def topic_at(self, anchor: Anchor) -> str:
        """What is asked for. It never rests on the title, which may be reworded."""
        if self.question:
            return f"question {self.question}"
        if self.steer == "lead":
            return f"lead {self.lead or (anchor.file, anchor.from_line)}"
        return f"{self.steer or self.need} {anchor.file or ''}"


class Restore(Model):
    """Makes a comment ask for its file to be put back."""

    round: int
    snapshot: str | None  # the text to put back; None if the file was not there
    former_path: str | None = None  # if it has been renamed since


class CommentRecord(Comment, Record):
    id: Id
    stamp: Stamp | None = None
    see_stamps: tuple[Stamp, ...] = ()
    request: Request | None = None
    question: str | None = None  # the one whose verdict prompted it, as QUIZ:QUESTION
    key: str | None = None  # chosen by the page, so that a retry is no duplicate
    checkpoint: CheckpointId = None  # the code when the reviewer wrote it
    restore: Restore | None = None
