"""Tells linear work from quadratic where there is nothing to count, as inside a regex."""

import gc
import time

_SCALE = 25
_LEEWAY = 5  # linear work then passes, and quadratic work fails, by the same factor
_TOO_SHORT_TO_TELL = 0.1


def in_linear_time(work, size):
    """Returns `work(size)`. Its yardstick is a smaller size, so no machine is too slow."""
    work(size // _SCALE // 2)  # whatever is done only once
    small, _ = _timed(work, size // _SCALE)
    large, result = _timed(work, size)
    assert large < small * _SCALE * _LEEWAY + _TOO_SHORT_TO_TELL, (small, large)
    return result


def _timed(work, size):
    """Leaves out other threads and processes, and the garbage of earlier tests."""
    gc.disable()
    try:
        started = time.thread_time()
        result = work(size)
        return time.thread_time() - started, result
    finally:
        gc.enable()
