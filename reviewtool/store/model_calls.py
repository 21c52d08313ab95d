"""The log of calls to a model. It holds facts, never a prompt, a reply or a key."""

from typing import Literal

from pydantic import Field

from reviewtool.records.fields import Record, now
from reviewtool.store.owned_logs import ReviewerLog
from reviewtool.store.store import Store

Outcome = Literal[
    "unfinished",  # still running, or its process died
    "ok",
    "rejected",
    "nonsense",
    "cut-off",
    "cancelled",
    "timeout",
    "missing-program",
    "unreachable",
    "login",
    "rate-limited",
    "no-credit",
    "declined",
    "capped",
    "error",
]
Stage = Literal["starting", "waiting", "receiving", "received"]


class ModelCall(Record):
    """Written when a call starts, and again under the same id when it ends."""

    copy_of: None = Field(default=None, exclude=True)  # a call is never renumbered
    id: str
    item: str  # the question that it is about, or else the request
    need: str
    backend: str
    model: str | None = None
    draft: int = 1
    started: float  # seconds since the epoch
    prompt_chars: int = 0
    outcome: Outcome = "unfinished"
    stage: Stage = "starting"
    seconds: float | None = None
    received_bytes: int = 0
    http_status: int | None = None
    exit_status: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class CallLog:
    """Kept out of `Store.logs`, so that a call does not change the review's state."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.log = ReviewerLog(store.places, "model-calls.jsonl", ModelCall)

    def calls(self) -> list[ModelCall]:
        return list({call.id: call for call in self.log.read().records}.values())

    def add(self, call: ModelCall) -> None:
        with self._store.lock():
            self.log.add([call.model_copy(update={"at": now(), "outcome": call.outcome})])
