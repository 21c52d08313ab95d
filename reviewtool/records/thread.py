"""The messages under any annotation."""

from msgspec import Struct

from reviewtool.records.fields import Author, Prose, Record


class Reply(Record):
    item: str
    body: Prose
    key: str | None = None  # an idempotency key, so that a retry makes no duplicate
    closes: int | None = None  # an agent's reply answers the thread up to this record number


class Message(Struct, frozen=True):
    author: Author
    body: str
    at: str
    seq: int
