"""Logs the timing and outcome of each call to a language model, but no prompt, reply or key."""

from typing import Literal

from pydantic import Field

from reviewtool.records.fields import Record, now
from reviewtool.store.owned_logs import ReviewerLog
from reviewtool.store.store import Store

Outcome = Literal[
    "unfinished",  # the call is still running, or its process died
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
    """A log record of one LLM call. It is written at the start, and again at the end."""

    # Leaves this inherited field out of the JSON, since only the coding agent's logs use it.
    copy_of: None = Field(default=None, exclude=True)
    id: str
    item: str  # id of the quiz question or reviewer's request that the call is for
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
    """A review's log of LLM calls. Writing to it does not make the review page reload."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.log = ReviewerLog(store.places, "model-calls.jsonl", ModelCall)

    def calls(self) -> list[ModelCall]:
        return list({call.id: call for call in self.log.read().records}.values())

    def add(self, call: ModelCall) -> None:
        with self._store.lock():
            self.log.add([call.model_copy(update={"at": now(), "outcome": call.outcome})])
