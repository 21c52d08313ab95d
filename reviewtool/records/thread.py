"""The replies in the thread under a comment, suggestion or question."""

from msgspec import Struct

from reviewtool.records.fields import Author, Prose, Record


class Reply(Record):
    item: str
    body: Prose
    key: str | None = None  # an idempotency key, so that a retry makes no duplicate
    # For an agent's reply: it answers the reviewer's messages up to this sequence number.
    closes: int | None = None


class Message(Struct, frozen=True):
    author: Author
    body: str
    at: str
    seq: int
