"""What the quiz leaves out."""

from reviewtool.leads import Lead, find_leads
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.state.items import CommentItem, QuestionItem

# A question on the lines next to a lead shows the lead too.
_NEAR = 2


def questions_by_file(placement: Placement) -> dict[str, list[Card]]:
    covered: dict[str, list[Card]] = {}
    for card in placement.questions:
        if _stands(card) and card.slot.file:
            covered.setdefault(card.slot.file, []).append(card)
    return covered


def uncovered_leads(placement: Placement) -> list[Lead]:
    covered, answered = questions_by_file(placement), _requests_answered(placement)
    return [
        lead
        for lead in find_leads(placement.change)
        if (lead.file, lead_title(lead)) not in answered
        and not any(
            _touches(card, part, placement)
            # A lead over many files lies near some question by chance.
            and (not lead.parts or getattr(card.item.anchor, "probe", None) == "decision")
            for part in lead.parts or (lead,)
            for card in covered.get(part.file, ())
        )
    ]


def lead_title(lead: Lead) -> str:
    return f"Question requested: {lead.summary}"


def _stands(card: Card) -> bool:
    return card.counts and card.position.freshness != "outdated"


def _requests_answered(placement: Placement) -> set[tuple[str | None, str]]:
    """The file and the title of each request that a standing question was written for."""
    requests = [
        placement.state.items.get(card.item.request or "")
        for card in placement.questions
        if isinstance(card.item, QuestionItem) and _stands(card)
    ]
    return {
        (item.record.file, item.request.title)
        for item in requests
        if isinstance(item, CommentItem) and item.request
    }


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
