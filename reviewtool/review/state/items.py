"""The item, with the traits that its kinds differ in, and every kind but the question."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from msgspec import Struct

from reviewtool.anchors.anchor import Anchor, Position, Stamp
from reviewtool.records.comment import CommentRecord, Request
from reviewtool.records.fields import Author
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.thread import Message
from reviewtool.records.tour import Note

if TYPE_CHECKING:
    from reviewtool.leads import Lead

Need = Literal["comment", "quiz", "suggest", "tour", "reply", "apply", "revert", "grade"]
ItemKind = Literal["comment", "request", "suggestion", "question", "note"]
SuggestionStatus = Literal["open", "accepted", "rejected", "applied", "undoing"]
# Asks that are put in words. Whoever answers one has read it, which is not so of a tap on Accept.
_WORDED: tuple[Need, ...] = ("comment", "quiz", "suggest", "tour", "reply")


class Ask(Struct, frozen=True):
    """Something that the reviewer has asked of the agent, and that is not yet handled."""

    need: Need
    seq: int
    held: bool = False  # by the paused queue


@dataclass(frozen=True, kw_only=True)
class Item:
    """Placing, replying and queueing use only what is here, so they serve every kind."""

    kind: ClassVar[ItemKind]
    is_numbered: ClassVar[bool] = False  # in the navigator

    id: str
    author: Author = "agent"
    revision: int = 1  # goes up when what a verdict or an answer rests on changes
    anchor: Anchor
    stamp: Stamp | None  # None for a record appended by hand
    see: tuple[Stamp, ...] = ()  # further places that it cites
    order: int  # when it first appeared
    withdrawn: bool  # by the agent
    dismissed: bool  # deleted or put away by the reviewer
    thread: tuple[Message, ...]
    asks: tuple[Ask, ...]
    shown: int | None  # seq of the last ask that the agent was shown
    unread: int | None  # seq of the agent's last reply or grade, until it has been on screen
    attended: int  # seq of when the reviewer last saw such a thing, or marked their own answer

    @property
    def removed(self) -> bool:
        return self.withdrawn or self.dismissed

    @property
    def has_card(self) -> bool:
        # A withdrawn item keeps its card, or the agent's last word would vanish with it.
        return not self.dismissed and (not self.withdrawn or bool(self.thread or self.asks))

    @property
    def can_be_deleted(self) -> bool:
        return self.withdrawn

    @property
    def last_active(self) -> int:
        """The seq of the latest thing that was said in it."""
        return max([self.order, *(message.seq for message in self.thread)])

    @property
    def secret(self) -> tuple[str | None, tuple[str, ...]]:
        """A text that the reviewer must not be shown, and what they know of it anyway."""
        return None, ()

    def needs_reviewer(self, position: Position) -> bool:
        return False

    def counts(self, position: Position) -> bool:
        """Whether it is in the score."""
        return False

    def needs(self, *needs: Need) -> bool:
        return any(ask.need in needs for ask in self.asks)

    def obstacle(self) -> str | None:
        """Why the agent may not revise or withdraw it now: that would drop what was asked."""
        return None

    def was_shown(self, *needs: Need) -> bool:
        """Whether the agent has seen every open ask of these needs."""
        return all(ask.seq <= (self.shown or -1) for ask in self.asks if ask.need in needs)

    @property
    def handled_through(self) -> int | None:
        """The last ask that handling it now would clear: only what the agent was shown.

        An agent that was never shown it has learnt of it some other way, and clears one message.
        """
        if self.shown is not None:
            return self.shown
        return min(
            (ask.seq for ask in self.asks if not ask.held and ask.need in _WORDED), default=None
        )


@dataclass(frozen=True, kw_only=True)
class Remark(Item):
    """What a comment and a request share: one log, `done`, and being resolved or deleted."""

    kind: ClassVar[ItemKind] = "comment"

    record: CommentRecord
    resolved: bool

    @property
    def can_be_deleted(self) -> bool:
        return True

    def needs_reviewer(self, position: Position) -> bool:
        return self.status in ("open", "done")

    @property
    def status(self) -> Literal["resolved", "held", "queued", "done", "open"]:
        if self.resolved:
            return "resolved"
        if self.asks:
            return "held" if all(ask.held for ask in self.asks) else "queued"
        return "done" if self.author == "reviewer" else "open"


@dataclass(frozen=True, kw_only=True)
class CommentItem(Remark):
    edited: bool
    replied: bool  # the agent answered in words alone, and did not mark it as done
    checkpoints: tuple[str, str] | None  # of the code when it was written, and when it was done

    @property
    def is_done(self) -> bool:
        """The agent has handled it, and only resolving it is left."""
        return self.status == "done" and not self.replied


@dataclass(frozen=True, kw_only=True)
class RequestItem(Remark):
    """The reviewer asks for a quiz, suggestions or a tour. Its record's body is the prompt."""

    kind = "request"

    request: Request
    fulfilled: bool  # it got what it asked for

    @property
    def topic(self) -> str:
        return self.request.topic_at(self.record)

    @property
    def has_card(self) -> bool:
        is_over = self.resolved or (self.fulfilled and not self.thread)
        return not self.dismissed and (bool(self.asks) or not is_over)

    def is_about(self, lead: "Lead") -> bool:
        request, anchor = self.request, self.record
        if request.lead or request.steer != "lead":
            return request.lead == lead.key
        # Its record names no lead, so the place has to tell.
        return (anchor.file, anchor.from_line) == (lead.file, lead.line)


@dataclass(frozen=True, kw_only=True)
class SuggestionItem(Item):
    kind = "suggestion"

    record: SuggestionRecord
    status: SuggestionStatus
    displaced_by: str | None

    def needs_reviewer(self, position: Position) -> bool:
        return self.status == "open" and position.is_inline

    def status_at(self, position: Position) -> SuggestionStatus:
        """The file has the last word: an edit that was put back is not applied."""
        return (
            "accepted" if self.status == "applied" and self.is_put_back(position) else self.status
        )

    def is_put_back(self, position: Position) -> bool:
        return self.in_file and position.edit == "original"

    def obstacle(self) -> str | None:
        if self.needs("revert"):
            return (
                f"the reviewer wants {self.id} undone; read that with `watch`, and answer it first"
            )
        if not self.was_shown("apply"):
            return f"the reviewer has just accepted {self.id}; read that with `watch` first"
        return None

    @property
    def in_file(self) -> bool:
        """Whether the agent last said that the file holds the proposed text."""
        return self.status in ("applied", "undoing")


@dataclass(frozen=True, kw_only=True)
class NoteItem(Item):
    """A part of the tour. It takes replies, and never needs resolving."""

    kind = "note"

    note: Note
    model: str | None  # the outside model that wrote it, if one did
