"""The agent's account of a change: a summary, chapters in reading order, and notes on lines."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from reviewtool.anchors.anchor import Anchor, Path, Stamp
from reviewtool.base import limits
from reviewtool.base.fields import AtMost, Model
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


class Tour(Model):
    title: Title | None = None
    summary: Prose = Field(description="What was asked for, decided beyond that, and run")
    chapters: Annotated[tuple[Chapter, ...], AtMost(limits.CHAPTERS)] = ()
    request: Id | None = Field(default=None, description="The id of the request that this answers")

    @property
    def notes(self) -> list[Note]:
        return [note for chapter in self.chapters for note in chapter.notes]

    @property
    def text(self) -> str:
        """Everything that the reviewer can read of it."""
        parts = [self.title, self.summary]
        for chapter in self.chapters:
            parts += [chapter.title, chapter.body, *(note.body for note in chapter.notes)]
        return "\n\n".join(filter(None, parts))


class TourRecord(Tour, Record):
    """A line of tour.jsonl. Its chapters' `files` are changed files, each named once."""

    versions: dict[str, str] = Field(default_factory=dict)  # of those files, then
    note_ids: tuple[str, ...] = ()  # in the order of `notes`; a line written by hand has none
    stamps: tuple[Stamp, ...] = ()
    see_stamps: dict[str, tuple[Stamp, ...]] = Field(default_factory=dict)  # by note id
    closes: int | None = None  # seq of the last ask of `request` that it handles
    model: str | None = None  # the outside model that wrote it, if one did
