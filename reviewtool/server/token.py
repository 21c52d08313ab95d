"""The secret token in a review's link. It is stored, so that links still work after a restart."""

import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.mirror import TOKEN

_TOKEN = re.compile(rb"[0-9a-f]{40}")


def stored_token(folder: Path) -> str | None:
    stored = (read_file(folder / TOKEN) or b"").strip()
    return stored.decode() if _TOKEN.fullmatch(stored) else None


def ensure_token(folder: Path, taken: Collection[str | None] = ()) -> str:
    if (token := stored_token(folder)) and token not in taken:
        # Copying or restoring the folder may have made the file readable by others.
        with suppress(OSError):
            (folder / TOKEN).chmod(0o600)
        return token
    # Hex, since chat apps cut a link at a trailing - and read _ as emphasis.
    token = secrets.token_hex(20)
    replace_file(folder / TOKEN, f"{token}\n".encode())
    return token
