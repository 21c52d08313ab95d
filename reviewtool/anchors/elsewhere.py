"""Verifies and tracks the lines that a comment cites, even in files outside the change."""

from msgspec.structs import asdict

from reviewtool.anchors.anchor import Anchor, Position, Stamp
from reviewtool.anchors.citations import FalseClaim, cited_span
from reviewtool.anchors.grounding import Grounded, ground
from reviewtool.anchors.paths import find_path
from reviewtool.anchors.relocation import relocate
from reviewtool.anchors.renames import file_by_name
from reviewtool.anchors.tracker import LoadSnapshot, follow
from reviewtool.diff.change import Change, FileDiff


def ground_anywhere(anchor: Anchor, change: Change) -> Grounded:
    """Verify that the place which `anchor` cites exists, in any project file, changed or not."""
    path = find_path(anchor.file, change) if anchor.file else None
    if path is None or path in change.by_path or anchor.kind not in ("line", "text"):
        return ground(anchor, change, picked=True)
    try:
        text = change.contents.peek(path)
        if text is None:
            raise FalseClaim(f"Cites {path}, which is neither in this change nor open to a peek.")
        span, repaired = cited_span(anchor, FileDiff(path, "modified", ""), text, picked=True)
    except FalseClaim as claim:
        lines = {"from_line": anchor.from_line, "to_line": anchor.to_line}
        false = {"grounding": "ungrounded", "reason": str(claim), "file": path, **lines}
        return Grounded(Stamp.model_validate(false))
    stamp = Stamp(
        grounding="ok",
        repaired=repaired,
        kind=anchor.kind,
        file=path,
        base_file=path,
        snapshot=text.digest,
        peeked=True,
        **asdict(span),
    )
    return Grounded(stamp, text)


def follow_anywhere(stamp: Stamp, change: Change, load_snapshot: LoadSnapshot) -> Position:
    """Return the current position of a comment's lines, even in a file outside the change."""
    position = follow(stamp, change, load_snapshot)
    if not stamp.peeked or not position.code or file_by_name(stamp, change):
        return position
    then, today = load_snapshot(stamp.snapshot or ""), change.contents.peek(stamp.file or "")
    first = (stamp.from_line or 1) - 1
    cited = range(first, first + len(position.code))
    start = relocate(then, cited, today) if then and today else None
    if start is None:
        return position
    lines = start + 1, start + len(position.code)
    return Position(
        stamp, "current" if start == first else "moved", stamp.file, *lines, position.code
    )
