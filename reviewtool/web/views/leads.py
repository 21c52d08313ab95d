"""Views of leads, the edits that reviewtool flags as worth checking."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from reviewtool.diff.change import Side
from reviewtool.leads import Lead
from reviewtool.records.fields import digest_of
from reviewtool.review.reviewer.leads import is_fix_asked
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.findings import all_findings, findings_so_far
from reviewtool.web.page_state import PageState
from reviewtool.web.spans import this_round

_PLACES = 50  # the most locations that are listed for one lead


class LeadView(Struct, frozen=True):
    key: str
    rule: str
    found: str  # a hash of the finding, to detect that it changed after it was shown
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
    is_new: bool  # the lead appeared in the current round
    others: Sequence["LeadView"] = ()  # its other locations, if several alike findings were merged

    @property
    def stamp(self) -> str:
        """A hash that changes when the lead's text or finding does."""
        return digest_of(self.key, self.summary, self.found)


def leads_in(page: PageState, path: str) -> list[LeadView]:
    """The leads in one file, without those that were dismissed."""
    views = lead_views(
        page, findings_so_far(page).by_file(page.state.dismissed_leads).get(path, ())
    )
    return [view for view in views if not view.is_dismissed]


def all_leads(page: PageState) -> list[LeadView]:
    """Every lead in page order, including dismissed ones. It waits for the search to finish."""
    by_file = all_findings(page).by_file(page.state.dismissed_leads)
    return lead_views(
        page, (lead for f in page.placement.files for lead in by_file.get(f.path, ()))
    )


def count_to_check(page: PageState, path: str) -> int:
    dismissed = page.state.dismissed_leads
    return sum(
        not x.is_among(dismissed) for x in findings_so_far(page).by_file(dismissed).get(path, ())
    )


def to_check(page: PageState, words: str = "to check") -> str:
    """Labels the button that lists the leads. If all are dismissed it says so, to allow an undo."""
    by_file = findings_so_far(page).by_file(page.state.dismissed_leads)
    if count := sum(count_to_check(page, path) for path in by_file):
        return f"{count:,} {words}"
    return f"{sum(map(len, by_file.values())):,} dismissed" if by_file else ""


def lead_views(page: PageState, leads: Iterable[Lead]) -> list[LeadView]:
    round = None if page.is_past else this_round(page)
    new = (
        {mark for lead in findings_so_far(round).leads for mark in _marks(lead)} if round else set()
    )
    return [
        LeadView(
            key=lead.key,
            rule=lead.rule,
            found=lead.digest,
            summary=lead.summary,
            note=_note(lead),
            side=lead.side,
            line=lead.line,
            file_id=file_id(lead.file),
            target=line_id(lead.file, lead.side, lead.line),
            place=f"{lead.file}:{lead.line}" if lead.line else lead.file,
            is_asked=any(request.is_about(lead) for request in page.state.requests),
            is_fix_asked=is_fix_asked(page.state, lead),
            is_dismissed=lead.is_among(page.state.dismissed_leads),
            is_new=not new.isdisjoint(_marks(lead)),
            others=lead_views(page, lead.parts[1:_PLACES]) if lead.parts else (),
        )
        for lead in leads
    ]


def _note(lead: Lead) -> str:
    """The text under a lead. It starts with the summary if the lead has no line or no note."""
    if lead.line and lead.note:
        return lead.note
    first = lead.findings[0]
    return f"{lead.summary}. {first.note}" if first.note else lead.summary


def _marks(lead: Lead) -> Iterator[object]:
    """Yields values by which a lead in one round's diff is matched to the whole change's."""
    for part in lead.findings:
        yield part.digest
        yield part.rule, part.file, part.line if part.side == "new" else None
