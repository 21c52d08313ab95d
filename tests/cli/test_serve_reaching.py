import io

import pytest
import segno

from reviewtool.cli.launch import directions
from reviewtool.cli.launch.options import ServerOptions

REPLY = {"url": "http://127.0.0.1:7878/?token=T", "browser_url": "http://127.0.0.1:7878/?ticket=C"}


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setattr(directions, "open_browser", (opened := []).append)
    return opened


def test_phone_shows_the_phones_link_as_a_qr_code(capsys, opened):
    link, drawing = "https://box.example/?token=T", io.StringIO()
    directions.announce({**REPLY, "phone_url": link}, ServerOptions(phone=True))
    segno.make_qr(link, error="l").terminal(drawing, compact=True, border=2)
    assert drawing.getvalue() in capsys.readouterr().err


def test_phone_on_loopback_alone_says_that_it_is_out_of_reach(capsys, opened):
    directions.announce(REPLY, ServerOptions(phone=True))
    assert "only through a tunnel" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("over_ssh", "no_open", "opens"), [(False, False, 1), (False, True, 0), (True, False, 0)]
)
def test_over_ssh_it_says_how_to_connect_and_opens_no_browser(
    monkeypatch, capsys, opened, over_ssh, no_open, opens
):
    if over_ssh:
        monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.2 22")
    directions.announce(REPLY, ServerOptions(no_open=no_open))
    assert ("ssh -N -L 7878:127.0.0.1:7878 " in capsys.readouterr().err) == over_ssh
    assert opened == [REPLY["browser_url"]] * opens
