"""Real sockets and TLS. Other loopback addresses stand in for the Wi-Fi and the tailnet."""

import json
import os
import socket
import ssl
import sys
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from unittest.mock import Mock

import anyio
import httpx
import pytest
from starlette.responses import PlainTextResponse

from reviewtool.base.errors import ReviewError
from reviewtool.server.front import Front
from reviewtool.server.network import certificates, listener, listeners
from reviewtool.server.record import Listening, read_record, server_folder

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127/8"),
]
HOME, OFFICE, TAILNET = "127.0.0.2", "127.0.0.3", "127.0.0.4"
PHONE, NAME = Listening(port=0, phone=True), "box.example.ts.net"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def network(monkeypatch, tmp_path):
    """The addresses that a phone could reach, best first."""

    def best(_):
        if not addresses:
            raise ReviewError("No network.")
        return addresses[0]

    addresses = [HOME]
    monkeypatch.setenv("PATH", str(tmp_path))  # never the real tailscale
    monkeypatch.setattr(listeners, "phone_address", best)
    monkeypatch.setattr(listeners, "tailnet_addresses", lambda _: [TAILNET])
    monkeypatch.setattr(listeners, "NETWORK_CHECK_SECONDS", 0.02)
    for module in (listener, listeners):
        monkeypatch.setattr(module, "is_loopback", lambda host: host == "127.0.0.1")
    return addresses


async def say_scheme(scope, receive, send):
    await PlainTextResponse(scope["scheme"])(scope, receive, send)


@pytest.fixture
async def server(network):
    made = listeners.Listeners(None)
    made.app = say_scheme
    yield made
    await made.close()


@pytest.fixture
def tailscale(network, tmp_path):
    """Installs a fake `tailscale`, whose `serve` writes its pid and arguments to a file."""

    def install(domains=(NAME,), refusal=""):
        status = json.dumps({"BackendState": "Running", "CertDomains": domains})
        (tmp_path / "tailscale").write_text(f"""#!/bin/sh
            [ "$1" = status ] && echo 'Warning: versions differ' >&2 && echo '{status}' && exit
            [ -n '{refusal}' ] && echo '{refusal}' >&2 && exit 1
            echo $$ "$@" > {tmp_path}/served
            printf 'Available within your tailnet:\\n\\nhttps://{NAME}:1/\\n'
            exec /bin/sleep 600""")
        (tmp_path / "tailscale").chmod(0o755)
        return tmp_path / "served"

    network[:] = [TAILNET]
    return install


def kept(host):
    return server_folder() / "certificates" / f"{host}.pem"


async def get(url):
    """Trusts only the certificate that is kept for the address."""
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if url.startswith("https:"):
        trust.load_verify_locations(kept(httpx.URL(url).host))
    async with httpx.AsyncClient(verify=trust, trust_env=False) as client:
        response = await client.get(url)
    return response.headers.get("location", response.text)


async def until(condition):
    with anyio.fail_after(20):
        while not condition():
            await anyio.sleep(0.01)


async def test_phone_is_https_on_wifi_and_plain_http_only_on_loopback(server):
    await server.listen(PHONE)
    reach = server.reach(PHONE)
    assert reach.origin == reach.phone == f"https://{HOME}:{server.port}"
    assert (await get(reach.origin), await get(reach.local)) == ("https", "http")
    assert await get(f"http://{HOME}:{server.port}/r/key/") == f"{reach.origin}/r/key/"
    pem = kept(HOME).read_text()
    served = ssl.PEM_cert_to_DER_cert(pem[: pem.index("-----BEGIN PRIVATE")])
    assert "warns once" in reach.notes[0]
    assert sha256(served).digest().hex(" ").upper() in reach.notes[0]
    assert kept(HOME).stat().st_mode & 0o777 == 0o600


async def test_a_refused_certificate_and_a_silent_connection_hold_up_nobody(server):
    await server.listen(PHONE)
    with socket.create_connection((HOME, server.port)), pytest.raises(httpx.ConnectError):
        async with httpx.AsyncClient(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as wary:
            await wary.get(server.phone_origin)
    assert await get(server.phone_origin) == "https"


async def test_plain_http_needs_host_and_can_share_the_address_with_phone(server):
    plain = Listening(host=HOME, port=0)
    await server.listen(plain)
    assert "unencrypted" in server.reach(plain).notes[0]
    await server.listen(PHONE, server.ways)
    assert await get(server.reach(plain).origin) == "http"
    assert await get(server.phone_origin) == "https"
    await server.listen(PHONE)
    assert await get(f"http://{HOME}:{server.port}/") == f"{server.phone_origin}/"


async def test_it_follows_the_laptop_and_keeps_loopback_and_each_certificate(server, network):
    await server.listen(PHONE)
    at_home, first = server.phone_origin, kept(HOME).read_bytes()
    network[:] = []
    assert "No network." in (await server.listen(Listening(), server.ways))[0]
    assert (server.phone_origin, await get(server.local_origin)) == (None, "http")
    for address in (OFFICE, HOME):
        network[:] = [address]
        await until(lambda: server.phone_origin == at_home.replace(HOME, address))  # noqa: B023
        assert await get(server.phone_origin) == "https"
    assert kept(HOME).read_bytes() == first


async def test_a_restart_where_the_address_has_gone_serves_loopback(server):
    gone = Listening(host="192.0.2.1", phone=True)
    notes = await server.listen(gone._replace(port=0), [gone])
    assert "not listening as it did before" in notes[0]
    assert await get(server.reach(gone).origin) == "http"


async def test_a_new_way_that_fails_changes_nothing(server, network):
    await server.listen(PHONE)
    ways, origin = server.ways, server.phone_origin
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(ReviewError, match="in use"):
        await server.listen(Listening(port=busy.getsockname()[1]))
    assert (server.ways, await get(origin), await get(server.local_origin)) == (
        ways,
        "https",
        "http",
    )


@pytest.mark.parametrize("age", [None, 780, -5], ids=["damaged", "near its end", "not valid yet"])
async def test_a_certificate_that_will_not_do_is_replaced(server, age):
    old = certificates._issue(HOME, datetime.now(UTC) - timedelta(days=age or 0))
    kept(HOME).parent.mkdir(parents=True)
    kept(HOME).write_bytes(old if age else old[:-80])
    await server.listen(PHONE)
    assert kept(HOME).read_bytes()[:300] != old[:300]
    assert await get(server.phone_origin) == "https"


async def test_a_second_port_listens_in_the_same_ways_until_it_is_closed(server):
    await server.listen(Listening(port=0))
    other = await server.beside(say_scheme)
    await server.listen(PHONE, server.ways)
    assert other.port != server.port
    assert await get(f"https://{HOME}:{other.port}") == "https"
    await other.close()
    await server.listen(PHONE, server.ways)
    with pytest.raises(httpx.ConnectError):
        await get(other.local_origin)


async def test_a_tailnets_https_is_used_restarted_and_ended(server, tailscale):
    served = tailscale()
    await server.listen(PHONE)
    pid, command = served.read_text().strip().split(" ", 1)
    assert command == f"serve --https={server.port} {server.local_origin}"
    assert server.phone_origin == f"https://{NAME}:{server.port}"
    assert server.hosts.allows(listeners.Authority(NAME))
    os.kill(int(pid), 15)
    await until(lambda: served.read_text().split()[:1] not in ([], [pid]))
    await server.listen(Listening())
    with pytest.raises(ProcessLookupError):
        os.kill(int(served.read_text().split()[0]), 0)


@pytest.mark.parametrize("state", [{"domains": None}, {"refusal": "Access denied"}])
async def test_without_its_https_the_tailnet_still_encrypts(server, tailscale, state):
    tailscale(**state)
    await server.listen(PHONE)
    reach = server.reach(PHONE)
    assert (reach.phone, await get(reach.phone)) == (f"http://{TAILNET}:{server.port}", "http")
    assert state.get("refusal", "in your tailnet") in reach.notes[0]


@pytest.mark.parametrize(
    ("way", "origin", "note"),
    [
        (Listening("0.0.0.0", 0, phone=True), f"https://{HOME}", "warns once"),
        (Listening("0.0.0.0", 0), "http://127.0.0.1", "unencrypted"),
    ],
)
async def test_a_link_to_every_address_names_one(server, monkeypatch, way, origin, note):
    asked, real = [], listeners.listen
    monkeypatch.setattr(
        listeners, "listen", lambda hosts, *ports: asked.extend(hosts) or real([HOME], *ports)
    )
    await server.listen(way)
    reach = server.reach(way)
    assert (asked, reach.origin) == (["0.0.0.0"], f"{origin}:{server.port}")
    assert note in reach.notes[0]
    assert await get(reach.origin.replace("127.0.0.1", HOME)) == origin.partition(":")[0]


async def test_the_record_has_the_new_origin_after_a_change_of_network(network):
    server_folder().mkdir(parents=True)
    front = Front(Mock())
    try:
        await front.listen(PHONE)
        assert read_record()["origin"] == f"https://{HOME}:{front.listeners.port}"
        network[:] = [OFFICE]
        await until(lambda: read_record()["origin"] == f"https://{OFFICE}:{front.listeners.port}")
    finally:
        await front.end()
