"""`--background`: runs the same command again, detached, and returns once it is ready."""

import os
import subprocess
import sys
import tempfile
from functools import cache
from typing import NoReturn

from reviewtool.base.errors import ReviewError

_READY_PIPE = "REVIEWTOOL_READY_FD"


@cache
def _ready_pipe() -> int | None:
    """Set in the detached process alone, and kept from whatever that starts."""
    number = os.environ.pop(_READY_PIPE, "")
    if not number.isdecimal():
        return None
    os.set_inheritable(int(number), False)
    return int(number)


def is_detached() -> bool:
    return _ready_pipe() is not None


def run_detached() -> NoReturn:
    """Prints what the detached process printed until it was ready, or until it ended."""
    listening, telling = os.pipe()
    # Not our own streams: a caller that reads them to the end would wait for the server.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            # -P: the current folder is the repository under review, and must not be imported from.
            [sys.executable, "-P", "-m", "reviewtool", *sys.argv[1:]],
            stdout=output,
            stderr=errors,
            pass_fds=[telling],
            env={**os.environ, _READY_PIPE: str(telling)},
            start_new_session=True,
        )
        os.close(telling)
        try:
            ready = os.read(listening, 1)
            status = 0 if ready else child.wait()
        except KeyboardInterrupt:
            child.terminate()
            raise
        for printed, stream in ((output, sys.stdout), (errors, sys.stderr)):
            printed.seek(0)
            stream.buffer.write(printed.read())
            stream.flush()
    if status < 0:
        raise ReviewError(f"Signal {-status} ended the server before it was ready. Try again.")
    sys.exit(status)


def report_ready() -> None:
    """Lets the command that started this one return. Does nothing in the foreground."""
    if (pipe := _ready_pipe()) is None:
        return
    sys.stdout.flush()
    sys.stderr.flush()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    os.close(nowhere)
    os.write(pipe, b".")
    os.close(pipe)
