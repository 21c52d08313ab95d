"""Finds which files, and which warnings about risky edits, the quiz questions cover."""

from collections import defaultdict

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Change
from reviewtool.leads import Lead, find_leads, fold
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.state import State

# A quiz question within this many lines of a risky edit counts as covering that edit.
_NEAR = 2


class AskedPlace(Struct, frozen=True):
    position: Position
    probe: str
    request: str | None  # the id of the reviewer's request that the question was written for


def questions_by_file(placement: Placement) -> dict[str, list[Card]]:
    covered: dict[str, list[Card]] = {}
    for card in placement.questions:
        if card.counts and card.slot.file:
            covered.setdefault(card.slot.file, []).append(card)
    return covered


def files_asked_about(placement: Placement) -> set[str]:
    """Returns the files that quiz questions cite, omitting citations that would spoil an answer."""
    locator, paths = placement.locator, set()
    for item in placement.counted:
        is_revealed = item.attempt and item.attempt.has_verdict
        places = [locator.locate(item), *(locator.targets(item) if is_revealed else ())]
        paths |= {place.file for place in places if place.file}
    return paths


def uncovered_leads(placement: Placement) -> list[Lead]:
    state, change = placement.state, placement.change
    asked = [
        AskedPlace(placement.locator.locate(item), item.question.probe, item.request)
        for item in placement.counted
    ]
    return untouched(find_leads(change), asked, state, change)


def untouched(
    leads: list[Lead], asked: list[AskedPlace], state: State, change: Change
) -> list[Lead]:
    """Returns the risky-edit warnings that are neither dismissed nor covered by a question."""
    by_file, named = defaultdict(list), {each.request for each in asked}
    for each in asked:
        by_file[each.position.file].append(each)
    answered = [request for request in state.all(RequestItem) if request.id in named]
    found = (each for lead in leads for each in lead.findings)
    return [
        lead
        for lead in fold([each for each in found if not each.is_among(state.dismissed_leads)])
        if not any(request.is_about(lead) for request in answered)
        and not any(
            _touches(each.position, part, change)
            # A warning that spans many code locations is often near some question by chance, so
            # only a question about a design decision counts as covering that warning.
            and (not lead.parts or each.probe == "decision")
            for part in lead.findings
            for each in by_file.get(part.file, ())
        )
    ]


def _touches(position: Position, lead: Lead, change: Change) -> bool:
    first, last, side = position.from_line, position.to_line, position.side
    if lead.line is None or first is None or last is None:
        return False  # a question or warning on a whole file has no line to compare
    if side == lead.side:
        return first - _NEAR <= lead.line <= last + _NEAR
    for hunk in change.by_path[lead.file].hunks:
        if any(line.number(lead.side) == lead.line for line in hunk.lines):
            changed = [line.number(side) for line in hunk.lines if line.kind != "context"]
            return any(number and first <= number <= last for number in changed)
    return False
