"""The review as Markdown for pasting into a chat. It gives away no answer that the page hides."""

from itertools import chain

from reviewtool.review.layout.placement import Placement
from reviewtool.review.output.escapes import span
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.presenters.base import said
from reviewtool.review.output.presenters.note import tour_author
from reviewtool.review.output.spoilers import readable_thread
from reviewtool.review.output.terms import VERDICTS, score_line

_SECTIONS = {"note": "Tour", "comment": "Comments", "suggestion": "Suggestions", "question": "Quiz"}


def export_markdown(placement: Placement) -> str:
    change, verdict = placement.change, placement.state.verdict
    blocks = [f"# Review of {span(f'{change.title} {change.comparison}'.strip())}"]
    blocks.append(f"Verdict: {VERDICTS[verdict] if verdict else 'none yet'}")
    sections: dict[str, list[str]] = {title: [] for title in _SECTIONS.values()}
    if tour := placement.state.tour:
        sections["Tour"] += said(tour_author(tour.model), tour.summary)
    if placement.taken.total:
        sections["Quiz"].append(f"Score: {score_line(placement.taken)}")
    for card in placement.cards.values():
        told = presenter(card)
        if not card.item.withdrawn and (own := list(told.markdown())):
            thread = [said(m.author.capitalize(), m.body) for m in readable_thread(card.item)]
            sections[_SECTIONS[told.family]] += chain(own, *thread)
    for title, section in sections.items():
        blocks += [f"## {title}", *section] if section else []
    if not any(sections.values()):
        blocks.append("There are no comments, suggestions or questions.")
    return "\n\n".join(blocks) + "\n"
