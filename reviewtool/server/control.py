"""Handles the calls that commands make over the server's Unix socket. `client.py` sends them."""

import asyncio
import json
import logging
import os
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from msgspec import convert

from reviewtool.base import limits
from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.pages.address import page_address
from reviewtool.server import record
from reviewtool.server.client import Json, proof_file
from reviewtool.server.front import Front
from reviewtool.server.network.hosts import parse_authority
from reviewtool.server.open_review import OpenReview
from reviewtool.server.record import Listening
from reviewtool.server.workers.opening import Opened, OpenRequest
from reviewtool.store.presence import ServerInfo, record_server

# The limit on one JSON request, which may hold a patch whose every byte is escaped as six.
_LINE_BYTES = 7 * limits.PATCH_BYTES
_logger = logging.getLogger(__name__)


async def take_calls(front: Front, listener: socket.socket) -> None:
    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await _Caller(front, reader, writer).attend()
        if front.ending.is_set():
            # Wait for the process to exit, so that the client sees the connection close only then.
            await asyncio.Future()
        writer.close()

    server = await asyncio.start_unix_server(attend, sock=listener, limit=_LINE_BYTES)
    await front.ending.wait()
    server.close()


class _Caller:
    def __init__(
        self, front: Front, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._front, self._reader, self._writer = front, reader, writer
        self._held: OpenReview | None = None

    async def attend(self) -> None:
        if self._front.ending.is_set():
            return  # the server is exiting; given no reply, the client starts a new one
        self._front.enter()
        try:
            await self._answer(json.loads(await self._reader.readline() or b"null"))
        except ReviewError as error:
            self._send({"error": str(error), "is_bad_input": isinstance(error, BadInput)})
        except Exception as error:
            _logger.exception("A command's call failed")
            said = f"The server met an unexpected {type(error).__name__}: {error}."
            self._send({"error": said, "is_bad_input": False})
        finally:
            self._front.leave()
        if self._held:
            await self._hold(self._held)

    async def _answer(self, call: Json | None) -> None:
        if call is None:
            return
        try:
            proof_file(str(call["proof"])).unlink()
        except FileNotFoundError:
            raise ReviewError("Only a program that can write the data folder may call.") from None
        actions: dict[str, Callable[..., Awaitable[None]]] = {
            "open": self._open,
            "inbox": self._inbox,
            "stop": self._stop,
            "resume": self._resume,
            "retire": self._retire,
        }
        await actions[call["action"]](**call["arguments"])

    async def _open(
        self,
        request: Json,
        environment: dict[str, str],
        listening: Json,
        hold: bool,
        with_inbox: bool,
        page: str | None,
    ) -> None:
        front, way = self._front, Listening.from_json(listening)
        try:
            review, opened, is_new = await front.reviews.open_requested(
                convert(request, OpenRequest), environment, hold=hold
            )
        except ReviewError:
            await self._resume_listening()
            raise
        try:
            notes = await front.listen(way)
            if page:
                await front.sites.show(review, page_address(page))
            reach = front.listeners.reach(way)
            if is_new or reach.phone or request["agent"] or request["model"]:
                await asyncio.to_thread(record_server, review.store, _info(reach.origin, opened))
        except ReviewError:
            if is_new:
                await front.reviews.close(review.key)
            await self._resume_listening()
            raise
        self._held = review if hold and is_new else None
        self._send(
            {
                "id": review.store.id,
                "key": review.key,
                "root": str(review.store.places.root),
                "folder": str(review.store.folder),
                "data": str(opened.data),
                "is_new": is_new,
                "url": f"{reach.origin}/?token={review.token}",
                "phone_url": reach.phone and f"{reach.phone}/?token={review.token}",
                "proxied": [f"https://{name}/?token={review.token}" for name in way.proxies],
                # Other users can see a browser's command line, so this link has a one-time code in
                # place of the token.
                "browser_url": f"{reach.local}/?ticket={front.paired.new_code(review.key)}",
                "notes": [*notes, *reach.notes, *opened.notes],
                **(self._demo_inbox(review, way) if with_inbox else {}),
            }
        )

    def _demo_inbox(self, review: OpenReview, way: Listening) -> Json:
        """Returns sign-in links for the inbox (the review list), undone when the demo closes.

        While any browser is signed in (paired), only paired browsers can approve a review. Trying
        the demo must not leave that restriction on.
        """
        front, before = self._front, self._front.browsers()

        def unpair(closed: object) -> None:
            # Keep the sign-ins if any predates the demo, or the user has run `reviewtool inbox`.
            if not (before or front.remembered):
                for browser in front.browsers():
                    front.unpair(browser.id)

        review.closed.add_done_callback(unpair)
        links = self._pairing_links(way)
        return {"inbox_url": links.pop("url"), **links}

    def _pairing_links(self, way: Listening) -> Json:
        reach, code = self._front.listeners.reach(way), self._front.paired.new_code
        return {
            "url": f"{reach.origin}/?pair={code()}",
            "phone_url": reach.phone and f"{reach.phone}/?pair={code()}",
            "proxied": [f"https://{name}/?pair={code()}" for name in way.proxies],
            "browser_url": f"{reach.local}/?pair={code()}",
        }

    async def _inbox(self, listening: Json, hold: bool) -> None:
        front, way = self._front, Listening.from_json(listening)
        is_given = way != Listening()
        if (last := front.remembered) and not way.host:  # without --host, reuse the last options
            host = None if way.phone else last.host
            way = Listening(host, way.port, way.phone or last.phone, way.proxies or last.proxies)
        try:
            notes = await front.listen(way, alone=is_given)
        except ReviewError:
            await self._resume_listening()
            raise
        front.remembered = way._replace(port=None)  # server.json stores the port separately
        front.is_kept = front.is_kept or not hold
        notes += front.listeners.reach(way).notes
        self._send({**self._pairing_links(way), "notes": notes})
        if hold:
            await self._first_of(front.stopped_by_command.wait())
            self._send({"ended": True})

    async def _stop(self, key: str | None) -> None:
        front = self._front
        if key is None:
            front.is_kept = False
            front.stopped_by_command.set()
            await asyncio.gather(*map(front.reviews.close, list(front.reviews.open)))
            self._send({"stopped": True})
            # Give commands that wait in the foreground time to be told that the server has stopped.
            await asyncio.sleep(0.01)
            front.ending.set()
        else:
            self._send({"stopped": await front.reviews.close(key)})
            await self._resume_listening()

    async def _resume(self, environments: dict[str, dict[str, str]]) -> None:
        for key, environment in environments.items():
            await self._front.reviews.give_environment(key, environment)
        await self._resume_listening()
        self._send({})

    async def _retire(self, build: int) -> None:
        """Exits for an upgrade, first sending the caller each review's environment variables.

        Does nothing unless the caller's `build` is newer: another command may have just upgraded.
        """
        is_older = build > record.BUILD
        reviews = self._front.reviews.open.items() if is_older else ()
        known = {key: each.launch.environment for key, each in reviews if each.launch.environment}
        self._send({"environments": known})
        if is_older:
            self._front.ending.set()

    async def _resume_listening(self) -> None:
        """Reopens the HTTP ports after a restart, if reviews or the inbox need them."""
        front = self._front
        if (front.reviews.open or front.is_kept) and not front.listeners.ways:
            with suppress(ReviewError):
                await front.listen(Listening())

    async def _hold(self, review: OpenReview) -> None:
        """Closes the review when the `serve` command exits, or tells `serve` if it closes first."""
        await self._first_of(asyncio.shield(review.closed))
        if not review.closed.done():
            await self._front.reviews.close(review.key)
        elif failure := review.closed.result():
            self._send({"error": failure, "is_bad_input": False})
        else:
            self._send({"ended": True})

    async def _first_of(self, event: Awaitable[Any]) -> None:
        """Waits until `event` happens or the calling command disconnects."""

        async def command_ends() -> None:
            with suppress(ConnectionError):
                await self._reader.read()

        waits = [asyncio.ensure_future(event), asyncio.ensure_future(command_ends())]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for each in waits:
            each.cancel()

    def _send(self, message: Json) -> None:
        if not self._writer.is_closing():
            self._writer.write(json.dumps(message).encode() + b"\n")


def _info(origin: str, opened: Opened) -> ServerInfo:
    scheme, _, rest = origin.partition("://")
    address = parse_authority(rest)
    assert address and address.port
    return ServerInfo(
        os.getpid(), address.name, address.port, time.time(), opened.agent, opened.agent_url, scheme
    )
