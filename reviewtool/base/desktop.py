"""Detects whether there is a local desktop, and opens its browser."""

import os
import subprocess
import sys
from contextlib import suppress


def is_over_ssh() -> bool:
    return any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"))


def open_browser(url: str) -> None:
    """Open the URL if there is a desktop. It runs detached, since some browsers block."""
    desktop = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    if sys.platform == "darwin" or any(map(os.environ.get, desktop)):
        with suppress(OSError):
            subprocess.Popen(
                [sys.executable, "-P", "-S", "-m", "webbrowser", "-t", url],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
