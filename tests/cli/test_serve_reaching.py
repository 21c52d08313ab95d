"""The interfaces here are made up, and nothing listens on them."""

import io
from contextlib import ExitStack
from dataclasses import replace

import pytest
import segno

from reviewtool.cli.launch import directions, startup
from reviewtool.cli.launch.options import ServerOptions
from reviewtool.review.lookup import find_review
from reviewtool.store.presence import ServerInfo
from reviewtool.web.server.sockets import listen

INTERFACES = {"wlan0": ["192.168.1.5"], "tailscale0": ["100.70.1.2"]}
LOCAL = ServerInfo(pid=1, host="127.0.0.1", bound="127.0.0.1", port=7878, started_at=0)


@pytest.fixture(autouse=True)
def made_up_interfaces(monkeypatch):
    for module in (directions, startup):
        monkeypatch.setattr(module, "interfaces", lambda: INTERFACES)


@pytest.fixture
def said(capsys):
    def said(server, **options):
        directions.give_directions(server, "TOKEN", ServerOptions(**options))
        return capsys.readouterr().err

    return said


def qr_code(url):
    drawing = io.StringIO()
    segno.make_qr(url, error="l").terminal(drawing, compact=True, border=2)
    return drawing.getvalue()


@pytest.mark.parametrize(
    ("options", "listened_on", "linked"),
    [
        ({}, ["127.0.0.1"], "127.0.0.1"),
        ({"phone": True}, ["100.70.1.2", "127.0.0.1"], "100.70.1.2"),
        ({"phone": True, "host": "192.168.1.5"}, ["192.168.1.5"], "192.168.1.5"),
        ({"phone": True, "host": "0.0.0.0"}, ["0.0.0.0"], "100.70.1.2"),
        ({"host": "0.0.0.0"}, ["0.0.0.0"], "127.0.0.1"),
        ({"host": "::"}, ["::"], "::1"),
    ],
)
def test_the_options_decide_where_it_listens_and_what_the_link_names(
    repo, monkeypatch, options, listened_on, linked
):
    asked = []

    def on_loopback(hosts, *ports):
        asked.extend(hosts)
        return listen(["127.0.0.1"], 0, None)

    monkeypatch.setattr(startup, "listen", on_loopback)
    review = find_review(repo.root, None, create="if-none")
    with ExitStack() as held:
        server, _ = startup._claim(review, "token", ServerOptions(**options), None, held)
    assert (asked, server.host) == (listened_on, linked)


@pytest.mark.parametrize(
    ("host", "note"), [("100.70.1.2", "tailnet"), ("192.168.1.5", "unencrypted")]
)
def test_phone_shows_the_link_as_a_qr_code_and_says_how_safe_it_is(said, host, note):
    text = said(replace(LOCAL, host=host, bound=host, phone=True), phone=True)
    assert qr_code(f"http://{host}:7878/?token=TOKEN") in text
    assert note in text


def test_listening_on_every_address_is_warned_of(said):
    assert "unencrypted" in said(replace(LOCAL, bound="0.0.0.0"))


def test_a_loopback_server_behind_a_proxy_shows_the_proxys_qr_code(said):
    text = said(replace(LOCAL, phone=True, proxies=("box.example",)), phone=True)
    assert qr_code("https://box.example/?token=TOKEN") in text


def test_phone_on_loopback_alone_says_that_it_is_out_of_reach(said):
    assert "only through a tunnel" in said(replace(LOCAL, phone=True), phone=True)


def test_an_ipv6_link_has_brackets():
    assert directions.link(replace(LOCAL, host="::1"), "T") == "http://[::1]:7878/?token=T"


@pytest.mark.parametrize(
    ("over_ssh", "no_open", "opens"), [(False, False, 1), (False, True, 0), (True, False, 0)]
)
def test_over_ssh_it_says_how_to_connect_and_opens_no_browser(
    repo, monkeypatch, capsys, over_ssh, no_open, opens
):
    opened = []
    monkeypatch.setattr(startup, "open_browser", opened.append)
    if over_ssh:
        monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.2 22")
    review = find_review(repo.root, None, create="if-none")
    startup._announce(review, LOCAL, "TOKEN", ServerOptions(no_open=no_open), [])
    assert ("ssh -N -L 7878:127.0.0.1:7878 " in capsys.readouterr().err) == over_ssh
    assert len(opened) == opens
