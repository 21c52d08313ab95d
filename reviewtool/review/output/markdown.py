"""Exports the review as Markdown. It leaves out quiz answers that the page still hides."""

from collections.abc import Sequence
from itertools import chain

from reviewtool.review.layout.placement import Placement
from reviewtool.review.output.escapes import span
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.presenters.base import said
from reviewtool.review.output.presenters.note import tour_author
from reviewtool.review.output.spoilers import readable_thread
from reviewtool.review.output.task import task_markdown
from reviewtool.review.output.terms import drift_line, score_line, verdict_words
from reviewtool.store.task import Task

_SECTIONS = {"note": "Tour", "comment": "Comments", "suggestion": "Suggestions", "question": "Quiz"}


def export_markdown(
    placement: Placement,
    changed: Sequence[str] | None = (),
    runs: Sequence[tuple[str, str, str]] = (),
    task: Task | None = None,
) -> str:
    """Returns the review as Markdown. `changed` lists paths edited since the verdict, if known."""
    change = placement.change
    blocks = [f"# Review of {span(f'{change.title} {change.comparison}'.strip())}"]
    round = f" (round {placement.state.round})" if placement.state.round > 1 else ""
    blocks.append(f"Verdict: {verdict_words(placement.state) or 'none yet'}{round}")
    blocks += filter(None, [drift_line(changed, span)])
    if asked := list(task_markdown(task or Task(), placement.state)):
        blocks += ["## What was asked", *asked]
    if runs:
        rows = (f"- {span(command)} ({id}): {span(found)}" for id, command, found in runs)
        blocks += ["## Recorded runs", "\n".join(rows)]
    sections: dict[str, list[str]] = {title: [] for title in _SECTIONS.values()}
    if tour := placement.state.tour:
        sections["Tour"] += said(tour_author(tour.model), tour.summary)
    if placement.score.total or placement.score.lapsed:
        sections["Quiz"].append(f"Score: {score_line(placement.score)}")
    for card in placement.cards.values():
        shown = presenter(card)
        if not card.item.withdrawn and (own := list(shown.markdown())):
            thread = [said(m.author.capitalize(), m.body) for m in readable_thread(card.item)]
            sections[_SECTIONS[shown.family]] += chain(own, *thread)
    for title, section in sections.items():
        blocks += [f"## {title}", *section] if section else []
    if not any(sections.values()):
        blocks.append("There are no comments, suggestions or questions.")
    return "\n\n".join(blocks) + "\n"
