"""Runs a command as the shell would have, while keeping a copy of what it prints."""

import errno
import fcntl
import os
import select
import signal
import subprocess
import termios
import threading
import time
import tty
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from msgspec import Struct

from reviewtool.runs.output import Output

_CHUNK = 1 << 16
_POLL_SECONDS = 0.02
_DRAIN_SECONDS = 0.2
_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


class Finished(Struct, frozen=True):
    status: int  # the command's exit status; negative if a signal ended it
    output: str
    is_interrupted: bool = False  # reviewtool itself received a signal, such as Ctrl-C

    @property
    def exit(self) -> int:
        """The exit code as a shell reports it: 128 plus the number, for a signal."""
        return self.status if self.status >= 0 else 128 - self.status


def run_attached(command: Sequence[str], folder: Path, input_copy: IO[bytes] | None) -> Finished:
    """Runs the command, both showing and capturing its output. Saves stdin to `input_copy`."""
    # If stdout and stderr are the same file, capture them with one pipe, which keeps their order.
    shared = os.path.sameopenfile(1, 2)
    channels = {stream: _channel(stream) for stream in ([1] if shared else [1, 2])}
    stdin = None
    if input_copy and not os.isatty(0):
        stdin, feed = os.pipe()
        threading.Thread(target=_copy_input, args=(feed, input_copy), daemon=True).start()
    streams = stdin, channels[1][1], channels[1 if shared else 2][1]
    targets: dict[int, int | None] = {reader: stream for stream, (reader, _) in channels.items()}
    return _run(command, folder, streams, targets)


def run_captured(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    stdin: IO[bytes],
    seconds: float,
) -> Finished:
    """Runs the command, capturing its output without showing it. Kills it after `seconds`."""
    reader, writer = os.pipe()
    stdin.seek(0)
    streams = os.dup(stdin.fileno()), writer, writer
    return _run(command, folder, streams, {reader: None}, environment, seconds)


def _run(
    command: Sequence[str],
    folder: Path,
    streams: tuple[int | None, int, int],
    targets: dict[int, int | None],
    environment: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> Finished:
    """Runs the command with `streams` as its stdin, stdout and stderr, and captures its output.

    `targets` maps each pipe to read to the descriptor to echo it on. All the pipes are closed.
    """
    output, (stdin, stdout, stderr) = Output(), streams
    child: subprocess.Popen[bytes] | None = None

    def start(arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                arguments,
                cwd=folder,
                env=environment,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                close_fds=False,  # the command may need inherited descriptors, as for <(...)
                start_new_session=seconds is not None,
            )
        except OSError as error:
            if error.errno != errno.ENOEXEC or arguments is not command:
                raise
            return start(["/bin/sh", "-c", '"$@"', "sh", *command])  # a script with no #! line

    def send(number: int) -> None:
        if child and seconds:
            with suppress(OSError):
                os.killpg(child.pid, number)
        elif child and not (number in _FROM_KEYBOARD and _is_in_foreground()):
            child.send_signal(number)

    def give_up() -> None:
        output.add(b"\nreviewtool: stopped after %d s\n" % (seconds or 0))
        send(signal.SIGKILL)

    with _forwarding_signals(send) as received:
        try:
            child = start(command)
        except OSError as error:
            status = 127 if error.errno == errno.ENOENT else 126
            why = "command not found" if status == 127 else error.strerror
            os.write(stderr, os.fsencode(f"reviewtool: {command[0][:200]}: {why}\n"))
        for descriptor in {each for each in streams if each is not None}:
            os.close(descriptor)
        timer = threading.Timer(seconds or 0, give_up)
        if seconds:
            timer.start()
        try:
            _pass_on(targets, output, child)
            status = child.wait() if child else status
        finally:
            timer.cancel()
    return Finished(status, output.text(), bool(received))


def _channel(stream: int) -> tuple[int, int]:
    """Returns (reader, writer): a pty if `stream` is a terminal, to keep colours, else a pipe."""
    if os.isatty(stream):
        with suppress(OSError, termios.error):  # a sandbox may forbid ptys
            reader, writer = os.openpty()
            tty.setraw(writer)
            size = fcntl.ioctl(stream, termios.TIOCGWINSZ, bytes(8))
            fcntl.ioctl(writer, termios.TIOCSWINSZ, size)
            return reader, writer
    return os.pipe()


def _pass_on(
    targets: dict[int, int | None], output: Output, child: "subprocess.Popen[bytes] | None"
) -> None:
    """Captures and echoes output until the command exits, even if its children keep a pipe open."""
    reading_left = _DRAIN_SECONDS
    while targets and reading_left > 0:
        has_ended = child is None or child.poll() is not None
        began = time.monotonic()
        ready = select.select(list(targets), [], [], _POLL_SECONDS)[0]
        # After the command exits, keep reading briefly. Count only the time spent waiting for
        # output, so that none is lost when writing it out is slow.
        if has_ended:
            reading_left -= max(time.monotonic() - began, 0.001)
        for reader in ready:
            try:
                output.add(chunk := os.read(reader, _CHUNK))
                if (target := targets[reader]) is not None:
                    _write_all(target, chunk)
            # If the pty or our stdout closed, close the pipe so the command's writes fail too.
            except OSError:
                chunk = b""
            if not chunk:
                del targets[reader]
                os.close(reader)
    for reader in targets:
        os.close(reader)


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def _copy_input(feed: int, copy: IO[bytes]) -> None:
    with suppress(OSError, ValueError):
        while chunk := os.read(0, _CHUNK):
            copy.write(chunk)
            _write_all(feed, chunk)
    os.close(feed)


@contextmanager
def _forwarding_signals(send: Callable[[int], None]) -> Iterator[list[int]]:
    received: list[int] = []

    def forward(number: int, _frame: object) -> None:
        received.append(number)
        send(number)

    # Leave ignored signals alone, as under nohup, so that the command ignores them too.
    heeded = [number for number in _FORWARDED if signal.getsignal(number) != signal.SIG_IGN]
    earlier = {number: signal.signal(number, forward) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _is_in_foreground() -> bool:
    """Whether this is the terminal's foreground job, so that the command gets Ctrl-C directly."""
    for stream in (0, 1, 2):
        with suppress(OSError):
            return os.tcgetpgrp(stream) == os.getpgrp()
    return False
