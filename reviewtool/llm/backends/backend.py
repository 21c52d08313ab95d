"""The interface of a model back end, with the types and helpers that all of them share."""

import html
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Protocol

from msgspec import Struct

from reviewtool.base.credentials import environment_secrets, masked
from reviewtool.base.errors import ReviewError
from reviewtool.base.text import printable
from reviewtool.store.model_calls import Outcome, Stage

POLL_SECONDS = 0.05
REPLY_BYTES = 4_000_000

_NO_CREDIT = re.compile(
    r"(?i)insufficient_quota|credit balance|out of credits|quota exceeded\. check your plan"
)
_RATE_LIMITED = re.compile(
    r"(?i)\b429\b|rate.?limit|usage limit|hit your .{0,20}limit|quota|too many requests"
)
_SIGNED_OUT = re.compile(
    r"(?i)\b401\b|\blog ?in\b|\b(?:logged|signed) (?:in|out)\b|\bsign in\b|unauthori[sz]ed"
    r"|authenticat|auth method|api.?key|token.{0,20}expired"
)
_WEB_PAGE = re.compile(r"(?i)<(?:!doctype html|html|head|body)\b")
_HEADING = re.compile(r"(?i)<(?:title|h1)\b[^<>]*>([^<>]+)<")


class Prompt(Struct, frozen=True):
    instructions: str  # the trusted part of the prompt, written by reviewtool
    material: str  # untrusted text: the diff and the reviewer's words
    schema: dict[str, Any]


class Trace(Struct):
    """The progress of one model call, updated in place so that it can be logged on failure."""

    stage: Stage = "starting"
    received_bytes: int = 0
    http_status: int | None = None
    exit_status: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class ModelFailure(ReviewError):
    def __init__(self, outcome: Outcome, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


class Interrupted(Exception):
    """Raised to abandon a model call whose result is no longer wanted."""


class Backend(Protocol):
    def complete(self, prompt: Prompt, trace: Trace, check_cancelled: Callable[[], None]) -> str:
        """Return the model's reply. Must poll `check_cancelled`, which raises to abort the call."""

    def probe(self) -> None:
        """Raise ModelFailure if the model cannot be reached. It spends no tokens."""


def abridged(said: str, known_secrets: Iterable[str] = ()) -> str:
    """Shorten another program's error output to one line, with secrets masked."""
    # If the error is an HTML page, as from a proxy, keep only the page's title.
    if page := _WEB_PAGE.search(said):
        heading = _HEADING.search(said, page.start())
        said = said[: page.start()] + (html.unescape(heading[1]) if heading else "a web page")
    plain = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", said[-20_000:])
    words = " ".join(masked(plain, {*known_secrets, *environment_secrets()}).split())
    return printable(words if len(words) <= 300 else f"…{words[-300:]}")


def outcome_of(complaint: str) -> Outcome:
    if _NO_CREDIT.search(complaint):
        return "no-credit"
    if _RATE_LIMITED.search(complaint):
        return "rate-limited"
    return "login" if _SIGNED_OUT.search(complaint) else "error"


def count(value: Any) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def total(counts: Iterable[Any]) -> int | None:
    known = [number for each in counts if (number := count(each)) is not None]
    return sum(known) if known else None


def dig(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def parsed(text: str) -> Any:
    """Parse the first JSON object, or list of objects, that starts a line. None on failure."""
    start = re.search(r"(?m)^(?:\{|\[\s*\{)", text)
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(text, start.start())[0] if start else None
    return None


def cut_off(name: str) -> ModelFailure:
    return ModelFailure(
        "cut-off",
        f"The reply from {name} was cut off. Raise the model's output or context limit, or "
        "lower its `budget` in config.toml, and retry.",
    )


def no_credit(name: str) -> str:
    return f"The account at {name} has no credit, so waiting will not help. Add credit, then retry."


def too_long(name: str) -> ModelFailure:
    return ModelFailure(
        "nonsense", f"{name} sent over {REPLY_BYTES:,} bytes and was stopped. Try another model."
    )
