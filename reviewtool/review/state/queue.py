"""What the agent has been asked and has not yet handled."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from reviewtool.records.marks import AgentMark
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item, Need, State
from reviewtool.store.durable import StoreError


@dataclass(frozen=True)
class Entry:
    item: Item
    need: Need
    first: int  # seq of its oldest ask
    last: int  # and of its newest


def entries_of(item: Item) -> list[Entry]:
    released = [ask for ask in item.asks if not ask.held]
    seqs = {ask.need: [each.seq for each in released if each.need == ask.need] for ask in released}
    return [Entry(item, need, min(each), max(each)) for need, each in seqs.items()]


def queue(state: State) -> list[Entry]:
    """Oldest first. An item that needs two things, such as a grade and a reply, is in it twice."""
    entries = [entry for item in state.items.values() if item.asks for entry in entries_of(item)]
    return sorted(entries, key=lambda entry: entry.first)


def note_shown(review: Review, entries: Iterable[Entry]) -> None:
    """Records what the agent has seen, which bounds what its handling clears."""
    newest = {entry.item.id: entry for entry in sorted(entries, key=lambda entry: entry.last)}
    marks = [
        AgentMark(mark="shown", item=id, closes=entry.last)
        for id, entry in newest.items()
        if entry.item.shown is None or entry.item.shown < entry.last
    ]
    if marks:
        # A read-only store can still be read. Unrecorded, an ask only stays queued for longer.
        with suppress(StoreError), review.writing() as writer:
            writer.add(review.store.agent_marks, *marks)
