"""Summarises a refactor: which functions moved intact, which changed, and which went missing."""

from msgspec import Struct

from reviewtool.leads.refactor import FunctionPlace, refactor_of
from reviewtool.web.findings import findings_so_far
from reviewtool.web.page_state import PageState
from reviewtool.web.views.place_links import JumpLink, jump_link

# Per heading, how many function names are listed openly. A longer list starts collapsed.
_SHORT = {"Missing": 12, "Defined twice": 12, "Changed": 6, "Changes of class": 2}


class Mentions(Struct, frozen=True):
    name: str
    title: str
    is_grave: bool
    is_folded: bool
    links: list[JumpLink]


class RefactorView(Struct, frozen=True):
    headline: str
    is_intact: bool
    lists: list[Mentions]
    outside: str


def refactor_view(page: PageState) -> RefactorView | None:
    """Summarise a change that mostly moves code. Return None otherwise, or while still parsing."""
    refactor = refactor_of(page.change) if findings_so_far(page).is_complete else None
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


def _link(mention: FunctionPlace) -> JumpLink:
    path, line = mention.file, mention.line
    return jump_link(mention.label, f"{path}:{line}", path, mention.side, line)
