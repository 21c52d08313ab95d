"""What the view of any kind of card is made from, besides its item."""

from collections.abc import Sequence
from textwrap import dedent

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Line, Text
from reviewtool.review.layout.placement import Card
from reviewtool.web.board import Board
from reviewtool.web.highlight import Highlighter
from reviewtool.web.views.rows import GapView, Painter, Row

_QUOTED_LINES = 40


class Subject(Struct, frozen=True):
    card: Card
    board: Board
    highlighter: Highlighter

    def snippet(
        self, path: str | None, old: Text, new: Text, lines: list[Line]
    ) -> Sequence[Row | GapView]:
        painter = Painter(self.highlighter, path or "", {"old": old, "new": new}, numbered=())
        return painter.unified(list(lines))

    def quoted(self, position: Position) -> Sequence[Row | GapView]:
        """The lines that were cited, whether or not they are still there."""
        if not position.code:
            return ()
        text = Text(tuple(dedent("\n".join(position.code[:_QUOTED_LINES])).split("\n")))
        lines = [Line("context", n, n, each) for n, each in enumerate(text.lines, 1)]
        return self.snippet(position.file, text, text, lines)
