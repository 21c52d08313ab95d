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


# The signal comes just as the main thread, which alone runs handlers, is at an awkward place.
SERVER = """
import signal, sys, threading
from reviewtool.cli import main
from reviewtool.store.store import Store

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def in_a_finalizer(store):
    Garbage()

def on_taking_a_lock(store):
    def enter(condition):
        condition.acquire()
        if threading.current_thread() is threading.main_thread():
            threading.Condition.__enter__ = usual
            signal.raise_signal(signal.SIGTERM)
    usual, threading.Condition.__enter__ = threading.Condition.__enter__, enter
    event = threading.Event()
    try:
        event.wait(0)
    finally:
        event.wait(0)

Store.tidy = globals()[sys.argv.pop()]
main()
"""


@pytest.mark.parametrize("moment", ["in_a_finalizer", "on_taking_a_lock"])
def test_a_server_ends_in_good_order_wherever_the_signal_finds_it(repo, moment):
    repo.commit()
    repo.write("a.py", "a = 1\n")
    command = [sys.executable, "-c", SERVER, "serve", "--no-open", "--port", "0", moment]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True)
    assert done.stdout.startswith("READY ")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
