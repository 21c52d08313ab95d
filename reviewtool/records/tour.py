"""A "tour" is the agent's walkthrough of a change: a summary, chapters, and notes on lines."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from reviewtool.anchors.anchor import Anchor, Path, Stamp
from reviewtool.base import limits
from reviewtool.base.fields import AnySpelling, AtMost, Model
from reviewtool.records.citation import See, as_list
from reviewtool.records.fields import Id, Prose, Record

_TITLE_CHARS = 200

Title = Annotated[Prose, AtMost(_TITLE_CHARS)]


class Note(Anchor):
    body: Prose
    see: See = ()


class Chapter(Model):
    title: Title
    body: Prose | None = Field(default=None, description="Why these files belong together")
    files: Annotated[tuple[Path, ...], BeforeValidator(as_list)] = Field(
        default=(), description="Paths and folders, in reading order. A path beats a folder"
    )
    notes: Annotated[tuple[Note, ...], AtMost(limits.NOTES)] = ()


class Asked(Model):
    quote: Prose = Field(description="One thing that the user asked for, in their exact words")
    status: Annotated[Literal["done", "partly", "not-done"], AnySpelling]
    body: Prose | None = Field(default=None, description="What is missing, and why")
    see: See = ()


class Unasked(Model):
    body: Prose = Field(description="Something that you did beyond what was asked for")
    see: See = ()


class Tour(Model):
    title: Title | None = None
    summary: Prose = Field(description="What the change does, and what you did not check")
    asked: Annotated[tuple[Asked, ...], AtMost(limits.ASKED)] = ()
    unasked: Annotated[tuple[Unasked, ...], AtMost(limits.ASKED)] = ()
    chapters: Annotated[tuple[Chapter, ...], AtMost(limits.CHAPTERS)] = ()
    request: Id | None = Field(default=None, description="The id of the request that this answers")

    @property
    def notes(self) -> list[Note]:
        return [note for chapter in self.chapters for note in chapter.notes]

    @property
    def claims(self) -> dict[str, Asked | Unasked]:
        """The agent's reports of requested work (keys "asked.N") and extra work ("unasked.N")."""
        asked = {f"asked.{n}": each for n, each in enumerate(self.asked)}
        return asked | {f"unasked.{n}": each for n, each in enumerate(self.unasked)}

    @property
    def text(self) -> str:
        """All of the prose that the agent wrote in this walkthrough, as one string."""
        parts = [self.title, self.summary, *(each.body for each in self.claims.values())]
        for chapter in self.chapters:
            parts += [chapter.title, chapter.body, *(note.body for note in chapter.notes)]
        return "\n\n".join(filter(None, parts))


class TourRecord(Tour, Record):
    """A stored walkthrough: one line of tour.jsonl. Its chapters list changed files, once each."""

    # Each changed file's version hash when the walkthrough was written, by path.
    versions: dict[str, str] = Field(default_factory=dict)
    note_ids: tuple[str, ...] = ()  # an id for each code annotation; may be empty if hand-edited
    stamps: tuple[Stamp, ...] = ()
    # For each code annotation, by id, the verified locations of the other code that it refers to.
    see_stamps: dict[str, tuple[Stamp, ...]] = Field(default_factory=dict)
    claim_stamps: dict[str, tuple[Stamp, ...]] = Field(default_factory=dict)
    # If the reviewer requested this tour, the sequence number of the last message that it answers.
    closes: int | None = None
    model: str | None = None  # the model that wrote the walkthrough, if reviewtool called one
