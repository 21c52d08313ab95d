"""Serves a review, or points to the server that already does."""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import click

from reviewtool.base.errors import ReviewError
from reviewtool.base.text import printable
from reviewtool.base.user_folder import data_folder
from reviewtool.cli.launch import background
from reviewtool.cli.launch.directions import (
    give_directions,
    lacking,
    link,
    open_browser,
    over_ssh,
    say,
)
from reviewtool.cli.launch.options import LOOPBACK, ServerOptions
from reviewtool.cli.launch.ports import reserved_ports
from reviewtool.cli.launch.shutdown import defer_signals, forget_stop_request, wait_until_stopped
from reviewtool.cli.launch.upkeep import Upkeep
from reviewtool.diff.change import Change
from reviewtool.review.review import Review
from reviewtool.store import presence
from reviewtool.store.durable import StoreError
from reviewtool.store.folders import locked
from reviewtool.store.mirror import TOKEN
from reviewtool.store.presence import ServerInfo
from reviewtool.web.server.addresses import interfaces, phone_address
from reviewtool.web.server.hosts import Hosts, as_address
from reviewtool.web.server.log_file import start_logging
from reviewtool.web.server.sandbox import check_sandbox
from reviewtool.web.server.sockets import listen
from reviewtool.web.server.token import ensure_token

if TYPE_CHECKING:
    from reviewtool.llm.runner import Runner
    from reviewtool.web.live import Live
    from reviewtool.web.server.uvicorn_thread import WebServer

# Runs once the change has been read, before READY. It returns notes for the reviewer.
Preparation = Callable[[Change, ServerInfo], Sequence[str]]

# While another thread searches a large change, a request waits this long after each of its reads.
_TURN_SECONDS = 0.001
_FIRST_PAGE_SECONDS = 0.15
_logger = logging.getLogger(__name__)


def serve_review(
    review: Review,
    options: ServerOptions,
    runner: "Runner | None",
    prepare: Preparation,
    stop_command: str,
) -> None:
    """Blocks for as long as this process is the server."""
    store = review.store
    review.state()  # refuses a newer store before anything is written to it
    with ExitStack() as held:
        # One at a time, so that two starting at once agree on a server and a token.
        with locked(store.folder / "start.lock"):
            token = ensure_token(store.folder)
            running = presence.running_server(store)
            if running is None:
                server, sockets = _claim(review, token, options, runner, held)
                serving = held.enter_context(presence.Serving(store))
        if running:
            _announce(review, running, token, options, prepare(review.change(), running))
            say(_already_running(running, lacking(running, options, runner), stop_command))
            return

        start_logging(store.folder, token)
        sys.setswitchinterval(_TURN_SECONDS)
        live = _reading_ahead(review, runner)
        web = _web_server(live, sockets, token, Hosts(server.bound, options.proxies))
        notes = prepare(live.board().change, server)
        defer_signals()
        held.callback(web.stop)
        web.start()
        _logger.info("Serving on port %s as process %s", server.port, server.pid)
        _announce(review, server, token, options, notes)
        say(f"To stop: {stop_command if options.background else 'Ctrl-C'}")
        background.report_ready()
        _find_leads_soon(live)
        store.tidy()
        upkeep = Upkeep(review, serving)
        held.callback(upkeep.keep_page)
        wait_until_stopped(store, web.check_running, upkeep.step)


def _claim(
    review: Review, token: str, options: ServerOptions, runner: "Runner | None", held: ExitStack
) -> tuple[ServerInfo, list[socket.socket]]:
    if warning := check_sandbox(background=options.background):
        say(warning)
    _admit_reviewer(review, token)
    hosts = [options.host or LOOPBACK]
    if options.phone and not options.host:
        hosts.insert(0, phone_address(interfaces()))  # loopback too, for tabs and proxies
    last = presence.last_server(review.store)
    sockets = listen(hosts, options.port, last.port if last else None, reserved_ports(review))
    server = ServerInfo(
        pid=os.getpid(),
        host=_linked_host(hosts[0], options.phone),
        port=sockets[0].getsockname()[1],
        started_at=time.time(),
        bound=hosts[0],
        phone=options.phone,
        proxies=tuple(map(str, options.proxies)),
        agent=runner.name if runner else None,
        agent_url=runner.url if runner else None,
        process_space=presence.process_space(),
    )
    forget_stop_request(review.store)
    # The record first, so that a held lock never vouches for an earlier server's process id.
    presence.record_server(review.store, server)
    if last and options.port is None and server.port != last.port:
        say(f"Port {last.port} is in use, so this review's earlier link and tabs no longer work.")
    for each in sockets:
        held.enter_context(each)
    return server, sockets


def _admit_reviewer(review: Review, token: str) -> None:
    try:
        review.store.admit_reviewer()
        review.store.write_file(TOKEN, f"{token}\n".encode())  # so that links outlive `git clean`
    except StoreError as error:
        raise StoreError(
            f"{error}\nComments and verdicts are kept in {data_folder()}, out of an agent's "
            "reach. Serve the review outside its sandbox, or set XDG_DATA_HOME."
        ) from error


def _linked_host(bound: str, phone: bool) -> str:
    """A link cannot name "every address"."""
    address = as_address(bound)
    if address is None or not address.is_unspecified:
        return bound
    if phone:
        with suppress(ReviewError):
            return phone_address(interfaces())
    return LOOPBACK if address.version == 4 else "::1"


def _reading_ahead(review: Review, runner: "Runner | None") -> "Live":
    """Sets the highlighter and git to work on the first page while Python imports the rest.

    On two cores, that takes about a quarter off the time from launch to the first page.
    """
    from reviewtool.web.live import Live

    live = Live(review, runner)
    live.highlighter.start()
    _in_background(live.board)

    from reviewtool.web.findings import put_off_leads
    from reviewtool.web.preferences import Preferences
    from reviewtool.web.views.listing import first_files

    def draw() -> None:
        put_off_leads(board := live.board())
        first_files(live, board, Preferences())

    _in_background(draw)
    return live


def _find_leads_soon(live: "Live") -> None:
    """Sooner than a browser starts, so that they are on its first page."""
    from reviewtool.web.findings import find_quick_leads

    _in_background(lambda: find_quick_leads(live.board()), after=_FIRST_PAGE_SECONDS)


def _in_background(work: Callable[[], object], after: float = 0) -> None:
    def attempt() -> None:
        time.sleep(after)
        with suppress(Exception):  # whoever next asks for the board meets it again, and reports it
            work()

    threading.Thread(target=attempt, name="reading ahead", daemon=True).start()


def _web_server(
    live: "Live", sockets: list[socket.socket], token: str, hosts: Hosts
) -> "WebServer":
    from reviewtool.web.app import ReviewApp
    from reviewtool.web.server.guard import Guard
    from reviewtool.web.server.uvicorn_thread import WebServer

    app = ReviewApp(live)
    return WebServer(Guard(app, token, hosts), sockets, app.end_streams)


def _announce(
    review: Review, server: ServerInfo, token: str, options: ServerOptions, notes: Sequence[str]
) -> None:
    click.echo(f"READY {link(server, token)}\nSTORE {printable(str(review.store.folder))}")
    if not (options.no_open or over_ssh()):
        open_browser(link(server, token))
    give_directions(server, token, options)
    for note in notes:
        say(note)


def _already_running(server: ServerInfo, lacks: Iterable[str], stop_command: str) -> str:
    note = f"This review is already being served, by process {server.pid}."
    if missing := " ".join(lacks):
        note += f" It runs without {missing}: run `{stop_command}`, then this command again."
    return note
