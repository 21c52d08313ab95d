"""The saved state of a pull request. It stays in the data folder, out of the agent's reach."""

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
    """A thread's first and last line, in the version of its file that `snapshot` names."""

    snapshot: str
    first: int
    last: int
    base_file: str | None = None


class Fetched(Struct, frozen=True):
    """The pull request as it was last fetched from GitHub."""

    pull_request: PullRequest
    conversation: Discussion
    base: str  # the merge base; "" if the commits could not be fetched
    places: dict[str, ThreadPlace]  # by thread id
    arrivals: dict[str, int]  # post id -> order of arrival, or 0 if it never counts as unread
    last_arrival: int
    checks: tuple[Check, ...]
    problem: str | None = None  # the error, if a later fetch failed

    @property
    def threads(self) -> tuple[Thread, ...]:
        return self.conversation.threads


class PendingReply(Struct, frozen=True):
    """A reply to a thread that the reviewer has written but not yet published."""

    key: str
    body: str


class PublishedPart(Struct, frozen=True):
    """One published part of a GitHub review: a comment, a reply, the verdict or the scorecard."""

    text: str
    thread: str | None = None  # for a reply, the id of the GitHub thread
    comment: str | None = None  # for a comment, its id in reviewtool
    starts_thread: bool = False
    review: str = ""  # the id of the GitHub review, once it is published


class PublishAttempt(Struct):
    """A review being published. It is saved before sending, in case the response is lost."""

    url: str
    version: str
    body: str
    parts: dict[str, PublishedPart]
    earlier: list[str]  # the ids of the user's GitHub reviews before this one
    review: str = ""


class SavedPullRequest(Struct):
    fetched: Fetched | None = None
    seen: dict[str, int] = {}  # thread id -> how far it was read, as in `Fetched.arrivals`
    replies: dict[str, PendingReply] = {}  # by thread id
    resolving: list[str] = []
    published: dict[str, PublishedPart] = {}  # by `ReviewPart.key`
    attempt: PublishAttempt | None = None


def saved_fingerprint(store: Store) -> object:
    return fingerprint(store.places.trusted / PULL_REQUEST_NAME)


def read_saved(store: Store) -> SavedPullRequest:
    """Treats an unreadable file as empty, so that the page still loads. `editing` reports it."""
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
