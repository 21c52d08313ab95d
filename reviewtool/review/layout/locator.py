"""Finds where each annotation stands in today's change."""

from functools import lru_cache

from reviewtool.anchors.anchor import Anchor, Position, Stamp
from reviewtool.anchors.grounding import Grounded, ground, ground_whole_lines
from reviewtool.anchors.tracker import follow
from reviewtool.diff.change import Change
from reviewtool.records.suggestion import Suggestion
from reviewtool.review.state.items import Item
from reviewtool.store.store import Store


def ground_annotation(anchor: Anchor, change: Change) -> Grounded:
    if isinstance(anchor, Suggestion):
        return ground_whole_lines(anchor, anchor.original, change)
    return ground(anchor, change)


class Locator:
    """Belongs to one change, and works each position out once."""

    def __init__(self, store: Store, change: Change) -> None:
        self.change = change
        self._load_snapshot = lru_cache(maxsize=32)(store.load_snapshot)
        self._known: dict[str, tuple[Stamp | Anchor, Position]] = {}

    def locate(self, item: Item) -> Position:
        claim = item.stamp or item.anchor
        known = self._known.get(item.id)
        if known is None or known[0] is not claim:
            known = self._known[item.id] = claim, self._follow(claim)
        return known[1]

    def _follow(self, claim: Stamp | Anchor) -> Position:
        if isinstance(claim, Stamp):
            return follow(claim, self.change, self._load_snapshot)
        live = ground_annotation(claim, self.change)
        return follow(live.stamp, self.change, lambda _: live.snapshot)
