"""Whether the agent has an item in hand, which is when the page calls it working."""

from collections.abc import Iterator
from contextlib import contextmanager

from reviewtool.review.review import Review
from reviewtool.review.state.queue import queue
from reviewtool.review.state.state import State
from reviewtool.store.presence import agent_presence, note_agent

HOLDING_SECONDS = 600.0
# How long an agent may take to run `watch` again.
GRACE_SECONDS = 20.0


@contextmanager
def at_work(review: Review) -> Iterator[None]:
    """Around a command. One that has nothing to do with the queue says nothing of the agent."""
    held = _holds_an_item(review.state())
    yield
    state = review.state()
    if _holds_an_item(state):
        note_agent(review.store, "working", HOLDING_SECONDS)
    elif held or agent_presence(review.store) == "working":
        note_agent(review.store, "listening", 0 if state.verdict else GRACE_SECONDS)


def _holds_an_item(state: State) -> bool:
    return any(entry.first <= (entry.item.shown or -1) for entry in queue(state))
