"""Enforces the user's rate limits on model calls, counting from a log that survives restarts."""

import math

from reviewtool.base.config import Limits
from reviewtool.base.text import counted
from reviewtool.llm.backends.backend import ModelFailure
from reviewtool.store.model_calls import ModelCall

_REFUSED = ("missing-program", "unreachable", "login", "rate-limited", "no-credit", "capped")


def _was_refused(call: ModelCall) -> bool:
    """Whether the call failed before the model did any work, so is exempt from rate limits."""
    failed = call.outcome == "error" and ((call.http_status or 0) >= 300 or bool(call.exit_status))
    return (failed or call.outcome in _REFUSED) and not call.output_tokens


def check_caps(calls: list[ModelCall], item: str, limits: Limits, now: float) -> None:
    paid = [call for call in calls if not _was_refused(call)]
    same = [call for call in paid if call.item == item]
    for setting, cap, among, seconds, period in (
        ("calls_per_hour", limits.calls_per_hour, paid, 3600, "an hour"),
        ("calls_per_question", limits.calls_per_question, same, 300, "on this in 5 minutes"),
    ):
        recent = sorted(call.started for call in among if 0 <= now - call.started < seconds)
        if len(recent) >= cap:
            minutes = math.ceil((recent[-cap] + seconds - now) / 60)
            raise ModelFailure(
                "capped",
                f"The cap of {counted(cap, 'model call')} {period} is reached. Retry in "
                f"{counted(minutes, 'minute')}, or raise `limits.{setting}` in config.toml and "
                "restart reviewtool.",
            )
