"""Lays out a table or code listing, whose rows scroll sideways together."""

from functools import cached_property
from itertools import accumulate, zip_longest
from math import isqrt
from typing import ClassVar

from msgspec import Struct

from reviewtool.web.views.documents.blocks import BlockView, Cell

_CHARACTER = 9  # A generous estimate of one character's width, in pixels.
_CELL_PADDING = 20
_NARROWEST_PROSE = 10
# The width in pixels that a table can use on a desktop ("always") and on a phone ("narrow").
_ROOM = {"always": 760, "narrow": 330}


class GroupView(Struct, frozen=True, dict=True):
    shape: ClassVar[str] = "group"

    is_table: bool
    blocks: list[BlockView]
    header: BlockView | None  # The table's header row, repeated if the table resumes after a gap.

    @cached_property
    def _columns(self) -> list[list[Cell]]:
        rows = (each.cells for each in (*self.blocks, self.header) if each)
        return [list(filter(None, column)) for column in zip_longest(*rows)]

    @property
    def columns(self) -> str:
        """The table's `grid-template-columns`. Widths follow the square root of the text length."""
        longest = (max(cell.length for cell in column) for column in self._columns)
        return " ".join(f"minmax(min-content,{isqrt(length) + 1}fr)" for length in longest)

    @cached_property
    def _edges(self) -> list[int]:
        """Each column's right edge in pixels, when the table is at its narrowest."""
        widths = (
            max(max(cell.longest_word, min(cell.length, _NARROWEST_PROSE)) for cell in column)
            for column in self._columns
        )
        return list(accumulate(width * _CHARACTER + _CELL_PADDING for width in widths))

    def stacking(self, row: BlockView) -> str | None:
        """Return when to stack a table row's cells vertically, to keep an edited cell on screen.

        The result is "always", "narrow" for phones only, or None for never.
        """
        edges = [edge for edge, cell in zip(self._edges, row.cells, strict=False) if cell.is_marked]
        edge = edges[-1] + self.indent if edges else 0
        return next((screens for screens, room in _ROOM.items() if edge > room), None)

    @cached_property
    def titles(self) -> list[str]:
        header = self.header or self.blocks[0]
        return [cell.text for cell in header.cells] if header.kind == "header" else []

    @property
    def indent(self) -> int:
        return sum(each.width for each in self.blocks[0].indents)

    @property
    def is_mixed(self) -> bool:
        return len({block.state for block in self.blocks}) > 1
