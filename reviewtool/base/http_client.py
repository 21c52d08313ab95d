"""Host-and-port values, a loopback test, and httpx options for the URLs that the user set."""

from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import urlsplit


class Authority(NamedTuple):
    name: str
    port: int | None = None

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return f"{name}:{self.port}" if self.port else name


def client_options(url: str) -> dict[str, Any]:
    """Return httpx options that never follow redirects, and skip any proxy for a loopback URL."""
    import ssl

    parts = urlsplit(url)
    is_local = is_loopback(parts.hostname or "")
    is_plain = is_local and parts.scheme == "http"
    # Plain HTTP needs no CA certificates, so pass an empty SSL context to avoid loading them.
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True
    return {"trust_env": not is_local, "follow_redirects": False, "verify": verify}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
