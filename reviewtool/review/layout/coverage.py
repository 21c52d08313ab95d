"""What the quiz leaves out."""

from reviewtool.leads import Lead, find_leads
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.questions import QuestionItem

# A question on the lines next to a lead shows the lead too.
_NEAR = 2


def questions_by_file(placement: Placement) -> dict[str, list[Card]]:
    covered: dict[str, list[Card]] = {}
    for card in placement.questions:
        if card.counts and card.slot.file:
            covered.setdefault(card.slot.file, []).append(card)
    return covered


def files_asked_about(placement: Placement) -> set[str]:
    """By the questions in `Placement.taken`. A target is a key, so it counts after the verdict."""
    locator, paths = placement.locator, set()
    for item in placement.taken_questions:
        is_revealed = item.attempt and item.attempt.has_verdict
        places = [locator.locate(item), *(locator.targets(item) if is_revealed else ())]
        paths |= {place.file for place in places if place.file}
    return paths


def uncovered_leads(placement: Placement) -> list[Lead]:
    covered, answered = questions_by_file(placement), _requests_answered(placement)
    return [
        lead
        for lead in find_leads(placement.change)
        if lead.key not in placement.state.dismissed_leads
        and not any(request.is_about(lead) for request in answered)
        and not any(
            _touches(card, part, placement)
            # A lead over many files lies near some question by chance.
            and (not lead.parts or getattr(card.item.anchor, "probe", None) == "decision")
            for part in lead.parts or (lead,)
            for card in covered.get(part.file, ())
        )
    ]


def _requests_answered(placement: Placement) -> list[RequestItem]:
    """Those that a standing question was written for."""
    state = placement.state
    standing = (card.item.id for card in placement.questions if card.counts)
    named = {state.get(id, QuestionItem).request for id in standing}
    return [request for request in state.all(RequestItem) if request.id in named]


def _touches(card: Card, lead: Lead, placement: Placement) -> bool:
    first, last, side = card.position.from_line, card.position.to_line, card.position.side
    if lead.line is None or first is None or last is None:
        return False  # sharing a file does not make the question about this choice
    if side == lead.side:
        return first - _NEAR <= lead.line <= last + _NEAR
    for hunk in placement.change.by_path[lead.file].hunks:
        if any(line.number(lead.side) == lead.line for line in hunk.lines):
            changed = [line.number(side) for line in hunk.lines if line.kind != "context"]
            return any(number and first <= number <= last for number in changed)
    return False
