"""The application. Access control is wrapped around it by `server`."""

import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.web.assets import Assets
from reviewtool.web.live import Live
from reviewtool.web.routes import all_routes

log = logging.getLogger(__name__)


class ReviewApp(Starlette):
    def __init__(self, live: Live) -> None:
        super().__init__(
            routes=[*all_routes(), Mount("/static", Assets())],
            middleware=[Middleware(GZipMiddleware, compresslevel=5)],
            exception_handlers={ReviewError: _explain, Exception: _apologise},
            lifespan=_lifespan,
        )
        self.state.live = live

    def end_streams(self) -> None:
        """uvicorn would wait for ever on an open event stream."""
        self.state.live.ended.set()


@asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[None]:
    app.state.live.start()
    try:
        yield
    finally:
        app.state.live.close()


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, BadInput):
        return PlainTextResponse(
            "\n".join(map(_in_plain_words, error.problems)) or error.summary, 400
        )
    log.error("%s %s failed: %s: %s", request.method, request.url.path, type(error).__name__, error)
    return PlainTextResponse(str(error), 500)


def _in_plain_words(problem: str) -> str:
    """An agent is told "body: must not be blank". The reviewer sees no field of that name."""
    named = re.fullmatch(r"([a-z_.]+): ((?:must|is|holds|needs|has) .*?)\.?", problem)
    if named is None:
        return problem
    return f"{'The text' if named[1] in ('body', 'text') else 'That'} {named[2]}."


def _apologise(request: Request, error: Exception) -> Response:
    return PlainTextResponse(
        "reviewtool met a fault of its own. Please use Report a problem in the menu.", 500
    )
