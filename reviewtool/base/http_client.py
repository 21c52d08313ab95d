"""Settings for requests to the URLs that the user has configured."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit


def client_options(url: str) -> dict[str, Any]:
    """Options for httpx: never follow redirects, and never send loopback requests to a proxy."""
    return {"trust_env": not is_loopback(urlsplit(url).hostname or ""), "follow_redirects": False}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
