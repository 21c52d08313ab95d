"""The ASGI app for one review. The server's guard has already authenticated each request."""

import logging
import re

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.web.access import Forbidden
from reviewtool.web.live import LiveReview
from reviewtool.web.routes import all_routes

log = logging.getLogger(__name__)


class ReviewApp(Starlette):
    def __init__(self, live: LiveReview) -> None:
        super().__init__(
            routes=all_routes(),
            middleware=[Middleware(GZipMiddleware, compresslevel=5)],
            exception_handlers={ReviewError: _explain, Exception: _apologise},
        )
        self.state.live = live
        self.router.redirect_slashes = False  # the redirect would drop the session's URL prefix


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, BadInput):
        return PlainTextResponse(
            "\n".join(map(_in_plain_words, error.problems)) or error.summary, 400
        )
    if isinstance(error, Forbidden):
        return PlainTextResponse(str(error), 403)
    log.error("%s %s failed: %s: %s", request.method, request.url.path, type(error).__name__, error)
    return PlainTextResponse(str(error), 500)


def _in_plain_words(problem: str) -> str:
    """Rewords a validation error for the page: "body: must not…" becomes "The text must not…"."""
    named = re.fullmatch(r"([a-z_.]+): ((?:must|is|holds|needs|has) .*?)\.?", problem)
    if named is None:
        return problem
    return f"{'The text' if named[1] in ('body', 'text') else 'That'} {named[2]}."


def _apologise(request: Request, error: Exception) -> Response:
    return PlainTextResponse(
        "reviewtool met a fault of its own. Please use More → Report a problem, in the menu.", 500
    )
