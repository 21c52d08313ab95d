"""The replies in the thread under a comment, suggestion or question."""

from msgspec import Struct

from reviewtool.records.fields import Author, Prose, Record


class Reply(Record):
    item: str
    body: Prose
    key: str | None = None  # an idempotency key, so that a retry makes no duplicate
    # In an agent's reply, the log position (`seq`) of the last reviewer message that it answers.
    closes: int | None = None


class Message(Struct, frozen=True):
    author: Author
    body: str
    at: str
    seq: int
