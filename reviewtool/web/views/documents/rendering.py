"""Whether a file is shown as a document, and if it cannot be, why."""

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff, Side, Text
from reviewtool.documents import Unrenderable, is_markdown
from reviewtool.documents.comparison import Comparison, compared

_LEAST_HEADINGS = 3
_LEAST_LINES = 100


class Rendering(Struct, frozen=True):
    is_offered: bool = False
    is_on: bool = False
    note: str | None = None
    sections: int = 0  # of a document that is long enough for an outline


def rendering_of(
    change: Change, file: FileDiff, old: Text | None = None, *, as_source: bool = False
) -> tuple[Rendering, Comparison | None]:
    """With what to draw, unless that is the diff. `old` stands in for the old side."""
    if not is_markdown(file.path) or file.content != "text":
        return Rendering(), None
    if as_source:
        return Rendering(is_offered=True), None
    try:
        comparison = comparison_of(change, file, old)
    except Unrenderable as reason:
        return Rendering(note=f"Shown as source, since {reason}."), None
    before, after = comparison.drafts["old"], comparison.drafts["new"]
    is_alike = before.keys == after.keys and before.lines != after.lines
    note = "No words changed, only wrapping, spacing or signs." if is_alike else None
    headings = sum(block.kind == "heading" for block in after.blocks)
    is_long = headings >= _LEAST_HEADINGS and len(after.lines) >= _LEAST_LINES
    return Rendering(True, True, note, headings if is_long else 0), comparison


def comparison_of(change: Change, file: FileDiff, old: Text | None = None) -> Comparison:
    """Raises Unrenderable."""

    def whole(side: Side) -> Text:
        text = change.text(file, side) if file.has_side(side) else Text(())
        if text is None or not text.complete:
            raise Unrenderable("only part of its text is known")
        return text

    if file.status == "conflicted":
        raise Unrenderable("the marks of its conflict would read as Markdown")
    return compared(old or whole("old"), whole("new"))
