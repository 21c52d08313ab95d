"""Defines `Item` and its subclasses: things shown beside the diff that have a reply thread."""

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
# The kinds of agent task that a reviewer's message creates, and that an agent's reply completes.
_MESSAGE_NEEDS: tuple[Need, ...] = ("comment", "quiz", "suggest", "tour", "reply", "run")


class Ask(Struct, frozen=True):
    """A piece of work that the reviewer has asked the agent for, and that is still pending."""

    need: Need
    seq: int
    held: bool = False  # true while the reviewer is holding back their comments from the agent


class Item(Struct, frozen=True, kw_only=True):
    """Anything shown beside the diff with a reply thread: a comment, suggestion or question."""

    kind: ClassVar[ItemKind]
    is_numbered: ClassVar[bool] = False  # whether the page numbers items of this class 1, 2, 3…

    id: str
    author: Author | Literal["remote"] = "agent"
    revision: int = 1  # incremented when a question or suggestion is changed in substance
    anchor: Anchor
    stamp: Stamp | None  # the verified code location at the time of writing; None if not verified
    see: tuple[Stamp, ...] = ()  # other places in the code that the item cites
    order: int  # the sequence number of the log record that created the item
    withdrawn: bool  # true if the agent has retracted this comment, suggestion or question
    dismissed: bool  # true if the reviewer deleted or hid this comment, suggestion or question
    thread: tuple[Message, ...]
    asks: tuple[Ask, ...]
    shown: int | None  # the sequence number of the newest reviewer message shown to the agent
    unread: int | None  # the sequence number of the agent's last reply or grade; None once read
    # the log sequence number at which the reviewer last marked the item read or self-graded it
    attended: int

    @property
    def removed(self) -> bool:
        return self.withdrawn or self.dismissed

    @property
    def has_card(self) -> bool:
        # A withdrawn item that has replies stays on the page, so that they can still be read.
        return not self.dismissed and (not self.withdrawn or bool(self.thread or self.asks))

    @property
    def follows_code(self) -> bool:
        """Whether the item is shown below the last file, to be read after the whole diff."""
        return False

    @property
    def can_be_deleted(self) -> bool:
        return self.withdrawn

    @property
    def last_active(self) -> int:
        return max([self.order, *(message.seq for message in self.thread)])

    @property
    def secret(self) -> tuple[str | None, tuple[str, ...]]:
        """The reference solution to redact from agent replies, and texts exempt from redaction."""
        return None, ()

    def needs_reviewer(self, position: Position) -> bool:
        return False

    def counts(self, position: Position) -> bool:
        return False

    def needs(self, *needs: Need) -> bool:
        return any(ask.need in needs for ask in self.asks)

    def obstacle(self) -> str | None:
        """Returns why the agent may not revise or withdraw the item now, or None if it may."""
        return None

    def was_shown(self, *needs: Need) -> bool:
        return all(ask.seq <= (self.shown or -1) for ask in self.asks if ask.need in needs)

    @property
    def handled_through(self) -> int | None:
        """The sequence number of the last reviewer message that an agent's reply would clear.

        This is the newest message shown to the agent or, if none was shown, the oldest pending one.
        """
        if self.shown is not None:
            return self.shown
        return min(
            (ask.seq for ask in self.asks if not ask.held and ask.need in _MESSAGE_NEEDS),
            default=None,
        )


class Remark(Item, frozen=True, kw_only=True):
    """A comment, or a reviewer's request for e.g. a quiz. Either can be resolved or deleted."""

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
    replied: bool  # true if the agent replied to the comment without marking it done
    done_seq: int  # the sequence number of the agent's "done" record for the comment, or -1
    # ids of the code versions saved when the comment was written and when it was marked done
    checkpoints: tuple[str, str] | None

    @property
    def is_done(self) -> bool:
        """Whether the comment is unresolved but handled: marked done, or a choice was picked."""
        return self.status == "done" and not self.replied


class RequestItem(Remark, frozen=True, kw_only=True):
    """A reviewer's request for a quiz, suggestions or a tour. `record.body` holds the prompt."""

    kind = "request"

    request: Request
    fulfilled: bool  # true once the agent has sent the requested quiz, suggestions or tour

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
        # Old releases did not store which risky edit a request is about, so compare file and line.
        return (anchor.file, anchor.from_line) == (lead.file, lead.line)


class SuggestionItem(Item, frozen=True, kw_only=True):
    kind = "suggestion"

    record: SuggestionRecord
    status: SuggestionStatus
    displaced_by: str | None

    def needs_reviewer(self, position: Position) -> bool:
        return self.status == "open" and position.is_inline

    def status_at(self, position: Position) -> SuggestionStatus:
        """Returns `status`, but "applied" becomes "accepted" if the file has its old text again."""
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
        """Whether the suggestion is applied to the file, according to the log and not the disk."""
        return self.status in ("applied", "undoing")


class NoteItem(Item, frozen=True, kw_only=True):
    """An explanation that the agent's guided tour of the change attaches to some lines of code."""

    kind = "note"

    note: Note
    model: str | None  # the language model that wrote this annotation; None if the agent did


class RemoteItem(Item, frozen=True, kw_only=True):
    """A GitHub pull request thread. It is kept out of `State`, so agents can never read it."""

    kind = "remote"

    source: "Thread"
    posts: "tuple[Post, ...]"  # the thread's posts, without pending drafts on GitHub
    # the local comment that was published as the thread's first post
    started_by: CommentItem | None
    sent_as: CommentItem | None  # the local comment that forwards the thread to the agent
    is_sent: bool  # true if the thread has not changed since it was forwarded to the agent
    reply: str | None  # the reviewer's draft reply to the thread, not yet published
    is_resolving: bool  # true if the reviewer resolved the thread here, but not yet on GitHub

    @property
    def shown_posts(self) -> "tuple[Post, ...]":
        return self.posts[1:] if self.started_by else self.posts

    @property
    def has_card(self) -> bool:
        return bool(self.shown_posts)

    def needs_reviewer(self, position: Position) -> bool:
        is_answered = self.posts[-1].is_own or self.reply or self.is_resolving or self.is_sent
        return self.source.can_reply and not (self.source.is_resolved or is_answered)
