"""Opens and closes listening sockets as commands ask, and as the machine's network changes.

A "way" is one command's listening options, a `Listening`. The server can have several at once.
"""

import asyncio
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from starlette.types import ASGIApp

from reviewtool.base.errors import ReviewError
from reviewtool.base.http_client import Authority, is_loopback
from reviewtool.server.network.addresses import interfaces, phone_address, tailnet_addresses
from reviewtool.server.network.hosts import Hosts, is_every_address, named_host
from reviewtool.server.network.listener import Listener
from reviewtool.server.network.sockets import listen, require_own
from reviewtool.server.network.tailscale import TailnetProxy, start_proxy
from reviewtool.server.record import LOOPBACK, Listening

if TYPE_CHECKING:
    from reviewtool.server.network.certificates import Certificate

NETWORK_CHECK_SECONDS = 30.0
_IN_TAILNET = "The link works on any device in your tailnet."
_UNENCRYPTED = (
    "The link is unencrypted: anyone who can watch this network's traffic can read the code and "
    "take the token. Add --phone to encrypt it."
)
_SELF_SIGNED = (
    "The link is encrypted with reviewtool's own certificate, so the phone warns once that the "
    "connection is not private. In Safari, tap Show Details, then visit this website. In Chrome, "
    "tap Advanced, then Proceed. The certificate's SHA-256 fingerprint is {}."
)


class Endpoint(NamedTuple):
    host: str
    port: int


class Reach(NamedTuple):
    """The server's base URLs for one command's --host/--port options, and advice to print."""

    origin: str
    local: str  # the origin for a browser on this machine
    phone: str | None
    notes: list[str]


class _Route(NamedTuple):
    """The address, certificate and proxy used for one command's --host, --port and --phone."""

    bound: Endpoint
    linked: str  # the host name or address to put in links
    notes: Sequence[str] = ()
    certificate: "Certificate | None" = None
    proxy: TailnetProxy | None = None


class Listeners:
    def __init__(self, last_port: int | None, *, websockets: bool = False) -> None:
        self.app: ASGIApp | None = None
        # The listening options of every command so far, including any that now cannot be bound.
        self.ways: list[Listening] = []
        self.port = last_port
        self.hosts = Hosts()
        self.on_network_change: Callable[[], None] = lambda: None
        self._websockets = websockets
        self._routes: dict[Listening, _Route] = {}
        self._problems: dict[Listening, str] = {}
        self._open: dict[Endpoint, Listener] = {}
        self._proxies: dict[int, TailnetProxy] = {}
        self._others: list[Listeners] = []
        self._changing = asyncio.Lock()
        self._following: asyncio.Task[None] | None = None

    @property
    def local_origin(self) -> str:
        return f"http://{Authority(LOOPBACK, self.port)}"

    @property
    def phone_origin(self) -> str | None:
        """The origin at which a phone can reach the server, if any.

        Prefers HTTPS, and then the earliest address, since a phone's sign-in is tied to one origin.
        """
        origins = [origin for way in self.ways if (origin := self.reach(way).phone)]
        return max(origins, key=lambda origin: origin.startswith("https:"), default=None)

    async def listen(self, asked: Listening, earlier: Sequence[Listening] = ()) -> list[str]:
        """Listens on the `asked` and `earlier` addresses only, and returns warnings.

        If `asked` cannot be bound, this raises and nothing changes. An `earlier` address that
        cannot be bound is retried periodically.
        """
        async with self._changing:
            # Existing links use the earlier port, so it stays the main one. --port adds a second.
            first = asked._replace(port=None) if earlier and self.port else asked
            notes = [] if self._open else self._choose_port(first)
            asked = asked._replace(port=asked.port or None)
            before = self.ways, self.port
            self.ways = list(dict.fromkeys([*earlier, asked]))
            self.port = self.port if earlier else asked.port or self.port
            await self._apply(asked)
            if asked in self._problems and (asked.port or asked not in earlier):
                problem = self._problems[asked]
                self.ways, self.port = before
                await self._apply()
                raise ReviewError(problem)
            self._following = self._following or asyncio.create_task(self._follow_network())
        self._others = [other for other in self._others if other.ways]
        for other in self._others:
            await self._share_ways_with(other)
        said = dict.fromkeys(self._problems.values())
        return notes + [f"The server is not listening as it did before. {each}" for each in said]

    async def beside(self, app: ASGIApp) -> "Listeners":
        """Serves another app, with WebSockets, on a second port of the same addresses.

        Returns that app's listeners, whose `port` is the one chosen. The caller must close them.
        """
        other = Listeners(None, websockets=True)
        other.app = app
        other._choose_port(Listening(port=0))
        await self._share_ways_with(other)
        self._others.append(other)
        return other

    def reach(self, way: Listening) -> Reach:
        route = self._routes.get(way._replace(port=way.port or None))
        route = route or _Route(Endpoint(LOOPBACK, self.port or 0), LOOPBACK)
        scheme = "https" if route.certificate or route.proxy else "http"
        origin = f"{scheme}://{Authority(route.linked, route.bound.port)}"
        proxied = next((f"https://{name}" for name in way.proxies), None)
        phone = proxied if is_loopback(route.linked) else origin
        return Reach(origin, self.local_origin, phone, list(route.notes))

    async def close(self) -> None:
        for other in self._others:
            await other.close()
        async with self._changing:
            if self._following:
                self._following.cancel()
            self.ways, self._following = [], None
            await self._apply()

    async def _share_ways_with(self, other: "Listeners") -> None:
        await other.listen(Listening(), [way._replace(port=None, proxies=()) for way in self.ways])

    async def _follow_network(self) -> None:
        """Updates the sockets periodically, since the network or a certificate may change."""
        while True:
            await asyncio.sleep(NETWORK_CHECK_SECONDS)
            async with self._changing:
                before = self.phone_origin
                await self._apply()
            if self.phone_origin != before:
                self.on_network_change()

    def _choose_port(self, asked: Listening) -> list[str]:
        hosts, last = [LOOPBACK], self.port
        with suppress(ReviewError):  # if the address is unusable, `_apply` reports that later
            require_own(host := _host_for(asked))
            both = [Endpoint(host, 0), Endpoint(LOOPBACK, 0)]
            hosts = [each.host for each in _without_overlaps(both)]
        sockets = listen(hosts, asked.port, last)
        self.port = port = sockets[0].getsockname()[1]
        for host, each in zip(hosts, sockets, strict=True):
            self._start(Endpoint(host, port), each)
        if last and asked.port is None and port != last:
            return [f"Port {last} is in use, so earlier links, tabs and pairings do not work here."]
        return []

    async def _apply(self, asked: Listening | None = None) -> None:
        """Opens the sockets that are needed on the current network, and closes all others."""
        routes, problems = {}, {}
        for way in self.ways:
            try:
                routes[way] = await self._route(way, is_asked=way == asked)
            except ReviewError as error:
                problems[way] = str(error)
        while failed := await self._open_for(routes):
            problems |= failed
            routes = {way: route for way, route in routes.items() if way not in failed}
        for endpoint, listener in self._open.items():
            own = [r for r in routes.values() if _covers(endpoint, r.bound) and not r.proxy]
            listener.tls = next((r.certificate.context for r in own if r.certificate), None)
            listener.plain_hosts = {
                listener.address if route.bound == endpoint else route.bound.host
                for route in own
                if not route.certificate
            }
        used = [route.proxy for route in routes.values()]
        for port in [port for port, proxy in self._proxies.items() if proxy not in used]:
            await self._proxies.pop(port).close()
        self._routes, self._problems = routes, problems
        self.hosts = Hosts(
            [host for route in routes.values() for host in (route.bound.host, route.linked)],
            (named_host(name, "--allow-host") for way in self.ways for name in way.proxies),
        )

    async def _route(self, way: Listening, *, is_asked: bool) -> _Route:
        port, last, notes = way.port or self.port or 0, self._routes.get(way), []
        if way.phone and not way.host:
            # Asking Tailscale for HTTPS starts a process, so do not ask again if HTTPS was
            # unavailable last time and this machine's address has not changed.
            is_settled = last and not last.proxy and last.linked == _phone_address()
            try:
                if (is_asked or not is_settled) and (proxy := await self._proxy(port)):
                    return _Route(Endpoint(LOOPBACK, port), proxy.name, [_IN_TAILNET], proxy=proxy)
            except ReviewError as error:
                notes.append(str(error))
        linked = host = _host_for(way)
        bound = Endpoint(host, port)
        if way.host:
            # Recheck the address, since a socket gives no error if the machine loses it.
            require_own(host)
        if is_every_address(host):  # a link cannot use 0.0.0.0 or ::, so pick a real address
            linked = (way.phone and _phone_address()) or ("::1" if ":" in host else LOOPBACK)
        if is_loopback(host):
            return _Route(bound, linked)
        if host in tailnet_addresses(interfaces()):
            return _Route(bound, linked, [*notes, _IN_TAILNET])
        if not way.phone:
            return _Route(bound, linked, [_UNENCRYPTED])
        if (
            last
            and last.certificate
            and last.certificate.is_current
            and last[:2] == (bound, linked)
        ):
            return last
        # Imported late, since cryptography loads slowly.
        from reviewtool.server.network.certificates import Certificate

        certificate = Certificate(linked)
        notes.append(_SELF_SIGNED.format(certificate.fingerprint))
        return _Route(bound, linked, notes, certificate)

    async def _proxy(self, port: int) -> TailnetProxy | None:
        if port in self._proxies and not self._proxies[port].is_running:
            await self._proxies.pop(port).close()
        if port not in self._proxies and (started := await start_proxy(port)):
            self._proxies[port] = started
        return self._proxies.get(port)

    async def _open_for(self, routes: dict[Listening, _Route]) -> dict[Listening, str]:
        """Listens only on `routes` and loopback. If a bind fails, returns its error by route."""
        bound = [route.bound for route in routes.values()]
        ports = [self.port or 0, *(each.port for each in bound)] if self.ways else []
        wanted = _without_overlaps([*(Endpoint(LOOPBACK, port) for port in ports), *bound])
        for endpoint in [each for each in self._open if each not in wanted]:
            await self._open.pop(endpoint).close()
        for endpoint in [each for each in wanted if each not in self._open]:
            try:
                self._start(endpoint, listen([endpoint.host], endpoint.port, None)[0])
            except ReviewError as error:
                return {
                    way: str(error)
                    for way, route in routes.items()
                    if route.bound == endpoint or Endpoint(LOOPBACK, route.bound.port) == endpoint
                }
        return {}

    def _start(self, endpoint: Endpoint, listening: socket.socket) -> None:
        assert self.app
        self._open[endpoint] = Listener(listening, self.app, websockets=self._websockets)


def _host_for(way: Listening) -> str:
    host = way.host or (phone_address(interfaces()) if way.phone else LOOPBACK)
    return LOOPBACK if host == "localhost" else host


def _phone_address() -> str | None:
    with suppress(ReviewError):
        return phone_address(interfaces())
    return None


def _covers(listening: Endpoint, other: Endpoint) -> bool:
    return listening == other or (listening.port == other.port and is_every_address(listening.host))


def _without_overlaps(endpoints: Sequence[Endpoint]) -> list[Endpoint]:
    """Drops duplicates, and endpoints whose port is already covered by one on 0.0.0.0 or ::."""
    wide = {each.port: each for each in endpoints if is_every_address(each.host)}
    return list(dict.fromkeys(wide.get(each.port, each) for each in endpoints))
