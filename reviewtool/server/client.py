"""The client with which commands and hooks call the server, starting or upgrading it if needed.

A call is one line of JSON over a Unix socket, and so is its reply. This module has few imports,
since every command would wait for them.
"""

import json
import os
import re
import signal
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from reviewtool.base.errors import BadInput, Confined, ReviewError
from reviewtool.server import record
from reviewtool.server.record import BUILD, LOCK, SOCKET, Listening, read_record, server_folder
from reviewtool.store.durable import StoreError, make_folder
from reviewtool.store.locks import holding, is_held, process_space

Json = dict[str, Any]

_ATTEMPTS = 3
_STOP_SECONDS = 10.0
# The environment variables that the server inherits. It outlives the command that starts it and
# serves other reviews too, so it must not get that command's API keys.
_INHERITED = (
    "PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TZDIR|TMPDIR|XDG_.*|PYTHON[A-Z0-9]+|"
    "LD_LIBRARY_PATH|DBUS_SESSION_BUS_ADDRESS|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|"
    "GIT_EXEC_PATH|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(?i:(HTTPS?|NO)_PROXY)"
)


class Call:
    """One call to the server: its reply, and the connection, kept open for later messages."""

    def __init__(self, connection: socket.socket) -> None:
        self.reply: Json = {}
        self._connection = connection
        self._lines = connection.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Closes the connection. If the server exits as a result, this waits until it has."""
        with self._connection, self._lines, suppress(OSError):
            self._connection.shutdown(socket.SHUT_WR)
            self._connection.settimeout(_STOP_SECONDS)
            while self._connection.recv(4096):
                pass

    def receive(self) -> Json | None:
        """Returns the server's next message, or None if it has disconnected. Raises on an error."""
        try:
            line = self._lines.readline()
        except ConnectionError:
            return None
        message: Json | None = json.loads(line) if line.endswith(b"\n") else None
        if message and "error" in message:
            raise (BadInput if message["is_bad_input"] else ReviewError)(message["error"])
        return message


def open_review(
    start: Path,
    *,
    review_id: str | None = None,
    target: Mapping[str, Any] | None = None,
    fresh: bool = False,
    agent: str | None = None,
    model: str | None = None,
    with_quiz: bool = False,
    page: str | None = None,
    with_inbox: bool = False,
    listening: Listening | None = None,
    hold: bool = False,
) -> Call:
    """Asks the server to open a review. `target` says what to review, as `TargetOptions` fields.

    With `hold`, the server closes the review when this call's connection closes.
    """
    fields = dict(target or {})
    if fields.get("patch") is not None:
        # JSON cannot hold bytes, and latin-1 maps each byte to one character.
        fields["patch"] = fields["patch"].decode("latin-1")
    request: Json = {"start": str(start.absolute()), "review_id": review_id, "target": fields}
    request |= {"fresh": fresh, "agent": agent, "model": model, "with_quiz": with_quiz}
    return call(
        "open",
        request=request,
        environment=dict(os.environ),
        page=page,
        listening=(listening or Listening())._asdict(),
        hold=hold,
        with_inbox=with_inbox,
    )


def call(action: str, *, seconds: float | None = None, **arguments: object) -> Call:
    """Sends `action`, such as "open" or "stop", to the server. Use the result in `with`."""
    if _is_outdated(read_record()):
        _replace_server()
    return _call(action, arguments, seconds)


def revive() -> None:
    """Restarts a server that crashed, or replaces an outdated one. Errors are ignored."""
    last = read_record()
    if record.has_work(last) and (_is_outdated(last) or not is_running()):
        with suppress(ReviewError, OSError), call("resume", environments={}):
            pass


def is_running() -> bool:
    return is_held(server_folder() / LOCK)


def stop(key: str | None) -> bool:
    """Closes review `key`, or ends the server if it is None. Returns whether anything stopped."""
    if not (is_running() or record.has_work(read_record())):
        return False
    try:
        stopping = call("stop", seconds=_STOP_SECONDS, key=key)
    except TimeoutError:
        # Killing the hung server is safe: its state is on disk, and the next one restores it.
        _kill_server()
        stopping = call("stop", key=key)
        stopping.reply["stopped"] = True
    with stopping:
        return bool(stopping.reply["stopped"])


def _call(action: str, arguments: Json, seconds: float | None) -> Call:
    # Retry, since the server may be exiting, after its last review closed, just as we call it.
    for _ in range(_ATTEMPTS):
        with _proof() as proof:
            connection = _connect()
            connection.settimeout(seconds)
            made = Call(connection)
            message = {"proof": proof, "action": action, "arguments": arguments}
            try:
                with suppress(ConnectionError):
                    connection.sendall(json.dumps(message).encode() + b"\n")
                reply = made.receive()
            except ReviewError:
                made.__exit__()
                raise
        if reply is not None:
            connection.settimeout(None)
            made.reply = reply
            return made
        made.__exit__()
    raise ReviewError(
        f"The server ended without an answer. {server_folder() / 'server.log'} says why; "
        "`reviewtool feedback` packs it into a report."
    )


def proof_file(proof: str) -> Path:
    """Returns the path of `_proof`'s file. The secret is hashed, as others can list the folder."""
    return server_folder() / f"call-{sha256(proof.encode()).hexdigest()}"


@contextmanager
def _proof() -> Iterator[str]:
    """Creates a temporary file that proves that the caller can write to the data folder.

    The server requires it, because a sandboxed program may be able to reach the socket.
    """
    proof = os.urandom(16).hex()
    try:
        make_folder(server_folder())
        proof_file(proof).touch()
    except (OSError, StoreError) as error:
        raise Confined(f"{server_folder()} cannot be written from here.") from error
    try:
        yield proof
    finally:
        proof_file(proof).unlink(missing_ok=True)


def _connect() -> socket.socket:
    from reviewtool.server.sandbox import check_sandbox

    if connection := _dial():
        return connection
    if warning := check_sandbox():
        print(warning, file=sys.stderr)
    busy = StoreError("Another command has been starting the server for 30 s. End it.")
    with holding(server_folder() / "start.lock", 30, busy):
        if connection := _dial():
            return connection
        # Create the listening socket here and pass it to the server. The connection then waits in
        # its backlog, so we need not poll for the server to start.
        with socket.socket(socket.AF_UNIX) as listener, _inside(server_folder()):
            Path(SOCKET).unlink(missing_ok=True)
            listener.bind(SOCKET)
            listener.listen()
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(SOCKET)
            inherited = {k: v for k, v in os.environ.items() if re.fullmatch(_INHERITED, k)}
            spawn_server(listener, inherited)
        return connection


def _dial() -> socket.socket | None:
    try:
        with socket.socket(socket.AF_UNIX) as connection, _inside(server_folder()):
            connection.connect(SOCKET)
            return connection.dup()
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    except PermissionError as error:
        raise Confined("This runs in a sandbox that forbids calling the server.") from error


@contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """Temporarily changes into `folder`, since a Unix socket's path is limited to ~100 bytes."""
    here = os.open(".", os.O_RDONLY)
    try:
        os.chdir(folder)
        yield
    finally:
        os.fchdir(here)
        os.close(here)


def spawn_server(listener: socket.socket, environment: dict[str, str]) -> None:
    import subprocess

    with (server_folder() / "server.log").open("ab") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "reviewtool.server"],
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=log,
            env=environment,
            start_new_session=True,
        )


def _is_outdated(last: Json) -> bool:
    return bool(last.get("build", BUILD) < BUILD and is_running())


def _replace_server() -> None:
    """Restarts an outdated server, and passes each review's environment variables to the new one.

    Those variables may hold API keys, so they exist only in the old server's memory.
    """
    environments = {}
    try:
        with _call("retire", {"build": BUILD}, _STOP_SECONDS) as retired:
            environments = retired.reply["environments"]
    except TimeoutError:
        _kill_server()
    with _call("resume", {"environments": environments}, None):
        pass


def _kill_server() -> None:
    last = read_record()
    pid = last.get("pid", 0)
    if not (is_running() and pid > 0 and last.get("process_space") == process_space()):
        raise ReviewError(
            f"The server, process {pid}, does not answer. It runs outside this sandbox or "
            "container, so stop it there."
        )
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
