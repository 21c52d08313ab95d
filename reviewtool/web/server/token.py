"""The secret that opens one review. It is kept, so that links and tabs outlive a restart."""

import hashlib
import re
import secrets
from contextlib import suppress
from pathlib import Path

from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.mirror import TOKEN

_TOKEN = re.compile(rb"[0-9a-f]{40}")


def stored_token(folder: Path) -> str | None:
    stored = (read_file(folder / TOKEN) or b"").strip()
    return stored.decode() if _TOKEN.fullmatch(stored) else None


def ensure_token(folder: Path) -> str:
    if token := stored_token(folder):
        with suppress(OSError):  # a copy or a restore may have loosened it
            (folder / TOKEN).chmod(0o600)
        return token
    # Hex, since chat apps cut a link at a trailing - and read _ as emphasis.
    token = secrets.token_hex(20)
    replace_file(folder / TOKEN, f"{token}\n".encode())
    return token


def is_token(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())


def cookie_name(token: str) -> str:
    """Cookies ignore ports, so reviews that shared a name would sign each other out."""
    return f"reviewtool-{hashlib.sha256(token.encode()).hexdigest()[:8]}"
