"""Builds the URLs that templates use. Scripts use static/js/core/server.js."""

from urllib.parse import urlencode


def url(route: str, /, **fields: object) -> str:
    """Builds a URL relative to the page. True is sent as 1; False and None are left out."""
    path = f"ui/{route}"
    given = {
        name: 1 if value is True else value
        for name, value in fields.items()
        if value is not None and value is not False
    }
    return f"{path}?{urlencode(given)}" if given else path


def peek_fragment(route: str, /, **fields: object) -> str:
    """Builds a `#route?query` link, which static/js/peek/steps.js opens in a code lookup panel."""
    return url(route, **fields).replace("ui/", "#", 1)


def page_url(span: str) -> str:
    return f"?{urlencode({'span': span})}"
