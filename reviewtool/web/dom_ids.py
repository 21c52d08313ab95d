"""Makes HTML ids from paths and item ids, which may hold characters that an id cannot."""

import re
from hashlib import sha256


def file_id(path: str) -> str:
    return "f" + sha256(path.encode("utf-8", "replace")).hexdigest()[:10]


def card_id(id: str) -> str:
    escaped = re.sub(r"[^A-Za-z0-9:]", lambda match: f"_{ord(match[0]):x}_", id)
    return "card-" + escaped.replace(":", "-")


def line_id(path: str, side: str, line: int | None) -> str:
    """The URL fragment that links to a line, or to the file if `line` is None."""
    return f"{file_id(path)}-{side[0]}{line}" if line else file_id(path)
