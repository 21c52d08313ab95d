"""Records whether the agent is working or waiting for work, for the web page to show."""

from collections.abc import Iterator
from contextlib import contextmanager

from reviewtool.review.review import Review
from reviewtool.review.state.queue import queue
from reviewtool.review.state.state import State
from reviewtool.store.presence import agent_presence, note_agent

HOLDING_SECONDS = 600.0
# The agent stops counting as listening after this long without running `reviewtool watch`.
GRACE_SECONDS = 20.0


@contextmanager
def at_work(review: Review) -> Iterator[None]:
    """After the wrapped command, updates whether the page shows the agent as busy or waiting."""
    held = _holds_an_item(review.state())
    yield
    state = review.state()
    if _holds_an_item(state):
        note_agent(review.store, "working", HOLDING_SECONDS)
    elif held or agent_presence(review.store) == "working":
        note_agent(review.store, "listening", 0 if state.verdict else GRACE_SECONDS)


def _holds_an_item(state: State) -> bool:
    return any(entry.first <= (entry.item.shown or -1) for entry in queue(state))
