"""Checks that the file, lines and quote which a comment cites exist. This is called grounding."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from reviewtool.anchors.anchor import Anchor, Grounding, Stamp
from reviewtool.anchors.citations import FalseClaim, cited_span, whole_lines_span
from reviewtool.anchors.paths import find_path, path_spellings
from reviewtool.anchors.quotes import TextRange
from reviewtool.anchors.sides import base_path, citable_text, image_digest
from reviewtool.diff.change import Change, FileDiff, Text, other_side

FindSpan = Callable[[FileDiff, Text], tuple[TextRange, bool]]

_WITHOUT_LINES = {
    "binary": "is binary",
    "too-large": "is too large to show",
    "withheld": "is withheld",
}


class Grounded(Struct, frozen=True):
    stamp: Stamp
    snapshot: Text | bytes | None = None  # the cited file's content, for the caller to store

    @property
    def text(self) -> Text | None:
        return self.snapshot if isinstance(self.snapshot, Text) else None


def ground(anchor: Anchor, change: Change, *, picked: bool = False) -> Grounded:
    """Verify that the place which `anchor` cites exists in the change.

    Lines cited without a quote must touch a hunk, unless the reviewer selected them (`picked`).
    """
    return _ground(anchor, change, lambda file, text: cited_span(anchor, file, text, picked))


def ground_whole_lines(anchor: Anchor, original: str, change: Change) -> Grounded:
    """Verify a suggested edit's location: `original` must match whole lines of the file exactly."""
    lines = [line.removesuffix("\r") for line in original.removesuffix("\n").split("\n")]
    return _ground(anchor, change, lambda _, text: whole_lines_span(anchor, lines, text))


def _ground(anchor: Anchor, change: Change, find_span: FindSpan) -> Grounded:
    if anchor.kind == "region":
        return Grounded(_stamp(anchor, "absent", file=None))
    if anchor.file is None:
        return Grounded(_stamp(anchor, "absent"))
    path = find_path(anchor.file, change)
    if path is None:
        is_inside = path_spellings(anchor.file, change.contents.roots)
        problem = "does not exist" if is_inside else "is outside the project"
        reason = f"Names {anchor.file}, which {problem}."
        return Grounded(_stamp(anchor, "ungrounded", reason=reason))
    file = change.by_path.get(path)
    if file is None:
        if anchor.kind == "file":
            return Grounded(_stamp(anchor, "absent", file=path))
        reason = f"Cites {path}, which is not in this change."
        return Grounded(_stamp(anchor, "ungrounded", file=path, reason=reason))
    if anchor.kind == "file":
        return _at_head(anchor, change, file, "absent")
    try:
        if anchor.kind == "area":
            return _on_image(anchor, change, file)
        return _on_lines(anchor, change, file, find_span)
    except FalseClaim as claim:
        return _at_head(anchor, change, file, "ungrounded", str(claim))


def _on_lines(anchor: Anchor, change: Change, file: FileDiff, find_span: FindSpan) -> Grounded:
    if not file.has_side(anchor.side):
        raise FalseClaim(f"Cites the {anchor.side} side, but this file was {file.status}.")
    text = citable_text(change, file, anchor.side)
    if text is None:
        problem = _WITHOUT_LINES.get(file.content, "has none to show")
        raise FalseClaim(f"Cites lines, but this file {problem}.")
    span, repaired = find_span(file, text)
    found = {**_names(file), **asdict(span), "repaired": repaired, "snapshot": text.digest}
    return Grounded(_stamp(anchor, "ok", **found), text)


def _on_image(anchor: Anchor, change: Change, file: FileDiff) -> Grounded:
    if file.image_type is None:
        raise FalseClaim("Marks an area, but this file is not an image.")
    side = anchor.side if file.has_side(anchor.side) else other_side(anchor.side)
    digest = image_digest(change, file, side)
    stamp = _stamp(anchor, "ok", **_names(file), side=side, snapshot=digest)
    return Grounded(stamp, change.contents.data(file, side))


def _at_head(
    anchor: Anchor, change: Change, file: FileDiff, grounding: Grounding, reason: str | None = None
) -> Grounded:
    # Save the file's text, so that if the file is renamed it can be found again by its content.
    text = citable_text(change, file, "new")
    digest = text.digest if text else image_digest(change, file, "new")
    return Grounded(_stamp(anchor, grounding, **_names(file), reason=reason, snapshot=digest), text)


def _names(file: FileDiff) -> dict[str, Any]:
    return {"file": file.path, "base_file": base_path(file)}


def _stamp(anchor: Anchor, grounding: Grounding, **found: Any) -> Stamp:
    meaningful = {
        "line": ("from_line", "to_line"),
        "text": ("from_line", "to_line", "from_col", "to_col"),
        "file": (),
        "area": ("area",),
        "region": ("area", "url", "selector", "text", "viewport", "landmarks"),
    }[anchor.kind]
    claimed = {name: getattr(anchor, name) for name in ("kind", "file", "side", *meaningful)}
    return Stamp(grounding=grounding, **(claimed | found))
