"""Parses the URL of the dev server given to `--page`. Keep imports light: `serve` loads this."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.http_client import Authority, is_loopback
from reviewtool.base.no_follow import read_no_follow

# The file in which `serve --page`, run in a sandbox, leaves the dev server's URL. The URL is used
# only once the reviewer allows it.
REQUEST_FILE = "page-request"


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str  # the URL's path, including any query and fragment

    @property
    def authority(self) -> str:
        return str(Authority(self.host, self.port))

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    def __str__(self) -> str:
        return self.origin + self.path


class LivePage(NamedTuple):
    address: Address
    port: int | None  # the port on which the proxy listens


def page_address(text: str) -> Address:
    """Parses a URL, whose scheme is optional. Raises unless its host is a loopback address."""
    given = text.strip()
    with suppress(ValueError):
        url = urlsplit(given if "://" in given else f"http://{given}")
        is_plain = given.isprintable() and len(given) < limits.PATH_CHARS and "@" not in url.netloc
        host, default = url.hostname or "", {"http": 80, "https": 443}.get(url.scheme)
        if is_plain and default and is_loopback(host) and "%" not in host:
            path = url._replace(scheme="", netloc="", path=f"/{url.path.lstrip('/')}").geturl()
            return Address(url.scheme, host, url.port or default, path)
    raise BadInput(
        "A live page must be on this machine's loopback address, as in "
        f"http://localhost:5173/. {given!r:.80} is not."
    )


def requested_address(folder: Path) -> Address | None:
    """Reads the URL that a sandboxed agent asked to show, or None if there is no valid one."""
    with suppress(OSError, BadInput):
        return page_address(os.fsdecode(read_no_follow(folder / REQUEST_FILE, limits.PATH_CHARS)))
    return None
