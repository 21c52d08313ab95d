"""Server-sent events that announce each new page version. The browser then fetches the changes."""

import asyncio
import time
from collections.abc import AsyncIterator

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from reviewtool.web.live import LiveReview

_BUSY_POLL, _QUIET_POLL = 0.1, 0.5
_BUSY_SECONDS = 10  # After a change, poll at the fast rate for this long, as more may follow.
_BEAT_SECONDS = 10


async def _versions(live: LiveReview) -> AsyncIterator[str]:
    sent, changed_at, sent_at = None, 0.0, 0.0
    while not live.ended.is_set():
        version = live.current_version() or (await run_in_threadpool(live.current)).version
        now = time.monotonic()
        changed_at = changed_at if version == sent else now
        if version != sent or now - sent_at >= _BEAT_SECONDS:
            yield f"data: {version}\n\n"
            sent, sent_at = version, now
        await asyncio.sleep(_BUSY_POLL if now - changed_at < _BUSY_SECONDS else _QUIET_POLL)


async def events(request: Request) -> Response:
    return StreamingResponse(
        _versions(request.app.state.live),
        media_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )


routes = [Route("/events", events)]
