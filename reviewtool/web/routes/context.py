"""The `Context` that every route handler receives, and the decorators that register handlers."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from reviewtool.base.errors import BadInput
from reviewtool.base.fields import Model
from reviewtool.diff.change import FileDiff
from reviewtool.records.payload import only_item, read_payload, validate
from reviewtool.review.state.queue import queue
from reviewtool.web import preferences
from reviewtool.web.access import Access
from reviewtool.web.dom_ids import file_id
from reviewtool.web.live import LiveReview
from reviewtool.web.page_state import PageState
from reviewtool.web.spans import span_page
from reviewtool.web.templates import render
from reviewtool.web.urls import url
from reviewtool.web.views.place_links import with_places_linked
from reviewtool.web.views.run_details import with_runs_shown
from reviewtool.web.views.waits import wait_for

T = TypeVar("T")
M = TypeVar("M", bound=Model)
# What a handler returns: a str is HTML, a dict is JSON, and None is an empty JSON object.
Reply = str | dict[str, Any] | Response | None
Handler = Callable[["Context"], Reply]


class Context:
    def __init__(self, request: Request, fields: MultiDict) -> None:
        self.request = request
        self.fields = fields
        self.live: LiveReview = request.app.state.live
        self.access: Access = request.scope["access"]
        self.review = self.live.review
        self.preferences = preferences.from_cookie(request.cookies.get(preferences.COOKIE, ""))

    @cached_property
    def page(self) -> PageState:
        return self.permitted(self.live.current())

    def permitted(self, page: PageState) -> PageState:
        """Return `page`, without its GitHub threads unless the requester may give a verdict."""
        return page if self.access.may_judge else page.without_threads

    @cached_property
    def shown(self) -> PageState:
        """The page state for the round or commit named in the request, or for the whole change."""
        name = self.text("span") or unquote(self.request.headers.get("reviewtool-span", ""))
        return (span_page(self.page, name) if name else None) or self.page

    def text(self, name: str) -> str:
        return str(self.fields.get(name, ""))

    def has(self, name: str) -> bool:
        return bool(self.text(name))

    def flag(self, name: str) -> bool:
        """Return True if the field is "1" and False if it is absent. Raise BadInput otherwise."""
        if self.text(name) not in ("", "1"):
            raise BadInput(f"{name} must be 1, or left out.")
        return self.has(name)

    def number(self, name: str) -> int:
        return self._whole_number(name, self.text(name))

    def numbers(self, name: str) -> list[int]:
        return [self._whole_number(name, str(value)) for value in self.fields.getlist(name)]

    def one_of(self, name: str, allowed: tuple[T, ...]) -> T:
        """Return the field's value if it is in `allowed`, where None permits a missing field."""
        for value in allowed:
            if self.text(name) == (value or ""):
                return value
        raise BadInput(f"{name} must be one of {', '.join(filter(None, map(str, allowed)))}.")

    def json(self, name: str, model: type[M], what: str) -> M:
        """Parse the field `name` as a JSON `model`. `what` names the value in error messages."""
        return validate(model, only_item(read_payload(self.text(name).encode()), what), what)

    @property
    def send_key(self) -> str | None:
        """An idempotency key, which the page repeats on a retry so that nothing is stored twice."""
        return self.text("key") or None

    def file(self) -> FileDiff:
        for file in (*self.shown.change.files, *self.page.change.files):
            if file_id(file.path) == self.text("file"):
                return file
        raise BadInput("That file is no longer in the change.")

    def path(self) -> str | None:
        return self.file().path if self.has("file") else None

    def render(self, template: str, **context: Any) -> str:
        html = render(template, preferences=self.preferences, **context)
        # Read the review, which can fail, only if the HTML cites a `path:line` or a command run.
        if "<span data-" not in html:
            return html
        return with_places_linked(with_runs_shown(html, self.page), self.page.placement)

    @staticmethod
    def _whole_number(name: str, value: str) -> int:
        if not (value.isdecimal() and len(value) < 10):
            raise BadInput(f"{name} must be a whole number.")
        return int(value)


class Routes(list[Route]):
    """A module's routes. Handlers run in a thread pool, since they read files and call git."""

    def get(self, path: str) -> Callable[[Handler], Handler]:
        return partial(self._add, "GET", path)

    def post(self, path: str) -> Callable[[Handler], Handler]:
        return partial(self._add, "POST", path)

    def _add(self, method: str, path: str, handler: Handler) -> Handler:
        answer = partial(_act, handler) if method == "POST" else handler

        async def endpoint(request: Request) -> Response:
            form = (await request.form(max_files=0)).multi_items() if method == "POST" else []
            ctx = Context(request, MultiDict([*request.query_params.multi_items(), *form]))
            return _response(await run_in_threadpool(answer, ctx))

        self.append(Route(path, endpoint, methods=[method], name=handler.__name__))
        return handler


def _act(handler: Handler, ctx: Context) -> Reply:
    """Run a POST handler. Add a warning toast if it queued work that no agent will pick up."""
    before = ctx.review.state()
    reply = handler(ctx)
    if before.verdict != "approved" or not isinstance(reply, dict | None):
        return reply
    page = ctx.live.current()
    asked = [entry.item for entry in queue(page.state) if entry.last > before.seq]
    if not any(wait_for(page, item).is_unwatched for item in asked):
        return reply
    said = "The review is approved, so nobody is watching."
    return {**(reply or {}), "toast": said, "reopen": url("finish")}


def image_response(data: bytes, media_type: str) -> Response:
    """Serve an image with a CSP that stops an SVG, opened in its own tab, from running scripts."""
    policy = (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "frame-ancestors 'none'"
    )
    return Response(data, media_type=media_type, headers={"Content-Security-Policy": policy})


def _response(reply: Reply) -> Response:
    if isinstance(reply, Response):
        return reply
    return HTMLResponse(reply) if isinstance(reply, str) else JSONResponse(reply or {})
