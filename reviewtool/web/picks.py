"""Anchors a new comment to the code that the reviewer saw, even if it has been edited since."""

from collections import deque
from dataclasses import replace

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.passages import occurrences
from reviewtool.anchors.sides import citable_text
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, Contents, FileDiff, Side, Text
from reviewtool.diff.overlay import Overlay

_KEPT = "What you wrote is kept."


class _HeldImage(Overlay):
    """Wraps a change's contents to keep one image in memory, in case its file is overwritten."""

    def __init__(self, contents: Contents, file: FileDiff, side: Side) -> None:
        super().__init__(contents)
        self._marked, self._image = (file.path, file.version, side), contents.data(file, side)

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        is_held = (file.path, file.version, side) == self._marked
        return self._image if is_held else self._under.data(file, side)


class MarkedImages:
    def __init__(self) -> None:
        self._held: deque[tuple[tuple[str, str, Side], Change]] = deque(maxlen=4)

    def hold(self, change: Change, file: FileDiff, side: Side) -> None:
        marked = file.path, file.version, side
        if file.image_type and self.showing(*marked) is None:
            contents = _HeldImage(change.contents, file, side)
            self._held.append((marked, replace(change, contents=contents)))

    def showing(self, path: str, version: str, side: Side) -> Change | None:
        return dict(list(self._held)).get((path, version, side))


def _peeked(anchor: Anchor, change: Change) -> Text | None:
    return change.contents.peek(anchor.file or "") if anchor.side == "new" else None


def is_peeked_version(anchor: Anchor, version: str, change: Change) -> bool:
    """Whether the anchor's file is outside the diff and its content hash is still `version`."""
    text = None if anchor.file in change.by_path else _peeked(anchor, change)
    return text is not None and text.digest == version


def found_again(anchor: Anchor, lines: list[str], change: Change) -> Anchor:
    """Moves `anchor` to where the selected `lines` are after an edit, or raises BadInput."""
    if anchor.kind == "area":
        raise BadInput(f"The image has changed since you marked it. Mark the area again. {_KEPT}")
    file = change.by_path.get(anchor.file or "")
    text = citable_text(change, file, anchor.side) if file else _peeked(anchor, change)
    first, count = anchor.from_line or 0, len(lines)
    is_whole = (anchor.to_line or first) == first + count - 1
    if text and is_whole and (found := occurrences(lines, text.lines)):
        start = min((index + 1 for index in found), key=lambda each: abs(each - first))
        return anchor.model_copy(update={"from_line": start, "to_line": start + count - 1})
    raise BadInput(f"That code has changed since you picked it. Pick the place again. {_KEPT}")
