"""Asks a model for JSON. An invalid reply is sent back with the reasons, a few times at most."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from uuid import uuid4

from msgspec import Struct
from msgspec.structs import asdict, replace

from reviewtool.base.credentials import masked
from reviewtool.base.errors import BadInput
from reviewtool.base.text import counted
from reviewtool.llm.backends.backend import (
    Interrupted,
    ModelFailure,
    Prompt,
    Trace,
    abridged,
    cut_off,
)
from reviewtool.llm.backends.registry import Agent
from reviewtool.llm.caps import check_caps
from reviewtool.llm.prompt import section
from reviewtool.records.payload import read_payload
from reviewtool.review.output.item_json import Json
from reviewtool.store.model_calls import ModelCall, Outcome

T = TypeVar("T")

_OBJECT = re.compile(r'\{\s*"')
_ECHOED_CHARS = 12_000


class NotJson(BadInput):
    pass


class ModelConversation(Struct, frozen=True):
    agent: Agent
    item: str
    need: str
    record: Callable[[ModelCall], None]
    recorded: Callable[[], list[ModelCall]] = list  # returns past calls, to enforce rate limits
    # Called often during a model call. It raises Interrupted if the call should be abandoned.
    check_cancelled: Callable[[], None] = lambda: None
    report: Callable[[str], None] = lambda _: None

    def ask(self, prompt: Prompt, accept: Callable[[Json], T], drafts: int | None = None) -> T:
        """Send the prompt and return `accept(reply)`, retrying if that raises BadInput."""
        drafts, current = drafts or self.agent.limits.drafts, prompt
        for draft in range(1, drafts + 1):
            if draft > 1:
                self.report(f"Mending the draft ({draft} of {drafts})")
            replies: list[str] = []
            try:
                return self._call(current, draft, accept, replies)
            except BadInput as refusal:
                current, last = _retry_prompt(prompt, replies[-1], refusal), refusal
        tries = counted(drafts, "draft")
        if isinstance(last, NotJson):
            raise ModelFailure(
                "nonsense",
                f"{self.agent.label} did not reply with JSON in {tries}. Retry, or pick a "
                "stronger model with --model.",
            )
        raise ModelFailure(
            "rejected",
            f"{self.agent.label} wrote nothing usable in {tries}: {abridged(last.summary)} Retry, "
            "or pick a stronger model with --model.",
        )

    def _call(
        self, prompt: Prompt, draft: int, accept: Callable[[Json], T], replies: list[str]
    ) -> T:
        self.check_cancelled()
        prompt = replace(prompt, material=masked(prompt.material))
        call = ModelCall(
            id=uuid4().hex[:12],
            item=self.item,
            need=self.need,
            backend=self.agent.name,
            model=self.agent.model,
            draft=draft,
            started=time.time(),
            prompt_chars=len(prompt.instructions) + len(prompt.material),
        )
        trace, began = Trace(), time.monotonic()
        outcome: Outcome = "error"
        try:
            check_caps(self.recorded(), self.item, self.agent.limits, call.started)
            self.record(call)
            replies.append(self._complete(prompt, call, trace))
            accepted = accept(self._parsed(replies[-1]))
            outcome = "ok"
        except ModelFailure as failure:
            outcome = failure.outcome
            raise
        except BadInput as refusal:
            outcome = "nonsense" if isinstance(refusal, NotJson) else "rejected"
            raise
        except Interrupted:
            outcome = "cancelled"
            raise
        finally:
            ended = {"outcome": outcome, "seconds": round(time.monotonic() - began, 3)}
            self.record(call.model_copy(update=asdict(trace) | ended))
        return accepted

    def _complete(self, prompt: Prompt, call: ModelCall, trace: Trace) -> str:
        deadline, logged_stage = time.monotonic() + self.agent.timeout, trace.stage

        def check_cancelled() -> None:
            nonlocal logged_stage
            self.check_cancelled()
            # Log each stage that the call reaches, so that a stuck call can be diagnosed.
            if trace.stage != logged_stage:
                logged_stage = trace.stage
                self.record(call.model_copy(update=asdict(trace)))
            if time.monotonic() > deadline:
                raise ModelFailure(
                    "timeout",
                    f"{self.agent.label} timed out after {self.agent.timeout:g} s. Retry, or "
                    f"raise `timeout` under {self.agent.table}.",
                )

        return self.agent.backend.complete(prompt, trace, check_cancelled)

    def _parsed(self, reply: str) -> Json:
        text = _without_reasoning(reply).strip()
        if text.startswith("<think>"):
            raise cut_off(self.agent.label)
        opening = _OBJECT.search(text)
        start = opening.start() if opening else max(text.find("{"), 0)
        try:
            # Find where the JSON object ends, so that any prose or code fence after it is ignored.
            end = json.JSONDecoder().raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            ran_out = error.pos >= len(text) or error.msg.startswith("Unterminated")
            if ran_out and opening:
                raise cut_off(self.agent.label) from None
            raise NotJson(f"It is not one JSON object: {error}.") from None
        except (ValueError, RecursionError):
            raise NotJson("It is not one JSON object.") from None
        if text[start] != "{":
            raise NotJson("It is not one JSON object.")
        parsed: Json = read_payload(text[start:end].encode(errors="replace"))[0]
        return parsed


def _without_reasoning(reply: str) -> str:
    """Strip the model's reasoning, up to </think>. Some servers omit the opening <think>."""
    reasoning, tag, answer = reply.partition("</think>")
    opening = _OBJECT.search(reasoning)
    with suppress(ValueError, RecursionError):
        if opening and json.JSONDecoder().raw_decode(reply, opening.start())[1] > len(reasoning):
            # this </think> is inside the JSON reply, so there is no reasoning to strip
            return reply
    return answer if tag else reply


def _retry_prompt(prompt: Prompt, reply: str, refusal: BadInput) -> Prompt:
    reasons = "\n".join(f"- {problem}" for problem in refusal.problems or [refusal.summary])
    parts = [
        prompt.material,
        section("your-last-reply", reply[:_ECHOED_CHARS]),
        section("why-it-was-refused", reasons[:_ECHOED_CHARS]),
        "Send the whole reply again, with these mended. Keep what was sound.",
    ]
    return replace(prompt, material="\n\n".join(parts))
