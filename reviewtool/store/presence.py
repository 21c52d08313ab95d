"""Who is at a review right now: its server, and an agent."""

import json
import os
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, fields, replace
from operator import index
from pathlib import Path
from typing import Literal, Self

from reviewtool.store.durable import StoreError, fingerprint, read_file, replace_file
from reviewtool.store.locks import holding, is_held
from reviewtool.store.mirror import SERVER
from reviewtool.store.store import SERVER_LOCK, Store

AgentPresence = Literal["listening", "working", "missing"]

_AGENT_NOTE = "agent.json"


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


class Serving:
    """Held for a server's life. A lock, unlike a process id, cannot outlive its holder."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks = ExitStack()
        self._held: dict[Path, object] = {}

    def __enter__(self) -> Self:
        self.renew()
        return self

    def __exit__(self, *error: object) -> None:
        self._locks.close()

    def renew(self) -> None:
        """Takes the worktree's lock again, if `git clean` or the like has replaced its file."""
        busy = AlreadyServing(f"Review {self._store.id} is already being served.")
        for path in (folder / SERVER_LOCK for folder in self._store.places.both):
            if (fingerprint(path) or (None,))[0] != self._held.get(path, 0):
                # The wait outlasts a probe by `is_served`.
                self._locks.enter_context(holding(path, seconds=2, busy=busy))
                self._held[path] = (fingerprint(path) or (0,))[0]


def is_served(store: Store) -> bool:
    return any(is_held(folder / SERVER_LOCK) for folder in store.places.both)


def record_server(store: Store, info: ServerInfo) -> None:
    store.write_file(SERVER, json.dumps(asdict(info)).encode())


def last_server(store: Store) -> ServerInfo | None:
    """Where the review was last served, whether or not it still is."""
    return server_in(store.places.trusted)


def server_in(folder: Path) -> ServerInfo | None:
    with suppress(StoreError, ValueError, TypeError, RecursionError):
        stored = json.loads(read_file(folder / SERVER) or b"")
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
        replace_file(store.folder / _AGENT_NOTE, json.dumps(note).encode(), durable=False)


def agent_presence(store: Store) -> AgentPresence:
    with suppress(ValueError, TypeError, KeyError, StoreError):
        note = json.loads(read_file(store.folder / _AGENT_NOTE) or b"null")
        if note["until"] > time.time() and note["presence"] != "missing":
            return "listening" if note["presence"] == "listening" else "working"
    return "missing"
