"""Stores the prompts that the user typed to the agent. They are never copied into the worktree."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from reviewtool.base import limits
from reviewtool.base.credentials import environment_secrets, masked
from reviewtool.base.user_words import untaken_words
from reviewtool.store.conversations import shell_conversations
from reviewtool.store.durable import StoreError, read_file, replace_file
from reviewtool.store.folders import locked

TASK_NAME = "task.json"
_GAP = "\n[…]\n"


class UserMessage(msgspec.Struct, frozen=True):
    id: str
    text: str
    at: str


class Task(msgspec.Struct, omit_defaults=True):
    messages: list[UserMessage] = []
    has_gaps: bool = False  # whether some of the user's prompts were cut short or removed
    plan: str = ""  # the unique id of the earlier review in which the user approved a plan

    def add(self, messages: Iterable[UserMessage]) -> None:
        """Adds the user's prompts. Past the limit, the first and the newest ones are kept."""
        self.messages = sorted({*self.messages, *messages}, key=lambda each: each.at)
        if len(self.messages) > limits.TASK_MESSAGES:
            del self.messages[1 : 1 - limits.TASK_MESSAGES]
            self.has_gaps = True
        self.has_gaps |= any(_GAP in each.text for each in self.messages)

    def remove(self, id: str) -> None:
        kept = [each for each in self.messages if each.id != id]
        self.has_gaps |= kept != self.messages
        self.messages = kept


def user_message(text: str, typed_at: int | None = None) -> UserMessage:
    """Masks secrets in a user's prompt, and cuts its middle if too long. `typed_at` is in ns."""
    text = masked(text.encode(errors="replace").decode().strip(), environment_secrets())
    if len(text) > limits.TASK_CHARS:
        half = limits.TASK_CHARS // 2
        text = text[:half] + _GAP + text[-half:]
    typed_at = typed_at or time.time_ns()
    at = datetime.fromtimestamp(typed_at / 1e9, UTC).isoformat(timespec="microseconds")
    return UserMessage(f"{typed_at:x}", text, at.replace("+00:00", "Z"))


def untaken_messages(files: dict[int, str]) -> list[UserMessage]:
    """Reads the user's prompts from `files`, which maps each prompt's time in ns to its path."""
    contents = ((at, read_file(Path(path))) for at, path in files.items())
    return [user_message(text.decode(errors="replace"), at) for at, text in contents if text]


def expected_task(data: Path | None) -> Task:
    """Returns the user's prompts saved with the review, plus the calling agent session's."""
    task = read_task(data)
    with suppress(StoreError, OSError):
        for conversation in shell_conversations():
            latest = read_task(conversation.latest_review)
            task.add([*latest.messages, *untaken_messages(untaken_words(conversation.name))])
            task.has_gaps |= latest.has_gaps
    return task


def read_task(data: Path | None) -> Task:
    """Loads the user's prompts that are saved in `data`. Empty if they cannot be read."""
    with suppress(StoreError, msgspec.DecodeError):
        if content := data and read_file(data / TASK_NAME):
            return msgspec.json.decode(content, type=Task)
    return Task()


@contextmanager
def editing_task(data: Path) -> Iterator[Task]:
    with locked(data / "task.lock"):
        yield (task := read_task(data))
        replace_file(data / TASK_NAME, msgspec.json.encode(task))
