"""Waits for the reviewer to act, then wakes the idle agent. One process waits per agent session.

The process may live for days, so it stays small: it polls only the sizes of the review's logs. When
they grow, a short-lived child process imports the rest of reviewtool to read them.
"""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from reviewtool.hooks.agent_process import codex_program
from reviewtool.hooks.event import SIGNATURE
from reviewtool.server.record import LOCK, has_work, read_record, server_folder
from reviewtool.store.conversations import Conversation, changing_link, read_link
from reviewtool.store.durable import StoreError
from reviewtool.store.locks import holding, is_held

# Keys in conversation.json, each holding how far into a review's logs an agent has been notified:
# "told" for the agent session that opened the review, "announced" for any later session.
Cursor = Literal["told", "announced"]

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 30
_WAKES = 2  # the exit status by which a background hook wakes Claude Code


def wait_as_hook(conversation: Conversation) -> int:
    if not (news := _wait(conversation)):
        return 0
    print(wake_up_message(news), file=sys.stderr)
    return _WAKES


def start_detached(conversation: Conversation) -> None:
    """Starts a background process that waits for the reviewer, as Codex's hooks cannot wait."""
    if not is_held(conversation.waiter_lock):
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, conversation.name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


def wake_up_message(news: list[str]) -> str:
    return f"{SIGNATURE} {' '.join(news)}"


def take_news(conversation: Conversation) -> list[str]:
    """Returns a message for each review with new work for the agent. Each is returned only once."""
    return [news for data in conversation.reviews() if (news := check(data, "told"))]


def check(data: Path, cursor: Cursor) -> str:
    """Returns a message if the review in the folder `data` has new work for the agent, else "".

    Saves the work's log position under the key `cursor`, so that it is announced only once.
    """
    sizes, checked, link = log_sizes(data), f"{cursor}_sizes", read_link(data)
    if link.get(checked) == sizes and time.time() < link.get("retry_at", math.inf):
        return ""
    with changing_link(data) as link:
        link[checked] = sizes
        link.pop("retry_at", None)
        newest, _, notice = in_child(lambda: _read_news(data, cursor)).partition(" ")
        if not newest:
            link["retry_at"] = time.time() + _RETRY_SECONDS
        elif int(newest) > link.get(cursor, -1):
            link[cursor] = int(newest)
            return notice
    return ""


def log_sizes(data: Path) -> int:
    """Returns the total bytes of the .jsonl logs in a review's folder, to detect new lines."""
    with os.scandir(data) as files:
        return sum(file.stat().st_size for file in files if file.name.endswith(".jsonl"))


def _read_news(data: Path, cursor: Cursor) -> str:
    from reviewtool.hooks import news

    review = news.review_at(data)
    if cursor == "told":
        return f"{news.newest_unseen(review)} {news.work_notice(review)}"
    return f"{news.newest_unhandled(review)} {news.handover(review)}"


def in_child(work: Callable[[], str]) -> str:
    """Calls `work` in a forked process, and returns its result, or "" if it fails."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.write(writing, os.fsencode(work()))
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        result = pipe.read()
    os.waitpid(child, 0)
    return os.fsdecode(result)


def revive_server() -> None:
    """Restarts a server that is down or outdated.

    It forks first, so that this process stays small and killing it does not kill the server.
    """

    def revive() -> str:
        from reviewtool.server import client

        client.revive()
        return ""

    in_child(revive)


def polls() -> Iterator[None]:
    """Yields at each poll, for ever. Between polls, it restarts the server if that has crashed."""
    due, pause = 0.0, 1
    while True:
        yield
        if time.monotonic() >= due and _has_crashed():
            revive_server()
            # Back off, since a server that cannot start would otherwise be tried for weeks.
            due, pause = time.monotonic() + pause, pause * 2
        time.sleep(_POLL_SECONDS)


def _has_crashed() -> bool:
    """Whether the server is down though it has work, and nobody asked it to end."""
    last = {} if is_held(server_folder() / LOCK) else read_record()
    return has_work(last) and not last.get("signalled")


def _wait(conversation: Conversation) -> list[str]:
    """Blocks until the reviewer has new work for the agent, and returns messages that say so.

    Returns [] if the agent's session has ended, or if another process is already waiting for it.
    """
    pid = conversation.pid
    # Wait up to a second for the lock, in case the process that held it is just exiting.
    with suppress(StoreError), holding(conversation.waiter_lock, 1, StoreError("Taken.")):
        for _ in polls():
            if conversation.pid != pid or not conversation.reviews():
                break
            if conversation.has_gone():
                conversation.note("ended")
                break
            if conversation.is_free and (news := take_news(conversation)):
                conversation.note("woken")
                return news
    return []


def _serve_codex(conversation: Conversation) -> None:
    while news := _wait(conversation):
        program = codex_program(conversation.pid) or "codex"
        message = ("--thread", conversation.session, "--message", wake_up_message(news))
        try:
            subprocess.run([program, "queue", *message], check=True, timeout=30)
        except (OSError, subprocess.SubprocessError):
            # Codex could not be woken. Mark the reviewer's requests as unreported, so that Codex is
            # told of them when its next turn ends.
            for data in conversation.reviews():
                with changing_link(data) as link:
                    link.update(told=-1, told_sizes=None)
            conversation.note("idle")
            return


if __name__ == "__main__":
    _serve_codex(Conversation(sys.argv[1]))
