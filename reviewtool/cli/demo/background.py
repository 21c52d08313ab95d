"""Implements `demo --background` by forking, so that the demo's scripted agent keeps running."""

import os
import signal
import sys
from collections.abc import Callable

from reviewtool.base.errors import ReviewError
from reviewtool.cli.launch.directions import say


def detach() -> Callable[[str], None]:
    """Forks into the background. The child gets a callback to call once the demo is ready.

    The callback prints how to stop the demo and lets the parent exit. The parent never returns.
    """
    waiting, ready = os.pipe()
    if child := os.fork():
        os.close(ready)
        try:
            status = (
                0 if os.read(waiting, 1) else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            )
        except KeyboardInterrupt:
            os.kill(child, signal.SIGTERM)
            raise
        if status < 0:
            raise ReviewError(f"Signal {-status} ended the demo before it was ready. Try again.")
        sys.exit(status)
    os.setsid()

    def report_ready(stop_command: str) -> None:
        say(f"To stop: {stop_command}")
        # Close our streams, or a caller that reads them to the end would wait until the demo stops.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        os.write(ready, b".")

    return report_ready
