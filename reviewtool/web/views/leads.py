"""Leads as the page shows them: at their rows, and in a list."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from reviewtool.diff.change import Side
from reviewtool.leads import Lead
from reviewtool.records.fields import digest_of
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.findings import all_findings, findings_at_hand
from reviewtool.web.spans import this_round


class LeadView(Struct, frozen=True):
    key: str
    rule: str
    summary: str
    side: Side
    line: int | None
    file_id: str
    target: str
    place: str
    is_asked: bool
    is_dismissed: bool
    is_new: bool  # in this round

    @property
    def stamp(self) -> str:
        """Differs once the lead says something else."""
        return digest_of(self.key, self.summary)


def leads_in(board: Board, path: str) -> list[LeadView]:
    """Those that were not dismissed."""
    views = _views(board, findings_at_hand(board).by_file.get(path, ()))
    return [view for view in views if not view.is_dismissed]


def all_leads(board: Board) -> list[LeadView]:
    """In page order."""
    by_file = all_findings(board).by_file
    return _views(board, (lead for f in board.placement.files for lead in by_file.get(f.path, ())))


def count_to_check(board: Board, leads: Iterable[Lead]) -> int:
    return sum(lead.key not in board.state.dismissed_leads for lead in leads)


def _views(board: Board, leads: Iterable[Lead]) -> list[LeadView]:
    round = None if board.is_past else this_round(board)
    new = (
        {mark for lead in findings_at_hand(round).leads for mark in _marks(lead)}
        if round
        else set()
    )
    return [
        LeadView(
            key=lead.key,
            rule=lead.rule,
            summary=lead.summary,
            side=lead.side,
            line=lead.line,
            file_id=file_id(lead.file),
            target=line_id(lead.file, lead.side, lead.line),
            place=f"{lead.file}:{lead.line}" if lead.line else lead.file,
            is_asked=any(request.is_about(lead) for request in board.state.requests),
            is_dismissed=lead.key in board.state.dismissed_leads,
            is_new=not new.isdisjoint(_marks(lead)),
        )
        for lead in leads
    ]


def _marks(lead: Lead) -> Iterator[object]:
    """What a lead of the round shares with the same one in the whole change."""
    for part in (lead, *lead.parts):
        yield part.key
        yield part.rule, part.file, part.line if part.side == "new" else None
