"""Opens the listening sockets."""

import errno
import socket
from collections.abc import Sequence
from contextlib import ExitStack

from reviewtool.base.errors import BadInput, ReviewError

DEFAULT_PORT = 7878
_NEXT_PORTS = 100


def listen(hosts: Sequence[str], port: int | None, last_port: int | None) -> list[socket.socket]:
    """Opens a listening socket for each host, all on the same port.

    If `port` is given, only that port is tried; 0 lets the system choose. If it is None, this tries
    `last_port`, then the ports from 7878 up, then any free port.
    """
    usual = [last_port] if last_port else []
    usual += range(DEFAULT_PORT, DEFAULT_PORT + _NEXT_PORTS)
    # Try port 0 several times, since a port that is free on one host may be busy on the next.
    for candidate in [port] if port else [*(usual if port is None else []), 0, 0, 0]:
        try:
            return _listen_on(hosts, candidate)
        except OSError as error:
            problem = f"Cannot listen on {hosts[0]}, port {candidate}: {_reason(error)}."
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise ReviewError(f"{problem} Check the network, and try again.") from None
    raise ReviewError(f"{problem} Give another --port, or leave it out to get a free one.")


def require_own(host: str) -> None:
    """Raises unless `host` is an address of this machine."""
    try:
        with _socket_for(host) as trial:
            trial.bind((host, 0))
    except OSError as error:
        if error.errno == errno.EPERM:
            return  # a sandbox forbids listening at all, which `check_sandbox` reports
        raise BadInput(
            f"Cannot listen on {host}: {_reason(error)}. Give --host an address of this machine, "
            "or leave it out."
        ) from None


def _socket_for(host: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio sets TCP_NODELAY only on sockets that were created with an explicit IPPROTO_TCP.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)


def _listen_on(hosts: Sequence[str], port: int) -> list[socket.socket]:
    with ExitStack() as opened:
        listeners = []
        for host in hosts:
            listener = opened.enter_context(_socket_for(host))
            listeners.append(listener)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))
            listener.listen()
            port = listener.getsockname()[1]
        opened.pop_all()
        return listeners


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
