"""Finds which files and leads the quiz questions cover."""

from collections import defaultdict

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Change
from reviewtool.leads import Lead, find_leads, fold
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.state import State

# A question within this many lines of a lead counts as covering it.
_NEAR = 2


class AskedPlace(Struct, frozen=True):
    """A place in the code that a question is about."""

    position: Position
    probe: str
    request: str | None  # the id of the request that the question answers


def questions_by_file(placement: Placement) -> dict[str, list[Card]]:
    covered: dict[str, list[Card]] = {}
    for card in placement.questions:
        if card.counts and card.slot.file:
            covered.setdefault(card.slot.file, []).append(card)
    return covered


def files_asked_about(placement: Placement) -> set[str]:
    """The files that scored questions cite. A `locate` target is secret until it is answered."""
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
    """Returns the leads that are neither dismissed nor covered by a question."""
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
            # Some question is near a many-place lead by chance, so only `decision` questions count.
            and (not lead.parts or each.probe == "decision")
            for part in lead.findings
            for each in by_file.get(part.file, ())
        )
    ]


def _touches(position: Position, lead: Lead, change: Change) -> bool:
    first, last, side = position.from_line, position.to_line, position.side
    if lead.line is None or first is None or last is None:
        return False  # a question on the whole file covers no particular lead
    if side == lead.side:
        return first - _NEAR <= lead.line <= last + _NEAR
    for hunk in change.by_path[lead.file].hunks:
        if any(line.number(lead.side) == lead.line for line in hunk.lines):
            changed = [line.number(side) for line in hunk.lines if line.kind != "context"]
            return any(number and first <= number <= last for number in changed)
    return False
