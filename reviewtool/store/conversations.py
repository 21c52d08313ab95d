"""Records which agent session ("conversation") opened each review, and what that agent is doing.

The files are in the user's data folder, so a sandboxed agent cannot choose which session is woken.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from reviewtool.base.user_folder import data_folder
from reviewtool.store.durable import make_folder, read_json, replace_file
from reviewtool.store.folders import locked
from reviewtool.store.locks import is_held, process_space

# What a coding agent is doing. "woken" means that a wake-up message was sent and has not yet
# arrived. "planning" means that the agent is waiting for a verdict on its plan.
Turn = Literal["working", "idle", "woken", "planning", "ended"]

AGENT_NAMES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "cursor": "Cursor",
}
# Most agents run no hook when the user interrupts a turn, so look for these strings in the
# JSON transcripts of Claude Code, Codex and Gemini CLI. Chat text cannot match: JSON escapes `"`.
_INTERRUPTED = (
    b'"text":"[Request interrupted by user',
    b'"type":"turn_aborted"',
    b'"content":"Request cancelled."',
)
_TRANSCRIPT_BYTES = 1 << 16
# A hook may miss that the user interrupted the agent. So after a minute of inactivity the agent is
# sent the reviewer's requests, and queues them if it is still busy. After ten minutes, the page
# stops showing the agent as working.
_SEND_AFTER_SECONDS = 60
_OVER_AFTER_SECONDS = 600
_LINK = "conversation.json"
_SESSION_VARIABLES = {
    "CLAUDE_CODE_SESSION_ID": "claude",
    "CODEX_SESSION_ID": "codex",
    "CODEX_THREAD_ID": "codex",
}


class Conversation:
    def __init__(self, name: str) -> None:
        self.name = name  # the agent's name and its session id, joined by "-"
        self.agent, _, self.session = name.partition("-")
        self.folder = data_folder() / "hooks" / "conversations" / name
        self.waiter_lock = self.folder / "waiter.lock"
        self.plan_lock = self.folder / "plan.lock"
        self._state = self.folder / "state.json"
        self._latest = self.folder / "latest"

    @property
    def turn(self) -> Turn:
        turn: Turn = read_json(self._state).get("turn", "ended")
        return turn

    @property
    def pid(self) -> int:
        return int(read_json(self._state).get("pid", 0))

    @property
    def noted_at(self) -> float:
        return float(read_json(self._state).get("at", 0))

    @property
    def is_busy(self) -> bool:
        is_recent = self.turn in ("working", "woken") and self._silence() < _OVER_AFTER_SECONDS
        return is_recent and not self.has_gone()

    @property
    def awaits_verdict_on_plan(self) -> bool:
        return self.turn == "planning" and is_held(self.plan_lock)

    @property
    def is_free(self) -> bool:
        """Whether the agent can be sent a message: it is idle, or has been inactive for 60 s."""
        if (turn := self.turn) == "working":
            return self._silence() >= _SEND_AFTER_SECONDS
        return not (self.awaits_verdict_on_plan or turn in ("woken", "ended"))

    @property
    def can_be_woken(self) -> bool:
        return self.awaits_verdict_on_plan or (self.is_free and is_held(self.waiter_lock))

    def has_gone(self) -> bool:
        """Whether the agent has exited, going by its session-end event or, if visible, its pid."""
        state = read_json(self._state)
        if state.get("turn", "ended") == "ended":
            return True
        return state.get("space") == process_space() and _began(self.pid) != (state["began"] or "")

    def note(self, turn: Turn, pid: int | None = None, transcript: str = "") -> None:
        make_folder(self.folder)
        state = read_json(self._state) | ({"transcript": transcript} if transcript else {})
        state |= {"pid": pid, "began": _began(pid), "space": process_space()} if pid else {}
        state["transcript_size"] = 0
        with suppress(OSError, KeyError):
            state["transcript_size"] = Path(state["transcript"]).stat().st_size
        _write(self._state, {**state, "turn": turn, "at": time.time()})

    def _silence(self) -> float:
        """Seconds since the agent ran a hook or wrote its transcript. Infinite if interrupted."""
        state = read_json(self._state)
        latest = float(state.get("at", 0))
        with suppress(OSError, KeyError), Path(state["transcript"]).open("rb") as transcript:
            status = os.fstat(transcript.fileno())
            transcript.seek(max(state["transcript_size"], status.st_size - _TRANSCRIPT_BYTES))
            added = transcript.read(_TRANSCRIPT_BYTES)
            if any(line in added for line in _INTERRUPTED):
                return float("inf")
            latest = max(latest, status.st_mtime if added else 0)
        return time.time() - latest

    @property
    def latest_review(self) -> Path | None:
        """The folder of the review that this agent session opened last, if it still owns one."""
        data = self._latest.readlink() if self._latest.is_symlink() else None
        return data if data in self.reviews() else None

    @property
    def latest_opened_at(self) -> float:
        return self._latest.lstat().st_mtime if self._latest.is_symlink() else 0

    def drop_latest_review(self) -> None:
        self._latest.unlink(missing_ok=True)

    def reviews(self) -> list[Path]:
        """The folders of the reviews that this session opened, and no other has taken over."""
        linked = (link.readlink() for link in sorted(self.folder.glob("*.review")))
        return [data for data in linked if read_link(data).get("conversation") == self.name]

    def take(self, data: Path) -> None:
        """Makes this agent session the sole owner of the review that is stored in `data`."""
        for link in (self.folder / f"{data.name}.review", self._latest):
            link.unlink(missing_ok=True)
            link.symlink_to(data)
        with changing_link(data) as fields:
            if fields.get("conversation") != self.name:
                fields.clear()
                fields["conversation"] = self.name


def conversation_of(data: Path | None) -> Conversation | None:
    name = read_link(data).get("conversation") if data else None
    return Conversation(name) if name else None


def shell_conversations() -> list[Conversation]:
    """Returns the agent sessions that started this process, according to environment variables."""
    sessions = ((agent, os.environ.get(name)) for name, agent in _SESSION_VARIABLES.items())
    return [Conversation(f"{agent}-{session}") for agent, session in sessions if session]


def linked_reviews(root: Path) -> list[Path]:
    """Returns the folders of the worktree's reviews that some agent session has opened."""
    from reviewtool.store.data_folder import find, ids_for

    found = (find(root, id) for id in sorted(ids_for(root)))
    return [data for data in found if data and (data / _LINK).exists()]


def read_link(data: Path) -> dict[str, Any]:
    """Returns the conversation.json of the review in the folder `data`, or {} if it is unreadable.

    That file names the review's agent session, and tracks which comments it has been told about.
    """
    return read_json(data / _LINK)


@contextmanager
def changing_link(data: Path) -> Iterator[dict[str, Any]]:
    with locked(data / "conversation.lock"):
        yield (fields := read_link(data))
        _write(data / _LINK, fields)


def drop_unused_conversations() -> None:
    for folder in data_folder().glob("hooks/conversations/*"):
        conversation = Conversation(folder.name)
        if conversation.noted_at and conversation.has_gone() and not conversation.reviews():
            shutil.rmtree(folder, ignore_errors=True)


def _began(pid: int) -> str | None:
    """Returns a process's start time, to detect pid reuse. None if it has ended; "" if unknown."""
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return None
    except PermissionError:
        pass  # the process exists, but a macOS sandbox may not signal it
    with suppress(OSError):  # only Linux has /proc
        state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()
        return None if state == b"Z" else fields[18].decode()
    return ""


def _write(path: Path, fields: dict[str, Any]) -> None:
    replace_file(path, json.dumps(fields).encode(), durable=False)
