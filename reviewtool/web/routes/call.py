"""A request's fields, and what every route needs to answer it."""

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
from reviewtool.diff.change import FileDiff
from reviewtool.review.state.queue import queue
from reviewtool.web import preferences
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id
from reviewtool.web.live import Live
from reviewtool.web.spans import span_board
from reviewtool.web.templates import render
from reviewtool.web.urls import url
from reviewtool.web.views.place_links import has_marked_places, with_places_linked
from reviewtool.web.views.waits import wait_for

T = TypeVar("T")
# HTML, JSON, a response of the route's own making, or nothing to say.
Reply = str | dict[str, Any] | Response | None
Handler = Callable[["Call"], Reply]


class Call:
    def __init__(self, request: Request, fields: MultiDict) -> None:
        self.request = request
        self.fields = fields
        self.live: Live = request.app.state.live
        self.review = self.live.review
        self.preferences = preferences.from_cookie(request.cookies.get(preferences.COOKIE, ""))

    @cached_property
    def board(self) -> Board:
        return self.live.board()

    @cached_property
    def shown(self) -> Board:
        """The board of the span that the page is on. static/js/server.js names it."""
        name = self.text("span") or unquote(self.request.headers.get("reviewtool-span", ""))
        return (span_board(self.board, name) if name else None) or self.board

    def text(self, name: str) -> str:
        return str(self.fields.get(name, ""))

    def has(self, name: str) -> bool:
        return bool(self.text(name))

    def flag(self, name: str) -> bool:
        """Only 1 is on, so that `on=0` deletes nothing."""
        if self.text(name) not in ("", "1"):
            raise BadInput(f"{name} must be 1, or left out.")
        return self.has(name)

    def number(self, name: str) -> int:
        return self._whole_number(name, self.text(name))

    def numbers(self, name: str) -> list[int]:
        return [self._whole_number(name, str(value)) for value in self.fields.getlist(name)]

    def one_of(self, name: str, allowed: tuple[T, ...]) -> T:
        """None is allowed as a field left out."""
        for value in allowed:
            if self.text(name) == (value or ""):
                return value
        raise BadInput(f"{name} must be one of {', '.join(filter(None, map(str, allowed)))}.")

    def file(self) -> FileDiff:
        for file in (*self.shown.change.files, *self.board.change.files):
            if file_id(file.path) == self.text("file"):
                return file
        raise BadInput("That file is no longer in the change.")

    def path(self) -> str | None:
        return self.file().path if self.has("file") else None

    def render(self, template: str, **context: Any) -> str:
        html = render(template, preferences=self.preferences, **context)
        return with_places_linked(html, self.board.change) if has_marked_places(html) else html

    @staticmethod
    def _whole_number(name: str, value: str) -> int:
        if not (value.isdecimal() and len(value) < 10):
            raise BadInput(f"{name} must be a whole number.")
        return int(value)


class Routes(list[Route]):
    """Handlers are plain functions, run off the event loop, since they read files and git."""

    def get(self, path: str) -> Callable[[Handler], Handler]:
        return partial(self._add, "GET", path)

    def post(self, path: str) -> Callable[[Handler], Handler]:
        return partial(self._add, "POST", path)

    def _add(self, method: str, path: str, handler: Handler) -> Handler:
        answer = partial(_act, handler) if method == "POST" else handler

        async def endpoint(request: Request) -> Response:
            form = (await request.form(max_files=0)).multi_items() if method == "POST" else []
            call = Call(request, MultiDict([*request.query_params.multi_items(), *form]))
            return _response(await run_in_threadpool(answer, call))

        self.append(Route(path, endpoint, methods=[method], name=handler.__name__))
        return handler


def _act(handler: Handler, call: Call) -> Reply:
    """Whatever is asked of the agent after an approval, the answer says that nobody will hear."""
    before = call.review.state()
    reply = handler(call)
    if before.verdict != "approved" or not isinstance(reply, dict | None):
        return reply
    board = call.live.board()
    asked = [entry.item for entry in queue(board.state) if entry.last > before.seq]
    if not any(wait_for(board, item).is_unwatched for item in asked):
        return reply
    said = "The review is approved, so nobody is watching."
    return {**(reply or {}), "toast": said, "reopen": url("finish")}


def _response(reply: Reply) -> Response:
    if isinstance(reply, Response):
        return reply
    return HTMLResponse(reply) if isinstance(reply, str) else JSONResponse(reply or {})
