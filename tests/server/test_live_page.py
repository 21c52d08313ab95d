"""Who gets through the live page's proxy and to a preview, and where the proxy goes."""

import http.client
from urllib.parse import urlsplit

import httpx
import pytest
from starlette.responses import RedirectResponse
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from reviewtool.base.errors import Confined
from reviewtool.cli.launch import serving
from reviewtool.cli.launch.options import ServerOptions
from reviewtool.pages.address import page_address
from tests.support.dev_server import DevServer
from tests.support.server import end_server
from tests.support.waiting import until

HTML = {"accept": "text/html"}


@pytest.fixture
def shop():
    with DevServer() as shop:
        yield shop


def enter(browser, path=""):
    """Returns the proxy's origin. The browser then has its cookie."""
    live = browser.post(f"{path}page-passes").json()["live"]
    browser.headers.pop("origin")
    return live and f"http://127.0.0.1:{live['port']}"


def cookies(browser):
    return {"cookie": "; ".join(f"{c.name}={c.value}" for c in browser.cookies.jar)}


def socket_to(proxy, headers):
    address = f"ws{proxy[4:]}/socket?a=1"
    return connect(address, additional_headers=headers, subprotocols=["hot"], proxy=None)


def test_forms_cookies_redirects_and_sockets_pass_but_nothing_of_ours_does(machine, shop):
    mine = machine.serve("mine", "--page", f"{shop.origin}/checkout")
    browser, proxy = mine.page, enter(mine.page)
    form = {"data": {"name": "Ann"}, "headers": {"origin": proxy, **HTML}}
    page = browser.post(f"{proxy}/login", **form, follow_redirects=True)
    assert str(page.url) == f"{proxy}/account" and "Hello, Ann" in page.text
    assert f'href="{proxy}/checkout"' in page.text and "x-frame-options" not in page.headers
    assert page.headers.get_list("content-security-policy") == [
        f"default-src {proxy}/__reviewtool/frame.js ;",
        f"frame-ancestors 'self' {browser.origin}",
    ]
    # Even a browser that sent every cookie that it has would give none of ours away.
    assert browser.get(f"{proxy}/headers", headers=cookies(browser)).json()["cookie"] == "user=Ann"
    with socket_to(proxy, cookies(browser)) as hot:
        hot.send("reload")
        assert (hot.recv(), hot.subprotocol) == ("RELOAD", "hot")
    assert "/socket?a=1" in shop.heard[-1] and "reviewtool" not in "".join(shop.heard)


def test_the_proxy_opens_only_to_one_who_has_the_review_and_only_while_they_do(machine, shop):
    mine = machine.serve("mine", "--page", shop.origin)
    other = machine.serve("other", "--page", shop.origin)
    paired = machine.pair()
    previews = mine.page.post("page-passes").json()["previews"]
    proxy = enter(mine.page)
    assert enter(other.page) != proxy == enter(paired, f"r/{mine.key}/")
    mine_pass = mine.page.cookies[f"reviewtool-page-{mine.key}"]
    others_pass = other.page.cookies[f"reviewtool-page-{other.key}"]

    def with_pass(secret, **more):
        return {"cookie": f"reviewtool-page-{mine.key}={secret}", **more}

    for headers in (
        {},
        {"authorization": f"Bearer {mine.token}"},
        *map(with_pass, (others_pass, mine.token, previews[3:])),
        with_pass(mine_pass, **{"x-forwarded-for": "another device"}),
        with_pass(mine_pass, origin=shop.origin),
    ):
        assert other.page.get(f"{proxy}/checkout", headers=headers).status_code == 401
        with pytest.raises(InvalidStatus):
            socket_to(proxy, headers)
    assert shop.heard == []

    # Neither pass opens anything of the review.
    file = f"{mine.page.origin}{previews}/new/whole/name.txt"
    assert other.page.get(file).text == "only in mine\n"
    assert mine.page.get("preview/new/whole/name.txt").status_code == 403
    for secret in (mine_pass, previews[3:]):
        bearer = {"authorization": f"Bearer {secret}"}
        assert other.page.get(f"{mine.page.origin}/", headers=bearer).status_code == 401
    assert other.page.post(file, headers={"origin": mine.page.origin}).status_code == 401

    assert mine.page.get(f"{proxy}/checkout").status_code == 200
    next(mine.root.glob(".reviewtool/reviews/*/token")).unlink()
    assert [mine.page.get(each).status_code for each in (f"{proxy}/checkout", file)] == [401, 401]
    assert paired.get(f"{proxy}/checkout").status_code == 200
    paired.post("sign-out", headers={"origin": paired.origin})
    assert paired.get(f"{proxy}/checkout").status_code == 401


def test_it_reaches_the_named_address_and_no_other(machine, shop):
    mine = machine.serve("mine", "--page", shop.origin)
    proxy = enter(mine.page)
    with DevServer() as bystander:
        shop.pages["/away"] = RedirectResponse(f"{bystander.origin}/checkout")
        assert mine.page.get(f"{proxy}/away").status_code == 307
        there = urlsplit(bystander.origin).netloc
        for target in (f"http://{there}/checkout", f"//{there}/checkout", f"@{there}/checkout"):
            connection = http.client.HTTPConnection(urlsplit(proxy).netloc)
            connection.request("GET", target, headers={**cookies(mine.page), "host": there})
            assert connection.getresponse().status in (400, 403, 404)
            connection.close()
        assert bystander.heard == []
    worker = mine.page.get(f"{proxy}/checkout", headers={"service-worker": "script"})
    assert worker.status_code == 403

    for own in (mine.page.origin, proxy.replace("127.0.0.1", "localhost")):
        refused = mine.run("serve", "--background", "--no-open", "--page", own)
        assert refused.returncode == 2 and "reviewtool's own" in refused.stderr
    refused = mine.run("serve", "--background", "--page", "http://example.invalid")
    assert refused.returncode == 2 and "loopback" in refused.stderr
    assert mine.page.get(f"{proxy}/checkout").status_code == 200


def test_the_page_outlives_a_crash_but_not_its_review(machine, shop):
    mine = machine.serve("mine", "--page", f"{shop.origin}/checkout")
    end_server()
    machine.link("inbox")
    proxy = enter(mine.page)
    assert "Your order" in mine.page.get(f"{proxy}/checkout").text
    mine.run("stop")

    def is_closed():
        try:
            mine.page.get(proxy)
        except httpx.TransportError:
            return True

    until(is_closed)
    assert enter(machine.open(machine.link("serve", repo=mine))) is None


def test_an_address_from_a_sandbox_counts_only_once_the_reviewer_confirms_it(
    machine, shop, monkeypatch
):
    def confined(*_, **__):
        raise Confined("No way out.")

    mine, paired = machine.serve("mine"), machine.pair()
    monkeypatch.setattr(serving.client, "open_review", confined)
    asked, review = f"{shop.origin}/checkout", f"r/{mine.key}/"
    serving.serve_review(mine.root, ServerOptions(no_open=True, page=page_address(asked)))
    assert f"asks to show <b>{asked}</b>" in paired.get(review).text
    assert paired.post(f"{review}page-passes").json()["live"] is None

    assert mine.page.post("page-passes", data={"confirm": asked}).status_code == 403
    assert paired.post(f"{review}page-passes", data={"confirm": shop.origin}).status_code == 400
    for _ in range(2):
        confirmed = paired.post(f"{review}page-passes", data={"confirm": asked})
        assert confirmed.json()["live"]["url"] == asked
    assert "asks to show" not in paired.get(review).text and shop.heard == []
