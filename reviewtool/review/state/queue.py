"""What the agent has been asked and has not yet handled."""

from msgspec import Struct

from reviewtool.review.state.items import Item, Need
from reviewtool.review.state.state import State


class Entry(Struct, frozen=True):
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
