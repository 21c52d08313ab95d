import asyncio

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.pages.address import page_address
from reviewtool.pages.rewriting import Rewriting

PROXY = "https://box:41000"
REWRITING = Rewriting(page_address("localhost:5173"), PROXY)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("localhost:5173", "http://localhost:5173/"),
        (" HTTPS://[::1]//a?b=1#c\n", "https://[::1]:443/a?b=1#c"),
    ],
)
def test_an_address_on_loopback_is_read(given, read):
    assert str(page_address(given)) == read


@pytest.mark.parametrize(
    "given",
    [
        *("", "http://example.invalid", "http://192.0.2.1:80", "http://0.0.0.0:3000", "file:///a"),
        *(
            "http://localhost@example.invalid",
            "http://localhost.example.invalid",
            "ftp://localhost",
        ),
        *("http://localhost:99999", "http://localhost/\r\nHost: x", "http://[::1"),
    ],
)
def test_any_other_address_is_refused(given):
    with pytest.raises(BadInput, match="loopback"):
        page_address(given)


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_page_comes_out_the_same_however_it_is_split(size):
    page = b'<!doctype html><head><a href="http://localhost:5173/a">\xe9\xc3\xa9 http://localhost:51730'

    async def chunks():
        for start in range(0, len(page), size):
            yield page[start : start + size]

    async def read():
        return b"".join([each async for each in REWRITING.html(chunks(), "script-src 'nonce-abc'")])

    assert asyncio.run(read()) == (
        b'<!doctype html><head><script src="/__reviewtool/frame.js" nonce="abc"></script>'
        b'<a href="https://box:41000/a">\xe9\xc3\xa9 http://localhost:51730'
    )


def test_the_dev_server_cannot_touch_the_reviews_cookies_or_its_host():
    sent = [
        ("set-cookie", "reviewtool-view=dark"),
        ("set-cookie", "=reviewtool-view=dark"),
        ("clear-site-data", '"cookies"'),
        ("strict-transport-security", "max-age=9"),
        ("set-cookie", "user=ann; Domain=localhost; Path=/"),
    ]
    assert REWRITING.response(sent) == [("set-cookie", "user=ann; Path=/")]
