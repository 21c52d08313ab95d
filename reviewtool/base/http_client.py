"""HTTP client settings for requests to URLs from the user's configuration."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit


def client_options(url: str) -> dict[str, Any]:
    """Return httpx options that never follow redirects, and skip any proxy for a loopback URL."""
    return {"trust_env": not is_loopback(urlsplit(url).hostname or ""), "follow_redirects": False}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
