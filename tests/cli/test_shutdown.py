import subprocess
import sys

import pytest

STOPPED = """
import signal, threading
from reviewtool.cli.launch import shutdown
shutdown._CLEAN_UP_SECONDS = 0.2
with shutdown.until_stopped():
    try:
        signal.raise_signal(signal.SIGTERM)
    {then}
    threading.Event().wait()
"""


@pytest.mark.parametrize(
    "then",
    ["finally: threading.Event().wait()", "except BaseException: pass"],
    ids=["the clean-up is stuck", "the interruption is swallowed"],
)
def test_a_signal_ends_the_process_even_if(then):
    code = STOPPED.format(then=then)
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=20)
    assert (done.returncode, done.stderr) == (1, b"")
