"""Checks the diff line that the reviewer picks as the answer to a find-the-line quiz question."""

from msgspec import Struct

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import Grounded, ground
from reviewtool.anchors.tracker import follow
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, FileDiff, Side, other_side
from reviewtool.review.layout.locator import Locator
from reviewtool.review.state.questions import QuestionItem


class PickedRow(Struct, frozen=True):
    grounded: Grounded
    locator: Locator

    def is_in_target(self, item: QuestionItem) -> bool:
        change, grounded = self.locator.change, self.grounded
        today = follow(grounded.stamp, change, lambda _: grounded.text)
        if not (today.is_inline and today.file and today.from_line):
            raise BadInput("That line has changed since it was shown. Pick it again.")
        file, last = change.by_path[today.file], today.to_line or today.from_line
        rows = [_numbers(file, today.side, line) for line in range(today.from_line, last + 1)]
        return any(
            (target.from_line or 0) <= numbers.get(target.side, -1) <= (target.to_line or 0)
            for target in self.locator.targets(item)
            if target.is_inline and target.file == today.file
            for numbers in rows
        )


def pick_row(seen: Change, anchor: Anchor, locator: Locator) -> PickedRow:
    """Validates a line that the reviewer clicked in the diff `seen`. Raises BadInput if invalid."""
    if anchor.kind != "line":
        raise BadInput("Pick a line.")
    grounded = ground(anchor, seen, picked=True)
    if grounded.stamp.grounding != "ok":
        raise BadInput(f"{grounded.stamp.reason} Pick the line again.")
    return PickedRow(grounded, locator)


def _numbers(file: FileDiff, side: Side, number: int) -> dict[Side, int]:
    """Returns a diff row's old and new line numbers. An added or removed row has only one."""
    other, shift = other_side(side), 0
    for line in (line for hunk in file.hunks for line in hunk.lines):
        here, there = line.number(side), line.number(other)
        if here is not None and here >= number:
            if here == number:
                return {side: number} if there is None else {side: number, other: there}
            break
        shift += (there is not None) - (here is not None)
    return {side: number, other: number + shift}
