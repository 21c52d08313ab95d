"""Stores a pull request's threads and draft replies where the agent cannot reach them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from reviewtool.base.errors import BadInput
from reviewtool.base.fingerprint import fingerprint
from reviewtool.sources.github.gh import PullRequest
from reviewtool.sources.github.reading import Check, Discussion, Thread
from reviewtool.store.durable import StoreError, read_file, replace_file
from reviewtool.store.folders import PULL_REQUEST_NAME, locked
from reviewtool.store.store import Store


class ThreadPlace(Struct, frozen=True):
    """A GitHub thread's first and last line, in the file version whose hash is `snapshot`."""

    snapshot: str
    first: int
    last: int
    base_file: str | None = None


class Fetched(Struct, frozen=True):
    pull_request: PullRequest
    conversation: Discussion
    base: str  # the pull request's merge base commit; "" if its commits could not be fetched
    places: dict[str, ThreadPlace]  # each thread's lines, by GitHub thread id
    arrivals: dict[str, int]  # GitHub comment id -> arrival order from 1, or 0 if read by default
    last_arrival: int
    checks: tuple[Check, ...]
    # the error message, if the latest attempt to refresh this data failed
    problem: str | None = None

    @property
    def threads(self) -> tuple[Thread, ...]:
        return self.conversation.threads


class PendingReply(Struct, frozen=True):
    key: str
    body: str


class PublishedPart(Struct, frozen=True):
    """A comment, reply, verdict or quiz scorecard that was sent as part of a GitHub review."""

    text: str
    thread: str | None = None  # for a reply, the id of the GitHub thread
    comment: str | None = None  # for a published comment, the id of the local comment
    starts_thread: bool = False
    review: str = ""  # the id of the GitHub review that holds this text, once it is published


class PublishAttempt(Struct):
    """A GitHub review being published. It is saved before sending, in case the response is lost."""

    url: str
    version: str
    body: str
    parts: dict[str, PublishedPart]
    earlier: list[str]  # the ids of the user's GitHub reviews that existed before this attempt
    review: str = ""


class SavedPullRequest(Struct):
    fetched: Fetched | None = None
    seen: dict[str, int] = {}  # thread id -> the `Fetched.arrivals` value of its last read comment
    replies: dict[str, PendingReply] = {}  # the reviewer's draft replies, by thread id
    resolving: list[str] = []
    published: dict[str, PublishedPart] = {}  # what has been posted to GitHub, by `ReviewPart.key`
    attempt: PublishAttempt | None = None


def saved_fingerprint(store: Store) -> object:
    return fingerprint(store.places.trusted / PULL_REQUEST_NAME)


def read_saved(store: Store) -> SavedPullRequest:
    """Loads the saved pull request data. A damaged file reads as empty, so the page still loads."""
    with suppress(StoreError):
        return _read(store.places.data)
    return SavedPullRequest()


@contextmanager
def editing(store: Store) -> Iterator[SavedPullRequest]:
    if (data := store.places.data) is None:
        raise BadInput("This review is not in your data folder yet. Run `reviewtool` in it.")
    with locked(data / "pull-request.lock"):
        saved = _read(data)
        before = msgspec.json.encode(saved)
        yield saved
        if (after := msgspec.json.encode(saved)) != before:
            replace_file(data / PULL_REQUEST_NAME, after)


def _read(data: Path | None) -> SavedPullRequest:
    if not (data and (content := read_file(data / PULL_REQUEST_NAME))):
        return SavedPullRequest()
    try:
        return msgspec.json.decode(content, type=SavedPullRequest)
    except msgspec.DecodeError:
        raise StoreError(
            f"{data / PULL_REQUEST_NAME} is damaged. Remove it, and the threads are fetched "
            "again. Replies that were not yet published go with it."
        ) from None
