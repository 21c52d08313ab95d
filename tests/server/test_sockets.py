from contextlib import ExitStack

import pytest

from reviewtool.base.errors import ReviewError
from reviewtool.server.network import sockets


@pytest.fixture
def listen():
    with ExitStack() as opened:

        def listen(port=None, last_port=None):
            (listener,) = sockets.listen(["127.0.0.1"], port, last_port)
            return opened.enter_context(listener)

        yield listen


def port_of(listener):
    return listener.getsockname()[1]


def test_a_busy_default_or_last_port_moves_on_to_a_free_one(listen, monkeypatch):
    default, last = port_of(listen(0)), port_of(listen(0))
    monkeypatch.setattr(sockets, "DEFAULT_PORT", default)
    assert port_of(listen(last_port=last)) not in (default, last)


def test_a_busy_port_that_was_asked_for_is_an_error(listen):
    with pytest.raises(ReviewError, match=r"already in use.*another --port"):
        listen(port_of(listen(0)))
