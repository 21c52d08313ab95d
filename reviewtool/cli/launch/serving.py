"""Asks the server to open a review, and in the foreground blocks until it is closed."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

from reviewtool.base.errors import Confined
from reviewtool.base.new_repositories import trust_repository
from reviewtool.cli.launch.directions import announce, say
from reviewtool.cli.launch.options import ServerOptions
from reviewtool.server import client


def serve_review(
    start: Path,
    options: ServerOptions,
    *,
    review_id: str | None = None,
    target: dict[str, Any] | None = None,
    fresh: bool = False,
    with_quiz: bool = False,
    with_inbox: bool = False,
    notes: Sequence[str] = (),
    meanwhile: AbstractContextManager[object] | None = None,
    on_ready: Callable[[], None] = lambda: say("To stop: Ctrl-C"),
) -> None:
    """Opens the review and prints its link. The `meanwhile` context is active while serving."""
    hold, page = not options.background, options.page and str(options.page)
    opening = partial(
        client.open_review, start, agent=options.agent, model=options.model, page=page, hold=hold
    )
    try:
        call = opening(
            review_id=review_id,
            target=target,
            fresh=fresh,
            with_quiz=with_quiz,
            with_inbox=with_inbox,
            listening=options.listening,
        )
    except Confined as cause:
        from reviewtool.cli.launch.confined import ask_for_page, open_confined

        reply = open_confined(
            cause, start, review_id, target or {}, fresh=fresh, with_quiz=with_quiz
        )
        announce(reply, options)
        if with_quiz:
            say("From a sandbox, a hook asks for the quiz. If none is requested, press Quiz me.")
        if page:
            say(ask_for_page(Path(reply["folder"]), page))
        return
    opened = call.reply
    with suppress(FileNotFoundError):  # another `serve` may have just deleted the distrust marker
        trust_repository(opened["root"])
    stop_command = shlex.join(["reviewtool", "stop", "--review", opened["id"]])
    with call, meanwhile or nullcontext():
        announce({**opened, "notes": [*opened["notes"], *notes]}, options)
        if not opened["is_new"]:
            say(f"This review was already open. To close it: {stop_command}")
        elif hold:
            on_ready()
            listening = options.listening._replace(port=options.port or None)
            hold_open(call, partial(opening, review_id=opened["data"], listening=listening))
        else:
            say(f"To stop: {stop_command}")


def hold_open(call: client.Call, call_again: Callable[[], client.Call]) -> None:
    """Blocks until the review is closed. Reconnects with `call_again` if the server goes away."""
    is_over = call.receive() is not None
    while not is_over:
        with call_again() as again:
            is_over = again.receive() is not None
