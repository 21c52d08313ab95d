"""The one place where the page's addresses are built. static/js/server.js does it for scripts."""

from urllib.parse import urlencode

_AT_THE_ROOT = ("image", "events")


def url(route: str, /, **fields: object) -> str:
    """True is sent as 1; False and None are left out."""
    path = f"/{route}" if route in _AT_THE_ROOT else f"/ui/{route}"
    given = {
        name: 1 if value is True else value
        for name, value in fields.items()
        if value is not None and value is not False
    }
    return f"{path}?{urlencode(given)}" if given else path


def peek_fragment(route: str, /, **fields: object) -> str:
    """What follows the page's address in a link that static/js/peek.js opens as a sheet."""
    return url(route, **fields).replace("/ui/", "#", 1)


def page_url(span: str) -> str:
    return f"/?{urlencode({'span': span})}"
