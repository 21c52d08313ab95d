"""The model of a suggestion: an edit that the agent proposes to the reviewer."""

from pydantic import Field, ValidationInfo, field_validator

from reviewtool.anchors.anchor import Anchor, Kind, Stamp
from reviewtool.base.fields import is_stored
from reviewtool.diff.change import Side
from reviewtool.records.fields import Code, Id, Prose, Record


class Suggestion(Anchor):
    id: Id | None = Field(
        default=None, description="Leave out for a new one; repeat one to revise it"
    )
    original: Code = Field(description="The cited lines whole, indentation included")
    proposed: Code = Field(description="What replaces them; empty deletes them")
    note: Prose | None = None
    request: Id | None = Field(default=None, description="The id of the request that this answers")

    @classmethod
    def _lacks_quote(cls, info: ValidationInfo) -> bool:
        return False  # a suggestion needs no quote, since its `original` lines locate it

    @field_validator("note", mode="before")
    @classmethod
    def _blank_note_is_none(cls, note: object) -> object:
        return None if isinstance(note, str) and not note.strip() else note

    @field_validator("kind")
    @classmethod
    def _on_lines(cls, kind: Kind) -> Kind:
        if kind != "line":
            raise ValueError("a suggestion replaces whole lines, so its kind is line")
        return kind

    @field_validator("side")
    @classmethod
    def _on_new_side(cls, side: Side) -> Side:
        if side != "new":
            raise ValueError("a suggestion edits the file as it is now, so its side is new")
        return side

    @field_validator("file")
    @classmethod
    def _in_a_file(cls, file: str | None) -> str:
        if file is None:
            raise ValueError("name the file that it edits")
        return file

    @field_validator("original")
    @classmethod
    def _not_empty(cls, original: str) -> str:
        if not original:
            raise ValueError("to insert, repeat a neighbouring line in original and proposed")
        return original

    @field_validator("proposed")
    @classmethod
    def _differs(cls, proposed: str, info: ValidationInfo) -> str:
        original = info.data.get("original")
        if original and not is_stored(info) and lines_of(proposed) == lines_of(original):
            raise ValueError("is the same as original")
        return proposed


class SuggestionRecord(Suggestion, Record):
    id: Id
    stamp: Stamp | None = None
    revision: int = 1
    # If the reviewer requested this edit, the sequence number of the last message that it answers.
    closes: int | None = None

    def substance(self) -> tuple[object, ...]:
        """Return the fields whose change voids the reviewer's earlier accept or reject."""
        return self.file, lines_of(self.original), lines_of(self.proposed)


def lines_of(code: str) -> tuple[str, ...]:
    return tuple(code.removesuffix("\n").split("\n")) if code else ()
