"""Has the configured model answer the reviewer's queued requests, in a background thread."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from reviewtool.base.config import config_path, load_config
from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.text import printable
from reviewtool.llm.availability import Availability
from reviewtool.llm.backends.backend import Interrupted, ModelFailure
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.review.review import Review
from reviewtool.review.state.items import CommentItem, Need
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import QueueEntry, queue
from reviewtool.review.state.state import State
from reviewtool.store.durable import StoreError, read_file, replace_file

JobState = Literal["waiting", "running", "failed", "cancelled"]
# A function that answers one queued request. Its other arguments are a callback that raises
# Interrupted on cancellation, and a callback for progress messages.
Handler = Callable[[QueueEntry, Callable[[], None], Callable[[str], None]], None]

_POLL_SECONDS = 0.25
_TROUBLE_WORDS = {
    "login": "not signed in",
    "no-credit": "out of credit",
    "missing-program": "not installed",
}
_log = logging.getLogger(__name__)


class Job(Struct, frozen=True):
    item: str
    need: Need
    state: JobState
    message: str
    started: float | None = None  # when the job started, in Unix time; None unless it is running


def runner_for(review: Review, agent: str | None, model: str | None) -> "Runner | None":
    """Return a Runner for the model named by --agent or config.toml, or None if there is none."""
    config = load_config()
    name = agent or config.agent
    if name is None and model:
        raise BadInput(f"--model needs an agent. Pass --agent, or set `agent` in {config_path()}.")
    if name is None or name.lower() == "none":
        return None
    from reviewtool.llm.backends.registry import choose_agent
    from reviewtool.llm.tasks.dispatch import handle

    chosen = choose_agent(config, name, model)
    return Runner(
        review, chosen.label, partial(handle, review, chosen), chosen.backend.probe, chosen.url
    )


class Runner:
    def __init__(
        self,
        review: Review,
        name: str,
        handler: Handler,
        probe: Callable[[], None] = lambda: None,
        url: str | None = None,
    ) -> None:
        self.name = name
        self.url = url
        self._review = review
        self._handler = handler
        self._availability = Availability(probe, url)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="model runner", daemon=True)
        self._lock = threading.Lock()
        self._known: tuple[State | None, list[QueueEntry]] = (None, [])
        self._running: tuple[QueueEntry, Job] | None = None
        # Failed or cancelled jobs, each with its request's sequence number. A job is not run again
        # until the reviewer retries or sends a newer message. These are saved to disk, so that a
        # restart does not repeat a paid call.
        self._halted: dict[tuple[str, Need], tuple[int, Job]] = {}
        self._halted_file = review.store.places.trusted / "halted-jobs.json"
        with suppress(StoreError, DecodeError):
            saved = json.decode(read_file(self._halted_file) or b"[]", type=list[tuple[int, Job]])
            self._halted = {(job.item, job.need): (seq, job) for seq, job in saved}

    @property
    def trouble(self) -> str | None:
        """The last known reason why the model cannot be used, or None. It does no I/O."""
        return str(failure) if (failure := self._availability.failure) else None

    @property
    def trouble_word(self) -> str:
        failure = self._availability.failure
        return _TROUBLE_WORDS.get(failure.outcome if failure else "", "unreachable")

    @staticmethod
    def handles(entry: QueueEntry) -> bool:
        item = entry.item
        if isinstance(item, CommentItem):
            # The model handles only "Explain this". Other comments may need a coding agent's edits.
            return (
                item.author == "reviewer" and item.record.body == EXPLAIN_THIS and not item.thread
            )
        return entry.need in ("quiz", "tour") or isinstance(item, QuestionItem)

    def start(self) -> None:
        self._thread.start()
        follow = partial(self._availability.follow, self._closed)
        threading.Thread(target=follow, name="model probe", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(timeout=1)

    def jobs(self) -> tuple[Job, ...]:
        entries = self._entries()
        with self._lock:
            return tuple(map(self._job, entries))

    def is_busy(self) -> bool:
        return any(job.state in ("waiting", "running") for job in self.jobs())

    def cancel(self, item_id: str) -> None:
        """Stop the model's work on a request. It stays queued, for a retry or a coding agent."""
        entries = [entry for entry in self._entries() if entry.item.id == item_id]
        with self._lock:
            for entry in entries:
                if self._job(entry).state != "cancelled":
                    self._halt(entry, "cancelled", "Cancelled. Retry to ask the model again.")
            if self._running and self._running[0].item.id == item_id:
                self._running = None

    def retry(self, item_id: str) -> None:
        with self._lock:
            self._halted = {key: halt for key, halt in self._halted.items() if key[0] != item_id}
            self._save_halted()

    def _entries(self) -> list[QueueEntry]:
        state, (seen, entries) = self._review.state(), self._known
        if state is not seen:
            entries = [entry for entry in queue(state) if self.handles(entry)]
            self._known = state, entries
        return entries

    def _job(self, entry: QueueEntry) -> Job:
        if self._running and _same_ask(self._running[0], entry):
            return self._running[1]
        halt = self._halted.get((entry.item.id, entry.need))
        if halt and halt[0] == entry.last:
            return halt[1]
        return Job(entry.item.id, entry.need, "waiting", "Waiting for the model")

    def _halt(self, entry: QueueEntry, state: JobState, message: str) -> None:
        job = Job(entry.item.id, entry.need, state, printable(message))
        self._halted[job.item, job.need] = entry.last, job
        self._save_halted()

    def _save_halted(self) -> None:
        with suppress(StoreError):
            replace_file(self._halted_file, json.encode(list(self._halted.values())), durable=False)

    def _work(self) -> None:
        while not self._closed.is_set():
            if entry := self._claim():
                self._run(entry)
            else:
                self._closed.wait(_POLL_SECONDS)

    def _claim(self) -> QueueEntry | None:
        try:
            entries = self._entries()
        except ReviewError:
            return None  # the store is unreadable, which the review page already reports
        with self._lock:
            entry = next((each for each in entries if self._job(each).state == "waiting"), None)
            if entry:
                job = Job(entry.item.id, entry.need, "running", "Reading the change", time.time())
                self._running = entry, job
        return entry

    def _run(self, entry: QueueEntry) -> None:
        # A successful handler removes the request from the queue, so this message is never seen.
        # If the request stays queued, the failure stops the model from being called in a loop.
        failure: str | None = "The result could not be matched to its request. Retry."
        try:
            self._handler(entry, partial(self._check_cancelled, entry), self._report)
            self._availability.note_call(None)
        except Interrupted:
            failure = None
        except (ReviewError, OSError) as error:
            failure = str(error)
            if isinstance(error, ModelFailure):
                self._availability.note_call(error)
            _log.warning("%s for %s failed: %s", entry.need, entry.item.id, error)
        except Exception as error:
            failure = f"Unexpected {type(error).__name__}. Retry, or use More → Report a problem."
            _log.exception("%s for %s failed", entry.need, entry.item.id)
        with self._lock:
            if failure and self._running:
                self._halt(entry, "failed", failure)
            self._running = None

    def _check_cancelled(self, entry: QueueEntry) -> None:
        wanted = any(_same_ask(entry, each) for each in self._entries())
        if self._closed.is_set() or self._running is None or not wanted:
            raise Interrupted

    def _report(self, message: str) -> None:
        with self._lock:
            if self._running:
                self._running = self._running[0], replace(self._running[1], message=message)


def _same_ask(one: QueueEntry, other: QueueEntry) -> bool:
    return (one.item.id, one.need, one.first) == (other.item.id, other.need, other.first)
