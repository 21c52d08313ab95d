import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route
from starlette.testclient import TestClient

from reviewtool.base import limits
from reviewtool.review.lookup import find_review
from reviewtool.web.app import ReviewApp
from reviewtool.web.live import Live
from reviewtool.web.server.guard import Guard
from reviewtool.web.server.hosts import Hosts, named_host
from reviewtool.web.server.token import cookie_name

TOKEN = "ab" * 20
ORIGIN = "http://127.0.0.1:7878"
BEARER = {"authorization": f"Bearer {TOKEN}"}
COOKIE = {"cookie": f"{cookie_name(TOKEN)}={TOKEN}"}


async def private(request):
    await request.body()
    return PlainTextResponse("private", headers=dict(request.query_params))


def guarded(app=None, own="127.0.0.1", proxies=()):
    app = app or Starlette(routes=[Route("/{path:path}", private, methods=["GET", "POST", "PUT"])])
    hosts = Hosts(own, [named_host(name, "--allow-host") for name in proxies])
    return TestClient(Guard(app, TOKEN, hosts), base_url=ORIGIN, follow_redirects=False)


@pytest.fixture
def real_app(repo):
    repo.commit({"app.py": "secret = 1\n"})
    return ReviewApp(Live(find_review(repo.root, None, create="if-none")))


def test_every_route_of_the_real_app_needs_the_token_and_every_write_its_origin(real_app):
    client = guarded(real_app)
    assert [route.path for route in real_app.routes if isinstance(route, Mount)] == ["/static"]
    routes = [route for route in real_app.routes if not isinstance(route, Mount)]
    assert {"/", "/events", "/image", "/ui/answer"} <= {route.path for route in routes}
    for route in routes:
        for method in route.methods:
            for headers in ({}, {"authorization": "Bearer " + "cd" * 20}):
                reply = client.request(method, route.path, headers={"origin": ORIGIN, **headers})
                assert reply.status_code == 401, (method, route.path)
        for method in route.methods - {"GET", "HEAD"}:
            headers = {**COOKIE, "origin": "http://127.0.0.1:3000"}
            assert client.request(method, route.path, headers=headers).status_code == 403


@pytest.mark.parametrize(
    "path", ["/static/%2e%2e/events", "/static/x/..%2f..%2fpyproject.toml", "/staticky", "/static"]
)
def test_nothing_private_is_reached_by_way_of_static(path):
    assert guarded().get(path).status_code == 401


def test_static_files_need_no_token_and_may_be_cached_but_not_written():
    reply = guarded().get("/static/app.js")
    assert reply.status_code == 200
    assert "cache-control" not in reply.headers
    assert guarded().post("/static/app.js").status_code == 401


def test_the_link_is_traded_for_a_lasting_cookie_and_leaves_the_address_bar():
    client = guarded()
    reply = client.get(f"/?view=split&token={TOKEN}")
    assert (reply.status_code, reply.headers["location"]) == (303, "/?view=split")
    attributes = set(reply.headers["set-cookie"].lower().split("; ")[1:])
    assert attributes == {"httponly", "samesite=lax", "max-age=2592000", "path=/"}
    assert client.get("/").text == "private"


def test_behind_an_https_proxy_the_cookie_is_secure():
    reply = guarded().get(f"/?token={TOKEN}", headers={"x-forwarded-proto": "https"})
    assert "; secure" in reply.headers["set-cookie"].lower()


@pytest.mark.parametrize(
    ("path", "location"), [("//other.example/", "/other.example/"), ("/%5Cother", "/%5Cother")]
)
def test_signing_in_never_redirects_to_another_site(path, location):
    assert guarded().get(f"{ORIGIN}{path}?token={TOKEN}").headers["location"] == location


def test_each_review_has_a_cookie_name_of_its_own():
    assert cookie_name(TOKEN) != cookie_name("cd" * 20)


@pytest.mark.parametrize("token", ["", TOKEN[:-1], TOKEN + "0", "é", "%00", "%ff"])
def test_a_wrong_link_signs_nobody_in(token):
    reply = guarded().get(f"/?token={token}")
    assert reply.status_code == 401
    assert "set-cookie" not in reply.headers


def test_a_wrong_link_in_a_browser_that_is_signed_in_still_opens_the_review():
    assert guarded().get("/?token=old", headers=COOKIE).headers["location"] == "/"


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
    for path in ("/", "/static/app.js"):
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
        assert client.request(method, "/", headers=headers).status_code == status


def test_a_write_with_no_origin_needs_the_header_and_not_just_the_cookie():
    assert guarded().post("/", headers=COOKIE).status_code == 403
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
