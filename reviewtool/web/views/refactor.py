"""The brief's statement about a change that mostly moved code."""

from msgspec import Struct

from reviewtool.leads.refactor import Mention, refactor_of
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.findings import findings_at_hand

# A longer list is folded, since a few of its names would say nothing.
_SHORT = {"Missing": 12, "Defined twice": 12, "Changed": 6, "Changes of class": 2}


class Link(Struct, frozen=True):
    label: str
    place: str
    file_id: str
    target: str


class Mentions(Struct, frozen=True):
    name: str
    title: str  # with its count if it is folded; empty if its links say it
    is_grave: bool
    is_folded: bool
    links: list[Link]


class RefactorView(Struct, frozen=True):
    headline: str
    is_intact: bool
    lists: list[Mentions]
    outside: str


def refactor_view(board: Board) -> RefactorView | None:
    """It comes with the leads, since it takes as much parsing."""
    refactor = refactor_of(board.change) if findings_at_hand(board).is_complete else None
    if refactor is None:
        return None
    lists = []
    for title, mentions in refactor.lists.items():
        is_folded = len(mentions) > _SHORT.get(title, 0)
        is_grave = mentions is refactor.missing or mentions is refactor.twice
        shown = "" if mentions is refactor.rehomed else title
        shown = f"{len(mentions):,} {title.lower()}" if is_folded else shown
        name = title.lower().replace(" ", "-")
        lists.append(Mentions(name, shown, is_grave, is_folded, [*map(_link, mentions)]))
    return RefactorView(refactor.headline, refactor.is_intact, lists, refactor.outside)


def _link(mention: Mention) -> Link:
    label, path, side, line = mention
    return Link(label, f"{path}:{line}", file_id(path), line_id(path, side, line))
