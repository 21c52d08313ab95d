"""Tracks whether the model can be reached, without spending tokens."""

import logging
import threading
from collections.abc import Callable
from urllib.parse import urlsplit

from reviewtool.base.http_client import is_loopback
from reviewtool.llm.backends.backend import ModelFailure

_SECONDS_WHILE_UP = 10
_SECONDS_WHILE_DOWN = 2
# a model on a remote host is probed this many times less often than a local one
_REMOTE_SLOWNESS = 6
_log = logging.getLogger(__name__)


class Availability:
    def __init__(self, probe: Callable[[], None], url: str | None) -> None:
        self._probe = probe
        is_remote = url and not is_loopback(urlsplit(url).hostname or "")
        self._slowness = _REMOTE_SLOWNESS if is_remote else 1
        self._down: ModelFailure | None = None
        # A login or billing error. Health checks cannot see these, so only a real call clears one.
        self._account_failure: ModelFailure | None = None

    @property
    def failure(self) -> ModelFailure | None:
        return self._down or self._account_failure

    def note_call(self, failure: ModelFailure | None) -> None:
        outcome = failure.outcome if failure else "ok"
        # A call blocked by reviewtool's own rate limit says nothing about the model.
        if outcome != "capped":
            self._down = failure if outcome in ("unreachable", "missing-program") else None
            self._account_failure = failure if outcome in ("login", "no-credit") else None

    def follow(self, closed: threading.Event) -> None:
        while not closed.is_set():
            try:
                self._probe()
                self._down = None
            except ModelFailure as failure:
                self._down = failure
            except Exception:
                self._down = None  # stop probing, and let the next real call report any problem
                _log.exception("could not probe the model")
                return
            closed.wait(self._slowness * (_SECONDS_WHILE_DOWN if self._down else _SECONDS_WHILE_UP))
