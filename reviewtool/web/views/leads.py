"""Template data for "leads": warnings about risky edits, such as a skipped test."""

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

_PLACES = 50


class LeadView(Struct, frozen=True):
    key: str
    rule: str
    found: str  # A hash of what the warning found, to detect a change after it was displayed.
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
    is_new: bool
    others: Sequence["LeadView"] = ()

    @property
    def stamp(self) -> str:
        return digest_of(self.key, self.summary, self.found)


def leads_in(page: PageState, path: str) -> list[LeadView]:
    views = lead_views(
        page, findings_so_far(page).by_file(page.state.dismissed_leads).get(path, ())
    )
    return [view for view in views if not view.is_dismissed]


def all_leads(page: PageState) -> list[LeadView]:
    """Return every risky-edit warning in page order, even dismissed ones. Waits for the search."""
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
    """Return the label of the button that lists the warnings: "2 to check", "2 dismissed" or ""."""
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
    """Return a warning's text: its detail if it is on a line, else its summary and any detail."""
    if lead.line and lead.note:
        return lead.note
    first = lead.findings[0]
    return f"{lead.summary}. {first.note}" if first.note else lead.summary


def _marks(lead: Lead) -> Iterator[object]:
    """Yield keys that identify the same warning in both a round's diff and the whole change."""
    for part in lead.findings:
        yield part.digest
        yield part.rule, part.file, part.line if part.side == "new" else None
