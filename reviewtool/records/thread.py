"""The messages under any annotation."""

from dataclasses import dataclass

from reviewtool.records.fields import Author, Prose, Record


class Reply(Record):
    item: str
    body: Prose
    key: str | None = None  # chosen by the page, so that a retry is no duplicate
    closes: int | None = None  # the agent's: seq of the last ask that it handles


@dataclass(frozen=True)
class Message:
    author: Author
    body: str
    at: str
    seq: int
