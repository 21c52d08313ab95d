"""Tells whether a review is being served, and whether an agent is listening or working on it."""

import json
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, Self

from msgspec import DecodeError, Struct
from msgspec.json import decode
from msgspec.structs import asdict

from reviewtool.store.conversations import conversation_of
from reviewtool.store.durable import StoreError, read_file, read_json, replace_file
from reviewtool.store.folders import SERVER_LOCK
from reviewtool.store.locks import holding, is_held
from reviewtool.store.mirror import SERVER
from reviewtool.store.store import Store

AgentPresence = Literal["listening", "working", "missing"]

STOP_REQUEST = "stop-request"
_AGENT_NOTE = "agent.json"


class ServerInfo(Struct, frozen=True):
    pid: int
    host: str  # the host name or address in the link to the review
    port: int
    started_at: float
    agent: str | None = None  # the display name of the LLM that the server calls, if any
    agent_url: str | None = None
    scheme: str = "http"


class Serving:
    """Holds the file locks that tell other processes that a server has this review open."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks = ExitStack()
        self._held: list[os.stat_result] = []

    def __enter__(self) -> Self:
        self.renew()
        return self

    def __exit__(self, *error: object) -> None:
        self._locks.close()

    def renew(self) -> None:
        """Takes each lock file that marks the review as served, unless it is already held."""
        busy = StoreError(
            f"Review {self._store.id} is already being served by another process. "
            f"Run `reviewtool stop --review {self._store.id}` in its worktree, and try again."
        )
        for path in (folder / SERVER_LOCK for folder in self._store.places.both):
            if not self._holds(path):
                # Wait briefly, since `is_served` takes the lock for a moment to test it.
                self._locks.enter_context(holding(path, seconds=2, busy=busy))
                with suppress(OSError):
                    self._held.append(path.stat())

    def _holds(self, path: Path) -> bool:
        """Whether this server holds the lock file `path`. Goes by inode, as paths may move."""
        with suppress(OSError):
            return any(os.path.samestat(path.stat(), each) for each in self._held)
        return False


def is_served(store: Store) -> bool:
    return any(is_held(folder / SERVER_LOCK) for folder in store.places.both)


def record_server(store: Store, info: ServerInfo) -> None:
    store.write_file(SERVER, json.dumps(asdict(info)).encode())


def running_server(store: Store) -> ServerInfo | None:
    with suppress(StoreError, DecodeError):
        if is_served(store):
            return decode(read_file(store.places.trusted / SERVER) or b"", type=ServerInfo)
    return None


def note_agent(store: Store, presence: AgentPresence, seconds: float) -> None:
    """Records what the agent is doing, valid for `seconds`. Write errors are ignored."""
    note = {"presence": presence, "at": time.time(), "until": time.time() + seconds}
    with suppress(StoreError):
        replace_file(store.folder / _AGENT_NOTE, json.dumps(note).encode(), durable=False)


def agent_presence(store: Store) -> AgentPresence:
    return presence_in(store.folder, store.places.data)


def presence_in(folder: Path, data: Path | None) -> AgentPresence:
    """The agent's status: "working", "listening" (waiting, or idle but wakeable) or "missing"."""
    conversation = conversation_of(data)
    if conversation is None:
        return _noted_presence(folder, since=0)
    # Once the agent's turn has ended, ignore any status that its commands recorded during the turn.
    is_between_turns = conversation.turn in ("idle", "planning", "ended")
    noted = _noted_presence(folder, since=conversation.noted_at if is_between_turns else 0)
    if noted != "missing":
        return noted
    if conversation.is_busy:
        return "working"
    return "listening" if conversation.can_be_woken else "missing"


def standing_in(folder: Path, data: Path) -> AgentPresence | Literal["gone"]:
    """Returns whether the review's agent is listening, working, missing, or "gone" (exited)."""
    presence, conversation = presence_in(folder, data), conversation_of(data)
    has_gone = presence == "missing" and conversation and conversation.has_gone()
    return "gone" if has_gone else presence


def _noted_presence(folder: Path, since: float) -> AgentPresence:
    note = read_json(folder / _AGENT_NOTE)
    with suppress(TypeError, KeyError):
        is_current = note["until"] > time.time() and note.get("at", 0) >= since
        if is_current and note["presence"] != "missing":
            return "listening" if note["presence"] == "listening" else "working"
    return "missing"
