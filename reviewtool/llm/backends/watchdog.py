"""Kills a model's subprocess and deletes its temporary folder if reviewtool itself is killed."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The watchdog's script. It waits for its stdin to close, which happens when reviewtool dies.
_SCRIPT = """\
import contextlib, os, shutil, signal, sys
sys.stdin.read()
with contextlib.suppress(OSError):
    os.killpg(int(sys.argv[1]), signal.SIGKILL)
shutil.rmtree(sys.argv[2], ignore_errors=True)
"""


@contextmanager
def watched(group: int, folder: Path) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-IS", "-c", _SCRIPT, str(group), str(folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()
