"""Computes the agent's work queue: the reviewer's messages and requests not yet handled."""

from msgspec import Struct

from reviewtool.review.state.items import Item, Need
from reviewtool.review.state.state import State


class QueueEntry(Struct, frozen=True):
    item: Item
    need: Need
    first: int  # the sequence number of the oldest pending reviewer message in this entry
    last: int  # the sequence number of the newest pending reviewer message in this entry


def entries_of(item: Item) -> list[QueueEntry]:
    released = [ask for ask in item.asks if not ask.held]
    seqs = {ask.need: [each.seq for each in released if each.need == ask.need] for ask in released}
    return [QueueEntry(item, need, min(each), max(each)) for need, each in seqs.items()]


def queue(state: State) -> list[QueueEntry]:
    """Returns the agent's pending work, oldest first, with one entry per item and type of work."""
    entries = [entry for item in state.items.values() if item.asks for entry in entries_of(item)]
    return sorted(entries, key=lambda entry: entry.first)
