"""Field types that comments, suggestions and questions share."""

import re
from collections.abc import Container, Iterator
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from reviewtool.base import limits
from reviewtool.base.fields import AtMost, Model, when_sent

Author = Literal["reviewer", "agent"]
_ID = re.compile(r"[^\s:\x00-\x1f\x7f-\x9f-][^\s:\x00-\x1f\x7f-\x9f]*")


def number_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _id(value: str) -> str:
    if not _ID.fullmatch(value):
        raise ValueError("must be one word with no colon and no leading dash, such as q1")
    return value


def not_blank(value: str) -> None:
    if not value.strip():
        raise ValueError("must not be blank")


Id = Annotated[str, AtMost(limits.ID_CHARS), AfterValidator(_id), BeforeValidator(number_as_text)]
Code = Annotated[
    str, AtMost(limits.PROSE_CHARS), AfterValidator(lambda code: code.replace("\r\n", "\n"))
]
Prose = Annotated[
    Code,
    when_sent(not_blank),
    AfterValidator(lambda prose: prose.strip("\n").rstrip()),
    BeforeValidator(number_as_text),
]


# The id of a saved snapshot of the code under review. Older saved reviews call it `edition`.
CheckpointId = Annotated[str | None, Field(validation_alias=AliasChoices("checkpoint", "edition"))]


def fresh_ids(prefix: str, taken: Container[str]) -> Iterator[str]:
    return (id for number in count(1) if (id := f"{prefix}{number}") not in taken)


def digest_of(*parts: object) -> str:
    return sha256(repr(parts).encode("utf-8", "replace")).hexdigest()[:24]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Record(Model):
    """The base class of the records in a review's logs. Each is stored as one line of JSON."""

    v: Literal[1] = 1
    at: str = ""
    # This entry's sequence number. One counter orders all of a review's log files, without a clock.
    seq: int = 0
    # If this entry was renumbered when its log was merged with a backup, the hash it had before.
    copy_of: str | None = None
