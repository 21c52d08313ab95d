"""Tests wait for an event. A time limit only turns a hang into a failure."""

import time

PATIENCE = 60


def until(condition):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result
