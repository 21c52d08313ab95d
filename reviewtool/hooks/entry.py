"""The entry point of `reviewtool hook`. It exits before slow imports if no review is involved."""

import os
import sys

from reviewtool.base.user_words import drop_words, hooks_folder, keep_words
from reviewtool.hooks.event import EVENTS, Event


def run(arguments: list[str]) -> None:
    """Handles the agent's hook event on stdin, then exits. Only REVIEWTOOL_DEBUG shows errors."""
    status = 0
    try:
        # Always read the input, or the agent would get a broken pipe when it writes the event.
        text = sys.stdin.buffer.read().decode(errors="replace")
        if not os.environ.get("REVIEWTOOL_NO_HOOKS"):
            # Skip other arguments, such as -C: the event itself says where the agent is.
            agent = [each for each in arguments if each in EVENTS][-1]
            status = _handle(Event(agent, text), only_waits="--wait" in arguments)
        sys.stdout.flush()
        sys.stderr.flush()
    except BaseException:
        if os.environ.get("REVIEWTOOL_DEBUG"):
            raise
    os._exit(status)  # skip Python's clean-up, which would make every hook about 10% slower


def _handle(event: Event, *, only_waits: bool) -> int:
    if event.kind in ("start", "prompt", "end") and not only_waits:
        drop_words()
        if event.typed:
            keep_words(event.conversation, event.typed)
    if event.kind in ("start", "prompt"):
        from reviewtool.base.new_repositories import note_if_no_repository

        for folder in event.folders:
            note_if_no_repository(folder)
    requests = []
    if event.kind in ("tool", "stop") and not only_waits:
        from reviewtool.hooks.requests import requests_of

        requests = requests_of(event)
    is_linked = os.path.isdir(f"{hooks_folder()}/conversations/{event.conversation}")
    may_inherit = event.kind in ("start", "prompt") and not only_waits
    worktree = _worktree_with_reviews(event) if may_inherit else None
    is_store_read_only = event.could_not_write and not only_waits
    if not (requests or is_linked or worktree or event.kind == "plan" or is_store_read_only):
        return 0

    from reviewtool.hooks.turns import handle

    return handle(event, requests, worktree, only_waits=only_waits)


def _worktree_with_reviews(event: Event) -> str | None:
    for folder in event.folders:
        while folder != "/":
            if os.path.isdir(f"{folder}/.reviewtool"):
                return folder
            if os.path.lexists(f"{folder}/.git"):
                break
            folder = os.path.dirname(folder)
    return None
