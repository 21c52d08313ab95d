"""Runs functions in forked processes, which start in milliseconds.

A process with threads cannot safely fork. So the main process forks once, before it has any, and
that child, the fork server, forks all the others.
"""

import asyncio
import gc
import logging
import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.server.workers.channel import Channel, receive_now, send_now
from reviewtool.server.workers.warm_up import warm_up

# The fork server preloads modules only after idling this long, so as not to slow a page load.
_QUIET_SECONDS = 2.5
_EXIT_SECONDS = 3
_logger = logging.getLogger(__name__)


class Continued(NamedTuple):
    """Returned by a forked function to keep running: `result` is sent, then `then(socket)` runs."""

    result: object
    then: Callable[[socket.socket], None]


class Forked(NamedTuple):
    pid: int
    channel: Channel
    result: Any

    def kill(self) -> None:
        """Kills the process. Unsafe once the channel has closed, as the pid may be reused."""
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)


class Forks:
    def __init__(self, not_inherited: socket.socket) -> None:
        self._orders, theirs = socket.socketpair()
        if os.fork() == 0:
            not_inherited.close()
            self._orders.close()
            _run_job(_next_child(theirs))
        theirs.close()
        self._orders.setblocking(False)
        self._ordering = asyncio.Lock()
        self.on_failure: Callable[[], None] = lambda: None

    async def start(
        self, function: Callable[..., object], *args: object, environment: Mapping[str, str] | None
    ) -> Forked:
        """Calls `function` in a new process, and waits for its result. The channel is left open.

        If `environment` is None, the process keeps the server's environment variables.
        """
        ours, theirs = socket.socketpair()
        with theirs:
            pid = await asyncio.shield(self._fork(theirs))
        channel = await Channel.over(ours)
        channel.send((function, args, environment))
        try:
            outcome = await channel.receive()
        except asyncio.CancelledError:
            Forked(pid, channel, None).kill()
            channel.close()
            raise
        if outcome and outcome[0] is None:
            return Forked(pid, channel, outcome[1])
        channel.close()
        if outcome is None:
            raise ReviewError("The process for this review ended early. It may be out of memory.")
        raise outcome[0](outcome[1])

    async def run(
        self, function: Callable[..., object], *args: object, environment: Mapping[str, str] | None
    ) -> Any:
        forked = await self.start(function, *args, environment=environment)
        forked.channel.close()
        return forked.result

    async def _fork(self, connection: socket.socket) -> int:
        async with self._ordering:
            reply = b""
            with suppress(ConnectionError):
                socket.send_fds(self._orders, [b"."], [connection.fileno()])
                reply = await asyncio.get_running_loop().sock_recv(self._orders, 8)
        if not reply:
            self.on_failure()
            raise ReviewError("The server lost a process, and is ending. Run the command again.")
        if not (pid := int.from_bytes(reply)):
            raise ReviewError("The system refused to start a process. Close some programs.")
        return pid


def _next_child(orders: socket.socket) -> socket.socket:
    """Runs the fork server. It returns only in each new child, with that child's socket."""
    # Ignoring SIGCHLD makes the system reap children, so none becomes a zombie.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    steps, quiet = warm_up(), _QUIET_SECONDS
    # Run the first preloading step now, while the main process is still starting.
    next(steps)
    while True:
        while not select.select([orders], [], [], quiet)[0] and next(steps, False):
            quiet = 0
        quiet = _QUIET_SECONDS
        _, descriptors, _, _ = socket.recv_fds(orders, 1, 1)
        if not descriptors:
            os._exit(0)
        # Freeze the heap, or garbage collection in a child would copy the pages that it shares.
        gc.freeze()
        try:
            pid = os.fork()
        except OSError:
            orders.send(bytes(8))
        else:
            if pid == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                orders.close()
                os.set_inheritable(descriptors[0], False)
                return socket.socket(fileno=descriptors[0])
            orders.send(pid.to_bytes(8))
        os.close(descriptors[0])


def _run_job(connection: socket.socket) -> NoReturn:
    with suppress(EOFError, ConnectionError):  # these mean that the main process has exited
        function, args, environment = receive_now(connection)
        if environment is not None:
            os.environ.clear()
            os.environ.update(environment)
        try:
            result = function(*args)
        except Exception as error:
            send_now(connection, _failure(error))
        else:
            send_now(connection, (None, result.result if isinstance(result, Continued) else result))
            if isinstance(result, Continued):
                result.then(connection)
    # Force the exit if it hangs, as when a thread is still waiting for git.
    signal.alarm(_EXIT_SECONDS)
    sys.exit(0)  # unlike os._exit, this runs the clean-up that removes temporary files


def _failure(error: Exception) -> tuple[type[ReviewError], str]:
    if isinstance(error, ReviewError):
        return BadInput if isinstance(error, BadInput) else ReviewError, str(error)
    if isinstance(error, OSError):
        return ReviewError, f"{error}. Mend that and try again."
    _logger.error("A job failed", exc_info=error)
    return ReviewError, (
        f"Unexpected {type(error).__name__}: {error}. This is a fault in reviewtool: report it "
        "with `reviewtool feedback`."
    )
