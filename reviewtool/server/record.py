"""Reads server.json, where the server saves its state for clients and for its next start.

Every command imports this module, so it has few imports.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import reviewtool
from reviewtool.base.user_folder import data_folder

LOOPBACK = "127.0.0.1"
LOCK, RECORD, SOCKET = "server.lock", "server.json", "control.sock"


def _build() -> int:
    """Returns when this copy of reviewtool was installed or, in a checkout, last updated by git.

    That tells which copy is newer. The version number cannot, since many commits share it.
    """
    package = Path(reviewtool.__file__)
    installed = package.stat().st_mtime_ns
    # Every pull or switch adds to HEAD's reflog. Checking each source file would slow all commands.
    with suppress(OSError):
        return max(installed, (package.parents[1] / ".git/logs/HEAD").stat().st_mtime_ns)
    return installed


BUILD = _build()


class Listening(NamedTuple):
    """Where the server should listen: one command's --host, --port, --phone and --allow-host."""

    host: str | None = None
    port: int | None = None
    phone: bool = False
    proxies: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Listening":
        return cls(values["host"], values["port"], values["phone"], tuple(values["proxies"]))


def server_folder() -> Path:
    return data_folder() / "server"


def read_record() -> dict[str, Any]:
    """Returns server.json, or {} if it is missing or damaged. `Front._write_record` writes it."""
    with suppress(OSError, ValueError):
        if isinstance(record := json.loads((server_folder() / RECORD).read_bytes()), dict):
            return record
    return {}


def has_work(record: dict[str, Any]) -> bool:
    """Whether a server should be running, because a review is open or `inbox` started it."""
    return bool(record.get("kept") or record.get("open"))
