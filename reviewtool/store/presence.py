"""Who is at a review right now: its server, and an agent."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields, replace
from operator import index
from pathlib import Path
from typing import Literal

from reviewtool.store.durable import StoreError, read_file, replace_file
from reviewtool.store.locks import holding, is_held
from reviewtool.store.store import Store

AgentPresence = Literal["listening", "working", "missing"]


@dataclass(frozen=True)
class ServerInfo:
    pid: int
    host: str  # the address that the link names
    port: int
    started_at: float
    bound: str = ""  # the address that it listens on
    phone: bool = False
    proxies: tuple[str, ...] = ()
    agent: str | None = None  # the back end and its model, as the page names them
    agent_url: str | None = None
    process_space: str = ""  # where `pid` means this server


class AlreadyServing(StoreError):
    pass


def process_space() -> str:
    """Differs between containers and machines that share a repository."""
    with suppress(OSError):
        return f"{os.uname().nodename} {Path('/proc/self/ns/pid').readlink()}"
    return ""  # macOS has no namespaces, and its host name changes with the network


@contextmanager
def serving(store: Store) -> Iterator[None]:
    """Held for a server's life. A lock, unlike a process id, cannot outlive its holder."""
    busy = AlreadyServing(f"Review {store.folder.name} is already being served.")
    # The wait outlasts a probe by `is_served`.
    with holding(store.folder / "server.lock", seconds=2, busy=busy):
        yield


def is_served(store: Store) -> bool:
    return is_held(store.folder / "server.lock")


def record_server(store: Store, info: ServerInfo) -> None:
    replace_file(store.folder / "server.json", json.dumps(asdict(info)).encode())


def last_server(store: Store) -> ServerInfo | None:
    """Where the review was last served, whether or not it still is."""
    with suppress(ValueError, TypeError, RecursionError):
        stored = json.loads(read_file(store.folder / "server.json") or b"")
        info = ServerInfo(
            **{f.name: stored[f.name] for f in fields(ServerInfo) if f.name in stored}
        )
        # A signal to process 0 or -1 would go to many processes.
        if 0 < index(info.pid) < 2**31 and 0 < index(info.port) < 2**16:
            return replace(info, proxies=tuple(info.proxies))
    return None


def running_server(store: Store) -> ServerInfo | None:
    return last_server(store) if is_served(store) else None


def note_agent(store: Store, presence: AgentPresence, seconds: float) -> None:
    """Says what the agent is doing, and for how long to believe it. Never fails."""
    note = {"presence": presence, "until": time.time() + seconds}
    with suppress(StoreError):
        replace_file(store.agent_note, json.dumps(note).encode(), durable=False)


def agent_presence(store: Store) -> AgentPresence:
    with suppress(ValueError, TypeError, KeyError, StoreError):
        note = json.loads(read_file(store.agent_note) or b"null")
        if note["until"] > time.time() and note["presence"] != "missing":
            return "listening" if note["presence"] == "listening" else "working"
    return "missing"
