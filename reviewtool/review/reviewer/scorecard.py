"""Formats the quiz results as a Markdown scorecard for a pull request."""

from reviewtool.base.text import counted
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.layout.scores import scores_by_probe
from reviewtool.review.output.escapes import span
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.terms import gist, place_of, score_line

# GitHub allows 65,536 characters in a comment. A limit in bytes is at least as strict.
_LIST_BYTES = 60_000


def scorecard_comment(placement: Placement) -> str:
    """Formats quiz results as Markdown. Agent text goes in code spans, to disable @-mentions."""
    table = ["| Probe | Right | Answered | Self-graded |", "|---|---|---|---|"]
    table += [
        f"| {probe} | {score.right} of {score.total} | {score.answered} | {score.self_graded} |"
        for probe, score in scores_by_probe(placement.counted).items()
    ]
    blocks = [
        "### Review quiz",
        f"**{score_line(placement.score)}**",
        "\n".join(table) if placement.counted else "",
        _question_list(placement),
        f"Not counted, since the code changed: {counted(placement.outdated, 'question')}."
        if placement.outdated
        else "",
        "Taken with reviewtool. The score is advice, and gates nothing.",
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _question_list(placement: Placement) -> str:
    rows, size = [], 0
    cards = [card for card in placement.questions if card.counts]
    for index, card in enumerate(cards):
        row = _question_row(card)
        size += len(row.encode()) + 1
        if size > _LIST_BYTES:
            rows.append(f"- and {len(cards) - index:,} more")
            break
        rows.append(row)
    if put_away := len(placement.counted) - len(cards):
        rows.append(f"- {counted(put_away, 'answer')} in a quiz that was put away")
    return "\n".join(rows)


def _question_row(card: Card) -> str:
    facts, prompt = presenter(card).table_row()
    place = place_of(card.position)
    where = f" on {span(gist(place, 120))}" if place else ""
    result = ", ".join(facts).capitalize()
    return f"- **{result}**{where}: {span(gist(prompt, 200))}"
