from collections.abc import Sequence
from textwrap import dedent

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Line, Text
from reviewtool.diff.compare import compare
from reviewtool.review.layout.placement import Card
from reviewtool.web.page_state import PageState
from reviewtool.web.views.diff.rows import GapView, Row, RowRenderer

_QUOTED_LINES = 40


class CardContext(Struct, frozen=True):
    card: Card
    page: PageState

    def suggested(self, old: Text, new: Text) -> Sequence[Row | GapView]:
        """Return the diff rows of a suggested edit, or none if the edit changes nothing."""
        hunks = compare(old.lines, new.lines, context=len(old.lines))
        lines = [line for hunk in hunks for line in hunk.lines]
        return self._rows(self.card.position.file, old, new, lines)

    def _rows(
        self, path: str | None, old: Text, new: Text, lines: list[Line]
    ) -> Sequence[Row | GapView]:
        renderer = RowRenderer(
            self.page.highlighter, path or "", {"old": old, "new": new}, numbered=()
        )
        return renderer.unified([*lines])

    def quoted(self, position: Position) -> Sequence[Row | GapView]:
        """Return rows for the code that a comment or question cited when it was written."""
        if not position.code:
            return ()
        text = Text(tuple(dedent("\n".join(position.code[:_QUOTED_LINES])).split("\n")))
        lines = [Line("context", n, n, each) for n, each in enumerate(text.lines, 1)]
        return self._rows(position.file, text, text, lines)
