"""Finds where each annotation stands in today's change."""

from dataclasses import replace
from functools import lru_cache

from reviewtool.anchors.anchor import Anchor, EditState, Position, Stamp
from reviewtool.anchors.edits import Edit, locate_edit
from reviewtool.anchors.elsewhere import follow_anywhere
from reviewtool.anchors.grounding import Grounded, ground, ground_whole_lines
from reviewtool.anchors.tracker import follow
from reviewtool.diff.change import Change, Text
from reviewtool.records.question import targets_of
from reviewtool.records.suggestion import Suggestion, SuggestionRecord, lines_of
from reviewtool.review.state.items import Item, SuggestionItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.store.store import Store


def ground_annotation(anchor: Anchor, change: Change) -> Grounded:
    if isinstance(anchor, Suggestion):
        return ground_whole_lines(anchor, anchor.original, change)
    return ground(anchor, change)


class Locator:
    """Belongs to one change, and works each position out once."""

    def __init__(self, store: Store, change: Change) -> None:
        self.store = store
        self.change = change
        self._load_snapshot = lru_cache(maxsize=32)(store.load_snapshot)
        self._known: dict[str, tuple[Stamp | Anchor, Position]] = {}

    def locate(self, item: Item) -> Position:
        claim = item.stamp or item.anchor
        known = self._known.get(item.id)
        if known is None or known[0] is not claim:
            position = self.follow(claim)
            if isinstance(item.anchor, SuggestionRecord):
                position = self._with_edit(item.anchor, item.stamp, position)
            elif isinstance(item, QuestionItem) and targets_of(item.question):
                position = _resting_on(self.targets(item), position)
            known = self._known[item.id] = claim, position
        return known[1]

    def targets(self, item: QuestionItem) -> list[Position]:
        """The key of a `locate` question."""
        claims = item.targets or [each.anchor() for each in targets_of(item.question)]
        return [self.follow(claim) for claim in claims]

    def edit_in_file(self, item: SuggestionItem) -> tuple[EditState, Stamp, Text] | None:
        """Which text the work tree holds, where, and the file. None if that cannot be read."""
        position = self.locate(item)
        stamp, path = position.stamp, position.file or item.record.file or ""
        if (found := self._find_edit(item.record, path)) is None:
            return None
        edit, today = found
        place = {"from_line": edit.from_line, "to_line": edit.to_line, "snapshot": today.digest}
        moved = stamp.model_copy(update={"grounding": "ok", "reason": None, "file": path, **place})
        return edit.state, moved if edit.from_line else stamp, today

    def _find_edit(self, record: SuggestionRecord, path: str) -> tuple[Edit, Text] | None:
        today = self.change.contents.working_text(path)
        if today is None:
            return None
        if record.stamp:
            stamp, origin = record.stamp, self._load_snapshot(record.stamp.snapshot or "")
        else:
            live = ground_annotation(record, self.change)
            stamp, origin = live.stamp, live.text
        first, last = stamp.from_line, stamp.to_line
        if stamp.grounding != "ok" or origin is None or first is None or last is None:
            # With no snapshot to follow from, the lines have to be unique in the file.
            origin = Text(lines_of(record.original))
            first, last = 1, len(origin.lines)
        return locate_edit(origin, first, last, lines_of(record.proposed), today), today

    def _with_edit(
        self, record: SuggestionRecord, stamp: Stamp | None, position: Position
    ) -> Position:
        is_untouched = stamp == record.stamp and position.freshness != "outdated"
        found = None if is_untouched else self._find_edit(record, position.file or "")
        if found is None:
            return position
        if (
            found[0].state == "original"
            and (first := self.follow(record.stamp or record)).is_inline
        ):
            position = first
        return replace(position, edit=found[0].state)

    def follow(self, claim: Stamp | Anchor) -> Position:
        if isinstance(claim, Stamp):
            return follow_anywhere(claim, self.change, self._load_snapshot)
        live = ground_annotation(claim, self.change)
        return follow(live.stamp, self.change, lambda _: live.text)


def _resting_on(targets: list[Position], position: Position) -> Position:
    """A question is only as sound as its key. The reason must not tell where the key is."""
    if any(target.grounding != "ok" for target in targets):
        false = {
            "grounding": "ungrounded",
            "reason": "The line that it asks for is not as claimed.",
        }
        return replace(position, stamp=position.stamp.model_copy(update=false))
    if any(target.freshness == "outdated" for target in targets):
        return replace(position, freshness="outdated")
    return position
