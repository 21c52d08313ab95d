"""Checks the Host and Origin headers of requests against the server's own names."""

import re
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address

from reviewtool.base.errors import BadInput
from reviewtool.base.http_client import Authority

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_-][a-z0-9_.-]*?)\.?)(?::([0-9]{1,5}))?")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def as_address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def is_every_address(name: str) -> bool:
    address = as_address(name)
    return address is not None and address.is_unspecified


def parse_authority(text: str) -> Authority | None:
    """Parses NAME, NAME:PORT or [IPV6]:PORT. Returns None for anything else."""
    match = _AUTHORITY.fullmatch(text.lower()) if len(text) < 300 else None
    if match is None or (match[1] and as_address(match[1]) is None):
        return None
    name = match[1] or match[2]
    return Authority(str(as_address(name) or name), int(match[3]) if match[3] else None)


def named_host(text: str, option: str) -> Authority:
    """Reads a host from the command line, where people also paste a URL or a bare IPv6 address."""
    bare = re.sub(r"(?i)^https?://", "", text.strip()).rstrip("/")
    address = as_address(bare)
    authority = Authority(str(address)) if address else parse_authority(bare)
    if authority is None:
        raise BadInput(
            f"{option} takes one host name or address, such as box.example.ts.net, "
            f"not {text!r:.80}."
        )
    return authority


class Hosts:
    """The host names that the server answers to. Refusing all others prevents DNS rebinding."""

    def __init__(self, own: Collection[str] = (), proxies: Iterable[Authority] = ()) -> None:
        self._proxies = tuple(proxies)
        self._names = {*_LOOPBACK_NAMES, *own, *(proxy.name for proxy in self._proxies)}
        self._any_address = any(map(is_every_address, own))

    def allows(self, host: Authority) -> bool:
        """Whether this Host header is accepted. Its port is ignored, as a tunnel may change it."""
        return host.name in self._names or (self._any_address and bool(as_address(host.name)))

    def is_own_origin(self, origin: str, host: Authority) -> bool:
        scheme, _, rest = origin.partition("://")
        sender, default = parse_authority(rest), _DEFAULT_PORTS.get(scheme)
        if sender is None or default is None:
            return False
        # Some reverse proxies rewrite Host to the server's address, so accept the proxies' own
        # names as origins too.
        return any(
            (own.name, own.port or default) == (sender.name, sender.port or default)
            for own in (host, *self._proxies)
        )
