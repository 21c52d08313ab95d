"""The log of calls to a model. It holds timings and outcomes, never prompts, replies or keys."""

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

    copy_of: None = Field(default=None, exclude=True)  # unused: only agent logs are renumbered
    id: str
    item: str  # the id of the question, or else of the request, that the call is for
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
    """A review's model calls. It is not in `Store.logs`, so a call does not trigger a replay."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.log = ReviewerLog(store.places, "model-calls.jsonl", ModelCall)

    def calls(self) -> list[ModelCall]:
        return list({call.id: call for call in self.log.read().records}.values())

    def add(self, call: ModelCall) -> None:
        with self._store.lock():
            self.log.add([call.model_copy(update={"at": now(), "outcome": call.outcome})])
