"""Element ids. Paths and item ids can hold any character, so the page names things by these."""

import re
from hashlib import sha256


def file_id(path: str) -> str:
    return "f" + sha256(path.encode("utf-8", "replace")).hexdigest()[:10]


def card_id(id: str) -> str:
    escaped = re.sub(r"[^A-Za-z0-9:]", lambda match: f"_{ord(match[0]):x}_", id)
    return "card-" + escaped.replace(":", "-")


def line_id(path: str, side: str, line: int | None) -> str:
    """What follows # in a link to a line. With no line, it names the file."""
    return f"{file_id(path)}-{side[0]}{line}" if line else file_id(path)
