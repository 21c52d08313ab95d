"""Leads as the page shows them: at their rows, and in a list."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from reviewtool.diff.change import Side
from reviewtool.leads import Lead
from reviewtool.records.fields import digest_of
from reviewtool.review.reviewer.leads import is_fix_asked
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.findings import all_findings, findings_at_hand
from reviewtool.web.spans import this_round

_PLACES = 50  # that are listed of one lead


class LeadView(Struct, frozen=True):
    key: str
    rule: str
    found: str  # the lead's stamp
    summary: str
    note: str
    side: Side
    line: int | None
    file_id: str
    target: str
    place: str
    is_asked: bool
    is_fix_asked: bool
    is_dismissed: bool
    is_new: bool  # in this round
    others: Sequence["LeadView"] = ()  # its further places, if it is folded

    @property
    def stamp(self) -> str:
        """Differs once the lead says something else."""
        return digest_of(self.key, self.summary, self.found)


def leads_in(board: Board, path: str) -> list[LeadView]:
    """Those that were not dismissed."""
    views = _views(
        board, findings_at_hand(board).by_file(board.state.dismissed_leads).get(path, ())
    )
    return [view for view in views if not view.is_dismissed]


def all_leads(board: Board) -> list[LeadView]:
    """In page order."""
    by_file = all_findings(board).by_file(board.state.dismissed_leads)
    return _views(board, (lead for f in board.placement.files for lead in by_file.get(f.path, ())))


def count_to_check(board: Board, path: str) -> int:
    dismissed = board.state.dismissed_leads
    return sum(
        not x.is_among(dismissed) for x in findings_at_hand(board).by_file(dismissed).get(path, ())
    )


def to_check(board: Board, words: str = "to check") -> str:
    """The label of the button that opens their list, which is also the way to restore one."""
    by_file = findings_at_hand(board).by_file(board.state.dismissed_leads)
    if count := sum(count_to_check(board, path) for path in by_file):
        return f"{count:,} {words}"
    return f"{sum(map(len, by_file.values())):,} dismissed" if by_file else ""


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
            found=lead.stamp,
            summary=lead.summary,
            note=_note(lead),
            side=lead.side,
            line=lead.line,
            file_id=file_id(lead.file),
            target=line_id(lead.file, lead.side, lead.line),
            place=f"{lead.file}:{lead.line}" if lead.line else lead.file,
            is_asked=any(request.is_about(lead) for request in board.state.requests),
            is_fix_asked=is_fix_asked(board.state, lead),
            is_dismissed=lead.is_among(board.state.dismissed_leads),
            is_new=not new.isdisjoint(_marks(lead)),
            others=_views(board, lead.parts[1:_PLACES]) if lead.parts else (),
        )
        for lead in leads
    ]


def _note(lead: Lead) -> str:
    """With no line above it, it has to say what it is about."""
    if lead.line and lead.note:
        return lead.note
    first = lead.findings[0]
    return f"{lead.summary}. {first.note}" if first.note else lead.summary


def _marks(lead: Lead) -> Iterator[object]:
    """What a lead of the round shares with the same one in the whole change."""
    for part in lead.findings:
        yield part.stamp
        yield part.rule, part.file, part.line if part.side == "new" else None
