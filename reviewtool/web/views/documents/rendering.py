"""Decides whether a file is rendered as a document or shown as a diff, and explains why."""

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.diff.change import Change, FileDiff, Side, Text
from reviewtool.documents import Unrenderable, is_document, is_notebook
from reviewtool.documents.comparison import DocumentComparison, compared

_LEAST_HEADINGS = 3
_LEAST_LINES = 100


class Rendering(Struct, frozen=True):
    is_offered: bool = False
    is_on: bool = False
    note: str | None = None
    sections: int = 0  # The number of headings, or 0 if the document is too short for an outline.


def rendering_of(
    change: Change, file: FileDiff, old: Text | None = None, *, as_source: bool = False
) -> tuple[Rendering, DocumentComparison | None]:
    """Decide whether to show a file as a formatted document, and return that document or None.

    If `old` is given, the file is compared with that text instead of its old version.
    """
    if not is_document(file.path) or file.content != "text":
        return Rendering(), None
    if as_source:
        return Rendering(is_offered=True), None
    try:
        comparison = comparison_of(change, file, old)
    except Unrenderable as reason:
        return Rendering(note=f"Shown as source, since {reason}."), None
    after, note = comparison.drafts["new"], _unmarked(comparison)
    if old is None and file.added and comparison.drafts["old"].lines == after.lines:
        note = "No words changed, only line ends or the encoding."
    headings = sum(block.kind == "heading" for block in after.blocks)
    is_long = headings >= _LEAST_HEADINGS and len(after.lines) >= _LEAST_LINES
    return Rendering(True, True, note, headings if is_long else 0), comparison


def comparison_of(change: Change, file: FileDiff, old: Text | None = None) -> DocumentComparison:
    """Compare the file's old and new versions as documents, or raise Unrenderable with a reason."""

    def whole(side: Side) -> Text:
        text = change.text(file, side) if file.has_side(side) else Text(())
        if text is None or not text.complete:
            raise Unrenderable("only part of its text is known")
        return text

    if file.status == "conflicted":
        raise Unrenderable("the marks of its conflict would be misread")
    return compared(old or whole("old"), whole("new"), is_notebook=is_notebook(file.path))


def _unmarked(comparison: DocumentComparison) -> str | None:
    """Returns a note about changes that the rendered view cannot show, such as rewrapped lines."""
    before, after = comparison.drafts["old"], comparison.drafts["new"]
    if before.lines == after.lines or not (before.lines and after.lines):
        return None
    if before.keys == after.keys:
        what = "run counts, ids or layout" if after.is_notebook else "wrapping, spacing or bullets"
        return f"No words changed, only {what}. Source shows how."
    kept = [(each.was, each.block) for each in comparison.entries if each.state == "kept"]
    count = sum(bool(was and was.source != block.source) for was, block in kept)
    others = [f"the wrapping, spacing or bullets of {counted(count, 'block')}"] if count else []
    others += ["run counts or ids"] if before.bookkeeping != after.bookkeeping else []
    return f"Source also shows changes to {', and to '.join(others)}." if others else None
