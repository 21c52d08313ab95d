"""Finds where each comment, suggestion or question now is in the diff, following later edits."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from msgspec.structs import replace

from reviewtool.anchors.anchor import Anchor, EditState, Position, Stamp
from reviewtool.anchors.edits import EditLocation, locate_edit
from reviewtool.anchors.elsewhere import follow_anywhere
from reviewtool.anchors.grounding import Grounded, ground, ground_whole_lines
from reviewtool.anchors.tracker import follow
from reviewtool.diff.change import Change, Text
from reviewtool.records.question import targets_of
from reviewtool.records.suggestion import Suggestion, SuggestionRecord, lines_of
from reviewtool.review.review import Review
from reviewtool.review.runs.evidence import Evidence
from reviewtool.review.runs.probes import probe_problem
from reviewtool.review.state.items import Item, SuggestionItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.store.store import Store


def ground_annotation(anchor: Anchor, change: Change) -> Grounded:
    if isinstance(anchor, Suggestion):
        return ground_whole_lines(anchor, anchor.original, change)
    return ground(anchor, change)


class Locator:
    """Finds and caches the current position of comments and questions in one version of a diff."""

    def __init__(self, store: Store, change: Change) -> None:
        self.store = store
        self.change = change
        self.load_snapshot = lru_cache(maxsize=32)(store.load_snapshot)
        self._known: dict[str, tuple[Stamp | Anchor, Position]] = {}

    def locate(self, item: Item) -> Position:
        claim = item.stamp or item.anchor
        known = self._known.get(item.id)
        if known is None or known[0] is not claim:
            position = self.follow(claim)
            if isinstance(item.anchor, SuggestionRecord):
                position = self._with_edit(item.anchor, item.stamp, position)
            elif isinstance(item, QuestionItem):
                position = self._check_cited_code(item, position)
            known = self._known[item.id] = claim, position
        return known[1]

    def targets(self, item: QuestionItem) -> list[Position]:
        """Returns the current positions of the correct answers to a find-the-line question."""
        claims = item.targets or [each.anchor() for each in targets_of(item.question)]
        return [self.follow(claim) for claim in claims]

    def _check_cited_code(self, item: QuestionItem, position: Position) -> Position:
        """Flags a question's `position` if the code that it relies on is missing or was edited."""
        targets = self.targets(item)
        if any(target.grounding != "ok" for target in targets):
            # The message names no line, since that would reveal the question's answer.
            reason = "The line that it asks for is not as claimed."
            return _restamped(position, grounding="ungrounded", reason=reason)
        if targets and position.grounding == "absent":
            position = _restamped(position, grounding="ok")
        if position.freshness == "outdated":
            return position
        changed = next(self._changed_code(item, position, targets), None)
        return replace(position, freshness="outdated", outdated_by=changed) if changed else position

    def _changed_code(
        self, item: QuestionItem, position: Position, targets: list[Position]
    ) -> Iterator[str]:
        if any(target.freshness == "outdated" for target in targets):
            yield "the line that it asks for"
        for stamp in item.see:
            if stamp.grounding == "ok" and self.follow(stamp).freshness == "outdated":
                yield f"the code that it cites in {stamp.file}"
        if position.stamp.kind == "file" and position.grounding == "absent" and position.file:
            today = ground(Anchor(kind="file", file=position.file), self.change)
            if today.stamp.snapshot != position.stamp.snapshot:
                yield position.file
        if item.question.run and probe_problem(item.question, self._evidence):
            yield "the code that it was run on"

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(Review(self.store.places.root, self.store), self.change)

    def edit_in_file(self, item: SuggestionItem) -> tuple[EditState, Stamp, Text] | None:
        """Finds whether the file holds the suggestion's "original" or "proposed" text or "neither".

        Returns that word, the lines' location and the file's text; None if the file is unreadable.
        """
        position = self.locate(item)
        stamp, path = position.stamp, position.file or item.record.file or ""
        if (found := self._find_edit(item.record, path)) is None:
            return None
        edit, today = found
        place = {"from_line": edit.from_line, "to_line": edit.to_line, "snapshot": today.digest}
        moved = stamp.model_copy(update={"grounding": "ok", "reason": None, "file": path, **place})
        return edit.state, moved if edit.from_line else stamp, today

    def _find_edit(self, record: SuggestionRecord, path: str) -> tuple[EditLocation, Text] | None:
        today = self.change.contents.working_text(path)
        if today is None:
            return None
        if record.stamp:
            stamp, origin = record.stamp, self.load_snapshot(record.stamp.snapshot or "")
        else:
            live = ground_annotation(record, self.change)
            stamp, origin = live.stamp, live.text
        first, last = stamp.from_line, stamp.to_line
        if stamp.grounding != "ok" or origin is None or first is None or last is None:
            # The suggestion has no usable saved location, so search for its `original` text.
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
            return follow_anywhere(claim, self.change, self.load_snapshot)
        live = ground_annotation(claim, self.change)
        return follow(live.stamp, self.change, lambda _: live.text)


def _restamped(position: Position, **fields: str) -> Position:
    return replace(position, stamp=position.stamp.model_copy(update=fields))
