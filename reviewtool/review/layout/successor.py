"""Where to look for what became of the code that an outdated card was about."""

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Change
from reviewtool.diff.linemap import LineMap
from reviewtool.store.store import Store


def line_in_its_place(position: Position, change: Change, store: Store) -> int | None:
    """A place to look, and never a new anchor: the line there is not the text that was cited."""
    file = change.by_path.get(position.file or "")
    today = change.text(file, position.side) if file else None
    origin = store.load_snapshot(position.stamp.snapshot or "")
    if not (today and today.lines and origin and position.stamp.from_line):
        return None
    _, index = LineMap(origin.lines, today.lines).boundary_before(position.stamp.from_line - 1)
    return min(index + 1, len(today.lines))
