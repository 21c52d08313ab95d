"""A worker process, which serves one review's page. It starts on demand and exits when idle.

With a process each, reviews have separate environment variables, and a crash affects only one.
"""

import asyncio
import ctypes
import logging
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.llm.runner import runner_for
from reviewtool.review.review import Review
from reviewtool.review.rounds.on_screen import keep_sent
from reviewtool.server.log_file import start_logging
from reviewtool.server.settling import Settling
from reviewtool.server.workers.channel import Channel
from reviewtool.server.workers.forks import Continued
from reviewtool.server.workers.opening import OpenRequest, open_requested
from reviewtool.server.workers.relay import IDLE, Responder
from reviewtool.server.workers.warm_up import preload_page
from reviewtool.store.store import Store
from reviewtool.web.app import ReviewApp
from reviewtool.web.findings import find_quick_leads, put_off_leads, was_searched_in_child
from reviewtool.web.live import LiveReview

IDLE_SECONDS = 60
# The idle timeout for a very large change, since a new worker would repeat its slow analysis.
_COSTLY_IDLE_SECONDS = 600
_CHECK_SECONDS = 1.0
_FIRST_PAGE_SECONDS = 0.4
# Freed memory is returned to the system each time the worker has used this many CPU seconds.
_WORK_BETWEEN_TRIMS = 0.05
# Python's thread switch interval. It is short so that requests stay quick while another thread
# searches a large change.
_SWITCH_SECONDS = 0.001
_logger = logging.getLogger(__name__)


def open_and_serve(request: OpenRequest) -> Continued:
    """Opens a review and serves it from the same process, so that its diff is read only once."""
    live, opened = open_requested(request)
    # Create the log before `serve` returns. Later, it could make the user's `git clean` fail.
    _open_log(live.review.store)
    return Continued(opened, partial(_serve, live))


def load_and_serve(copy: Path, data: Path, agent: str | None, model: str | None) -> Continued:
    store = Store(copy, data=data)
    _open_log(store)
    review = Review(store.places.root, store)
    try:
        runner = runner_for(review, agent, model)
    # The model's settings are no longer valid, so serve the page without a model.
    except ReviewError as error:
        _logger.warning("No model for %s: %s", review.id, error)
        runner = None
    return Continued(None, partial(_serve, LiveReview(review, runner)))


def _open_log(store: Store) -> None:
    with suppress(ReviewError):  # a review in a read-only folder is served without a log
        start_logging(store.folder)


def _serve(live: LiveReview, connection: socket.socket) -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    threading.Thread(target=_prepare, args=(live,), name="first page", daemon=True).start()
    # If the review already has a worker, the main process closes the socket without sending
    # anything, and this one exits.
    if not connection.recv(1, socket.MSG_PEEK):
        live.close()
        return
    _logger.info("Serving as process %s", os.getpid())
    live.start()
    # Avoid `asyncio.run`, which on exit would wait for any thread that is stuck in git.
    asyncio.new_event_loop().run_until_complete(_answer(live, connection))
    live.close()
    _save_shown_code(live.review)


def _prepare(live: LiveReview) -> None:
    """Fills the caches that the first page needs, before the browser requests that page."""
    from reviewtool.web.views.first_files import draw_ahead

    with suppress(Exception):  # the first request will meet the same error, and report it
        page = live.current()
        # A new server has not yet imported the checks for risky edits, so show the diff first.
        if is_new_server := "reviewtool.leads.finder" not in sys.modules:
            put_off_leads(page)
        draw_ahead(page)
        if live.ended.wait(_FIRST_PAGE_SECONDS):
            return
        # A local browser has its page by now. Load the rest before a phone's request arrives.
        if is_new_server:
            find_quick_leads(page)
            draw_ahead(page)
            list(preload_page())
    live.review.store.tidy()


async def _answer(live: LiveReview, connection: socket.socket) -> None:
    # Give asyncio a duplicate of the socket. The original stays open, so the main process sees the
    # channel close only when this process exits.
    channel = await Channel.over(connection.dup())
    responder = Responder(channel, ReviewApp(live))
    running = asyncio.create_task(responder.run(live.ended.set))
    review, settling, trimmed_at = live.review, Settling(), 0.0
    while not (await asyncio.wait([running], timeout=_CHECK_SECONDS))[0]:
        if settling.is_due(review.sent and review.store.signs()):
            await asyncio.to_thread(_save_shown_code, review)
        if time.process_time() - trimmed_at > _WORK_BETWEEN_TRIMS:
            trimmed_at = time.process_time()
            _return_freed_memory()
        patience = _COSTLY_IDLE_SECONDS if was_searched_in_child(review.store) else IDLE_SECONDS
        if responder.idle_seconds > patience and not (live.runner and live.runner.is_busy()):
            channel.send(IDLE)
    with suppress(ConnectionError):
        await channel.flush()


def _return_freed_memory() -> None:
    """Asks glibc to return memory that threads have freed, which it would otherwise keep."""
    with suppress(AttributeError):  # only glibc has malloc_trim
        ctypes.CDLL(None).malloc_trim(0)


def _save_shown_code(review: Review) -> None:
    """Saves the code as the page last showed it, so that later edits can be pointed out."""
    # Ignore a write error, which the reviewer's next action will hit and report.
    with suppress(ReviewError):
        keep_sent(review)
