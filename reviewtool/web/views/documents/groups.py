"""A table or a listing, which scrolls sideways as one."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, zip_longest
from math import isqrt
from typing import ClassVar

from reviewtool.web.views.documents.blocks import BlockView, Cell

_CHARACTER = 9  # pixels, on the safe side
_CELL_PADDING = 20
_NARROWEST_PROSE = 10  # characters, as in document-groups.css
_ROOM = {"always": 760, "narrow": 330}  # pixels for a table, on a wide screen and on a phone


@dataclass(frozen=True)
class GroupView:
    """Rows of one table, or lines of one listing."""

    shape: ClassVar[str] = "group"

    is_table: bool
    blocks: list[BlockView]
    header: BlockView | None  # again, for a table that goes on after a fold or in another part

    @cached_property
    def _columns(self) -> list[list[Cell]]:
        rows = (each.cells for each in (*self.blocks, self.header) if each)
        return [list(filter(None, column)) for column in zip_longest(*rows)]

    @property
    def columns(self) -> str:
        """For CSS. A column with more to say gets more room, but not in proportion."""
        longest = (max(cell.length for cell in column) for column in self._columns)
        return " ".join(f"minmax(min-content,{isqrt(length) + 1}fr)" for length in longest)

    @cached_property
    def _edges(self) -> list[int]:
        """Where each column ends, once the table is squeezed as far as it goes."""
        widths = (
            max(max(cell.longest_word, min(cell.length, _NARROWEST_PROSE)) for cell in column)
            for column in self._columns
        )
        return list(accumulate(width * _CHARACTER + _CELL_PADDING for width in widths))

    def stacking(self, row: BlockView) -> str | None:
        """On which screens a row's cells go one under another, lest an edit lie past the edge."""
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
