"""The `Item` base class, and its subclasses other than the question."""

from typing import TYPE_CHECKING, ClassVar, Literal

from msgspec import Struct

from reviewtool.anchors.anchor import Anchor, Position, Stamp
from reviewtool.records.comment import CommentRecord, Request
from reviewtool.records.fields import Author
from reviewtool.records.quiz import NO_SURPRISES
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.thread import Message
from reviewtool.records.tour import Note

if TYPE_CHECKING:
    from reviewtool.leads import Lead
    from reviewtool.sources.github.reading import Post, Thread

Need = Literal["comment", "quiz", "suggest", "tour", "reply", "apply", "revert", "grade", "run"]
ItemKind = Literal["comment", "request", "suggestion", "question", "note", "remote"]
SuggestionStatus = Literal["open", "accepted", "rejected", "applied", "undoing"]
# Work that the reviewer asks for in a message, and not with the Accept or Undo button.
_WORDED: tuple[Need, ...] = ("comment", "quiz", "suggest", "tour", "reply", "run")


class Ask(Struct, frozen=True):
    """Something that the reviewer has asked of the agent, and that is not yet handled."""

    need: Need
    seq: int
    held: bool = False  # true while the reviewer has paused the queue


class Item(Struct, frozen=True, kw_only=True):
    """Anything that has a card and a thread, such as a comment, a suggestion or a question.

    A `seq` is a record's sequence number among all of the review's records.
    """

    kind: ClassVar[ItemKind]
    is_numbered: ClassVar[bool] = False  # whether the page gives it a number, as for questions

    id: str
    author: Author | Literal["remote"] = "agent"
    revision: int = 1  # goes up with each edit that voids earlier verdicts or answers
    anchor: Anchor
    stamp: Stamp | None  # the place in the code that `anchor` matched; None in a hand-written log
    see: tuple[Stamp, ...] = ()  # other places in the code that the item cites
    order: int  # the sequence number of the log record that created the item
    withdrawn: bool  # the agent took it back
    dismissed: bool  # deleted or put away by the reviewer
    thread: tuple[Message, ...]
    asks: tuple[Ask, ...]
    shown: int | None  # the sequence number of the newest `Ask` that the agent was shown
    unread: int | None  # the sequence number of the agent's last reply or grade, if it is unread
    attended: int  # the sequence number at which the reviewer last read a reply or self-graded

    @property
    def removed(self) -> bool:
        return self.withdrawn or self.dismissed

    @property
    def has_card(self) -> bool:
        # A withdrawn item with a thread keeps its card, so that the thread can still be read.
        return not self.dismissed and (not self.withdrawn or bool(self.thread or self.asks))

    @property
    def follows_code(self) -> bool:
        """Whether its card goes after the last file, since it needs all of them read first."""
        return False

    @property
    def can_be_deleted(self) -> bool:
        return self.withdrawn

    @property
    def last_active(self) -> int:
        """The sequence number of the item's latest message."""
        return max([self.order, *(message.seq for message in self.thread)])

    @property
    def secret(self) -> tuple[str | None, tuple[str, ...]]:
        """A text to hide from the reviewer, and passages of it that they have already seen."""
        return None, ()

    def needs_reviewer(self, position: Position) -> bool:
        return False

    def counts(self, position: Position) -> bool:
        """Whether it counts towards the quiz score."""
        return False

    def needs(self, *needs: Need) -> bool:
        return any(ask.need in needs for ask in self.asks)

    def obstacle(self) -> str | None:
        """Says why the agent may not revise or withdraw the item now. None if it may."""
        return None

    def was_shown(self, *needs: Need) -> bool:
        """Whether the agent has been shown all of the item's open requests of these kinds."""
        return all(ask.seq <= (self.shown or -1) for ask in self.asks if ask.need in needs)

    @property
    def handled_through(self) -> int | None:
        """The sequence number up to which an answer from the agent would close requests.

        That is the last one that it was shown. If it was shown none, it is the oldest message.
        """
        if self.shown is not None:
            return self.shown
        return min(
            (ask.seq for ask in self.asks if not ask.held and ask.need in _WORDED), default=None
        )


class Remark(Item, frozen=True, kw_only=True):
    """The base class of comments and requests, which can both be resolved and deleted."""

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
        return "done" if self.author == "reviewer" or self.is_chosen else "open"

    @property
    def is_chosen(self) -> bool:
        """Whether the comment offers choices, and the reviewer has picked one or replied."""
        answers = (each.seq for each in self.thread if each.author == "reviewer")
        return bool(self.record.choices) and max(answers, default=-1) > self.record.seq

    @property
    def awaits_choice(self) -> bool:
        return bool(self.record.choices) and not (self.is_chosen or self.resolved or self.removed)


class CommentItem(Remark, frozen=True, kw_only=True):
    edited: bool
    replied: bool  # the agent replied, but did not mark it as done
    done_seq: int  # the sequence number at which the agent marked it done, or -1
    checkpoints: tuple[str, str] | None  # ids of the saved code when it was written, and when done

    @property
    def is_done(self) -> bool:
        """Whether the agent has marked it as done, and the reviewer has yet to resolve it."""
        return self.status == "done" and not self.replied


class RequestItem(Remark, frozen=True, kw_only=True):
    """The reviewer asks for a quiz, suggestions or a tour. Its record's body is the prompt."""

    kind = "request"

    request: Request
    fulfilled: bool  # the agent has sent the quiz, suggestions or tour

    @property
    def topic(self) -> str:
        return self.request.topic_at(self.record)

    @property
    def has_card(self) -> bool:
        is_over = self.resolved or (self.fulfilled and not self.thread)
        return not self.dismissed and (bool(self.asks) or not is_over)

    @property
    def found_nothing(self) -> bool:
        said = (each.body for each in self.thread if each.author == "agent")
        return any(NO_SURPRISES.casefold() in body.casefold() for body in said)

    def needs_reviewer(self, position: Position) -> bool:
        return super().needs_reviewer(position) and not self.found_nothing

    def is_about(self, lead: "Lead") -> bool:
        request, anchor = self.request, self.record
        if request.lead or request.steer != "lead":
            return request.lead == lead.key
        # Older records do not name the lead, so compare the places.
        return (anchor.file, anchor.from_line) == (lead.file, lead.line)


class SuggestionItem(Item, frozen=True, kw_only=True):
    kind = "suggestion"

    record: SuggestionRecord
    status: SuggestionStatus
    displaced_by: str | None

    def needs_reviewer(self, position: Position) -> bool:
        return self.status == "open" and position.is_inline

    def status_at(self, position: Position) -> SuggestionStatus:
        """Returns the status, corrected to "accepted" if an applied edit has since been undone."""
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


class NoteItem(Item, frozen=True, kw_only=True):
    """A note that the tour attaches to some lines. It takes replies, and is never resolved."""

    kind = "note"

    note: Note
    model: str | None  # the model that wrote the tour, if the agent did not


class RemoteItem(Item, frozen=True, kw_only=True):
    """A pull request's thread. It is never put in a `State`, so no agent command can print it."""

    kind = "remote"

    source: "Thread"
    posts: "tuple[Post, ...]"  # without unpublished drafts
    started_by: CommentItem | None  # the local comment that was published as its first post
    sent_as: CommentItem | None  # the local comment that forwards it to the agent
    reply: str | None  # the reviewer's reply, until it is published
    is_resolving: bool  # the reviewer has resolved it, but not published that yet

    @property
    def shown_posts(self) -> "tuple[Post, ...]":
        return self.posts[1:] if self.started_by else self.posts

    @property
    def has_card(self) -> bool:
        return bool(self.shown_posts)

    def needs_reviewer(self, position: Position) -> bool:
        is_answered = self.posts[-1].is_own or self.reply or self.is_resolving or self.sent_as
        return self.source.can_reply and not (self.source.is_resolved or is_answered)
