"""Handles the hook events of an agent session that has a review open, or is opening one."""

from contextlib import suppress
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.hooks import agent_process, waiter
from reviewtool.hooks.event import SIGNATURE, Event
from reviewtool.hooks.requests import ServeRequest
from reviewtool.store.conversations import (
    Conversation,
    Turn,
    changing_link,
    conversation_of,
    linked_reviews,
    read_link,
)
from reviewtool.store.folders import move_store, worktree_of

_TURNS: dict[str, Turn] = {"prompt": "working", "stop": "idle", "abort": "idle", "end": "ended"}


def handle(
    event: Event, requests: list[ServeRequest], worktree: str | None, *, only_waits: bool
) -> int:
    """Records the agent's state, opens requested reviews and tells the agent of new work.

    Returns the hook's exit status.
    """
    agent_process.distrust_project_folders(event)
    conversation, pid = Conversation(event.conversation), agent_process.agent_pid()
    is_of_plan = event.get("tool_name") == "ExitPlanMode"
    if event.kind == "plan":
        if is_of_plan and agent_process.can_be_woken(event, pid):
            from reviewtool.hooks.plans import review_plan

            review_plan(event, conversation, pid)
        return 0

    # Cursor reports these statuses when the user interrupted the turn, or the turn failed.
    was_aborted = event.get("status") in ("aborted", "error")
    may_continue = event.kind == "stop" and event.agent != "claude" and not was_aborted
    # Fetch the reviewer's new requests before marking the agent idle. Otherwise the background
    # process that wakes an idle Codex could fetch them first.
    news = waiter.take_news(conversation) if may_continue else []
    if requests or conversation.folder.exists():
        _note_turn(event, conversation, pid)
    if event.typed and conversation.latest_review and not only_waits:
        from reviewtool.hooks.words import add_new_messages

        with suppress(ReviewError):  # a damaged review must not stop the rest of the hook
            add_new_messages(conversation)
    notes = []
    if event.could_not_write and not only_waits and any(map(move_store, map(Path, event.folders))):
        notes.append("The review's store is now in this folder. Run that command again.")
    if requests:
        from reviewtool.hooks.opening import grant

        wakes = agent_process.can_be_woken(event, pid)
        notes += [note for each in requests if (note := grant(each, event, conversation, wakes))]
    if worktree:
        notes += _left_behind(worktree_of(Path(worktree)), event, conversation)
    is_linked = event.kind != "end" and bool(conversation.reviews())
    if is_linked and is_of_plan and event.name == "PostToolUse":
        from reviewtool.hooks.plans import note_accepted

        note_accepted(conversation)
        # Tell the agent of any comments that the reviewer left on the approved plan.
        notes += waiter.take_news(conversation)
    if notes and event.kind != "stop":
        event.add_context(f"{SIGNATURE} {' '.join(notes)}")
    if not is_linked:
        return 0

    waiter.revive_server()
    if event.agent == "claude":
        # Claude Code runs its stop hooks and `--wait` hooks in the background, so they can block
        # until the reviewer acts.
        is_background = only_waits or event.kind in ("stop", "abort")
        return waiter.wait_as_hook(conversation) if is_background else 0
    if may_continue and requests:  # this hook just opened a review, so check that one as well
        news += waiter.take_news(conversation)
    if news:
        conversation.note("working")
        event.continue_with(waiter.wake_up_message(news))
    if agent_process.can_be_woken(event, pid):
        waiter.start_detached(conversation)
    return 0


def _note_turn(event: Event, conversation: Conversation, pid: int) -> None:
    turn = conversation.turn
    if event.kind == "start":
        # Compacting the context also fires a session-start event, but does not end the turn.
        turn = turn if event.get("source") == "compact" and turn != "ended" else "idle"
    elif event.kind != "tool":
        turn = _TURNS[event.kind]
    elif turn in ("idle", "planning") and event.get("agent_id"):
        return  # a sub-agent's tool call does not mean that the main agent has stopped waiting
    else:
        turn = "idle" if event.fields.get("is_interrupt") else "working"
    conversation.note(turn, pid, event.get("transcript_path"))


def _left_behind(root: Path, event: Event, conversation: Conversation) -> list[str]:
    """Returns a message, once, for each review in `root` whose agent exited with work undone."""
    if event.agent == "cursor" and event.kind != "start":
        return []  # Cursor's prompt hook cannot send the model a message
    owners = ((data, conversation_of(data)) for data in linked_reviews(root))
    orphans = [
        data
        for data, owner in owners
        if owner and owner.name != conversation.name and owner.has_gone()
    ]
    return [note for data in orphans if (note := _hand_over(data, event))]


def _hand_over(data: Path, event: Event) -> str:
    """Returns a message, once, about the work that an exited agent left in a review, or "".

    An agent that gets the message at start-up does nothing until its user types. So the message is
    repeated if the next hook event comes from a different agent session.
    """
    if "unprompted" in read_link(data):
        with changing_link(data) as link:
            if link.pop("unprompted", event.conversation) != event.conversation:
                link.update(announced=-1, announced_sizes=None)
    note = waiter.check(data, "announced")
    if note and event.kind == "start" and event.agent != "cursor":
        with changing_link(data) as link:
            link["unprompted"] = event.conversation
    return note
