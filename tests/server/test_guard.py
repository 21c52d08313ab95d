"""Unit tests of the guard. test_access.py checks permissions against the real server."""

from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from reviewtool.base import limits
from reviewtool.pages.sites import Sites
from reviewtool.server.access.browsers import Browsers, Session
from reviewtool.server.access.guard import Guard
from reviewtool.server.access.headers import cookie_name
from reviewtool.server.network.hosts import Hosts, named_host

TOKEN = "ab" * 20
ORIGIN = "http://127.0.0.1:7878"
SESSION = Session.for_link(TOKEN).name
PAGE = f"/s/{SESSION}/r/key/"
BEARER = {"authorization": f"Bearer {TOKEN}"}
COOKIE = {"cookie": f"{cookie_name(SESSION)}={TOKEN}"}


async def private(request):
    await request.body()
    return PlainTextResponse("private", headers=dict(request.query_params))


class OneReview:
    def __init__(self):
        self.open = {"key": SimpleNamespace(key="key", token=TOKEN)}

    def linked_by(self, token):
        return self.open["key"] if token == TOKEN else None

    async def worker_for(self, key):
        return Starlette(routes=[Route("/{path:path}", private, methods=["GET", "POST", "PUT"])])


def guarded(own="127.0.0.1", proxies=()):
    hosts = Hosts([own], [named_host(name, "--allow-host") for name in proxies])
    guard = Guard(OneReview(), Browsers(), Sites({}, None, list, None), None, lambda: hosts)
    return TestClient(guard, base_url=ORIGIN, follow_redirects=False)


@pytest.mark.parametrize(
    "path", ["/static/%2e%2e/events", "/static/x/..%2f..%2fpyproject.toml", "/staticky", "/static"]
)
def test_nothing_private_is_reached_by_way_of_static(path):
    assert guarded().get(path).status_code == 401


def test_static_files_need_no_token_and_may_be_cached_but_not_written():
    reply = guarded().get("/static/any/icon.svg")
    assert reply.status_code == 200
    assert "immutable" in reply.headers["cache-control"]
    assert guarded().post("/static/any/icon.svg").status_code == 401


def test_the_link_is_traded_for_a_lasting_cookie_and_leaves_the_address_bar():
    client = guarded()
    reply = client.get(f"/?view=split&token={TOKEN}")
    assert (reply.status_code, reply.headers["location"]) == (303, f"{PAGE}?view=split")
    attributes = set(reply.headers["set-cookie"].lower().split("; ")[1:])
    assert attributes == {"httponly", "samesite=lax", "max-age=34560000", f"path=/s/{SESSION}/"}
    assert client.get(PAGE).text == "private"
    assert client.get(PAGE[:-1]).headers["location"] == PAGE


def test_behind_an_https_proxy_the_cookie_is_secure():
    reply = guarded().get(f"/?token={TOKEN}", headers={"x-forwarded-proto": "https"})
    assert "; secure" in reply.headers["set-cookie"].lower()


@pytest.mark.parametrize(
    ("path", "location"), [("//other.example/", "/other.example/"), ("/%5Cother", "%5Cother")]
)
def test_signing_in_never_redirects_to_another_site(path, location):
    assert guarded().get(f"{ORIGIN}{path}?token={TOKEN}").headers["location"] == PAGE + location


def test_neither_the_path_nor_the_cookie_is_enough_alone():
    other = Session.for_link("cd" * 20).name
    assert guarded().get(PAGE).status_code == 401
    for path in ("/", "/r/key/", f"/s/{other}/r/key/", f"/s/{SESSION}/"):
        cookies = f"{COOKIE['cookie']}; {cookie_name(other)}={TOKEN}; {cookie_name('')}={TOKEN}"
        assert guarded().get(path, headers={"cookie": cookies}).status_code == 401


@pytest.mark.parametrize("token", ["", TOKEN[:-1], TOKEN + "0", "é", "%00", "%ff"])
def test_a_wrong_link_signs_nobody_in(token):
    reply = guarded().get(f"/?token={token}")
    assert reply.status_code == 401
    assert "set-cookie" not in reply.headers


def test_a_browser_without_the_token_is_told_what_to_do():
    reply = guarded().get("/", headers={"accept": "text/html"})
    assert reply.headers["content-type"].startswith("text/html")
    for part in ('name="viewport"', "light dark", "run <code>reviewtool</code> in the repository"):
        assert part in reply.text


@pytest.mark.parametrize(
    ("host", "allowed"),
    [
        *((host, True) for host in ("localhost:9000", "LOCALHOST.", "[::1]:7878", "[0::1]")),
        *((host, True) for host in ("[fd00::7]:7878", "box.example.ts.net")),
        *((host, False) for host in ("", "other.example", "localhost.other.example", "[::2]")),
        *((host, False) for host in ("other@localhost", "localhost:x", "::1", "10.0.0.1", "[::1")),
    ],
)
def test_only_known_hosts_are_answered_even_with_the_token(host, allowed):
    client = guarded(own="fd00::7", proxies=["https://Box.example.ts.net/"])
    for path in ("/", "/static/any/icon.svg"):
        reply = client.get(path, headers={**BEARER, "host": host})
        assert reply.status_code == (200 if allowed else 400)


@pytest.mark.parametrize(("host", "status"), [("192.168.1.5:80", 200), ("other.example", 400)])
def test_listening_on_every_address_allows_any_address_but_no_more_names(host, status):
    assert guarded(own="0.0.0.0").get("/", headers={**BEARER, "host": host}).status_code == status


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("127.0.0.1:7878", ORIGIN, 200),
        ("[::1]:7878", "http://[::1]:7878", 200),
        ("box.example", "https://box.example", 200),
        ("box.example:8443", "https://box.example:8443", 200),
        ("127.0.0.1:7878", "https://box.example", 200),
        ("box.example", "https://box.example:8443", 403),
        ("127.0.0.1:7878", "http://127.0.0.1:3000", 403),
        ("127.0.0.1:7878", "http://127.0.0.1", 403),
        ("127.0.0.1:7878", "http://other.example:7878", 403),
        ("127.0.0.1:7878", "null", 403),
        ("127.0.0.1:7878", "", 403),
    ],
)
def test_a_write_must_come_from_the_pages_own_origin(host, origin, status):
    client = guarded(proxies=["box.example"])
    for method, credentials in (("POST", COOKIE), ("PUT", BEARER)):
        headers = {**credentials, "host": host, "origin": origin}
        assert client.request(method, PAGE, headers=headers).status_code == status


def test_a_write_with_no_origin_needs_the_header_and_not_just_the_cookie():
    assert guarded().post(PAGE, headers=COOKIE).status_code == 403
    assert guarded().post("/", headers=BEARER).status_code == 200
    assert guarded().post(f"/?token={TOKEN}").status_code == 401


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length():
    most = b"x" * limits.PAYLOAD_BYTES
    assert guarded().post("/", headers=BEARER, content=most).status_code == 200
    for content in (most + b"x", iter([most, b"x"])):
        assert guarded().post("/", headers=BEARER, content=content).status_code == 413


@pytest.mark.parametrize("headers", [BEARER, {}, {"host": "other.example"}])
def test_every_response_is_locked_down(headers):
    sent = guarded().get("/", headers=headers).headers
    policy = dict(rule.split(" ", 1) for rule in sent["content-security-policy"].split("; "))
    assert policy["script-src"] == "'self'"
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    sources = set(" ".join(policy.values()).split())
    assert sources == {"'none'", "'self'", "'unsafe-inline'", "data:", "blob:"}
    assert (sent["x-content-type-options"], sent["cache-control"]) == ("nosniff", "no-store")
    assert sent["referrer-policy"] == sent["cross-origin-resource-policy"] == "same-origin"


def test_a_policy_that_the_app_set_is_kept():
    own = {"content-security-policy": "sandbox", "cache-control": "private, max-age=60"}
    sent = guarded().get("/", params=own, headers=BEARER).headers
    assert {name: sent[name] for name in own} == own
