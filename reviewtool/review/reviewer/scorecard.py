"""The scorecard as a pull request comment. Only the page calls `publish`, on the reviewer's tap."""

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.layout.scores import scores_by_probe
from reviewtool.review.output.escapes import span
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.terms import VERDICTS, gist, place_of, score_line
from reviewtool.review.review import Review
from reviewtool.sources import github

# GitHub takes 65,536 characters. Counting bytes is safe however it counts them.
_LIST_BYTES = 60_000


def scorecard_comment(placement: Placement) -> str:
    """Whatever an agent wrote is in a code span, where it can neither mention nor link."""
    verdict = placement.state.verdict
    table = ["| Probe | Right | Answered | Self-graded |", "|---|---|---|---|"]
    table += [
        f"| {probe} | {score.right} of {score.total} | {score.answered} | {score.self_graded} |"
        for probe, score in scores_by_probe(placement.counted).items()
    ]
    blocks = [
        "### Review quiz",
        f"**{score_line(placement.score)}**",
        f"Verdict: {VERDICTS[verdict]}" if verdict else "",
        "\n".join(table) if placement.counted else "",
        _question_list(placement),
        "Taken with reviewtool. The score is advice, and gates nothing.",
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def destination(review: Review) -> github.PullRequest:
    return github.pull_request_of(review.root, review.target)


def publish(review: Review, placement: Placement, shown: str) -> str:
    """Posts the comment that the reviewer was shown, and returns its URL."""
    if not placement.counted:
        raise BadInput("There is no quiz to publish yet.")
    comment = scorecard_comment(placement)
    if shown.replace("\r\n", "\n") != comment:
        raise BadInput("The scorecard has changed since it was shown. Read it again, then publish.")
    url = github.post_comment(review.root, destination(review), comment)
    try:
        with review.writing() as writer:
            writer.add(review.store.marks, ReviewerMark(mark="published", url=url))
    except ReviewError as error:
        raise ReviewError(f"It was posted at {url}, so do not publish again. {error}") from error
    return url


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
    return "\n".join(rows)


def _question_row(card: Card) -> str:
    facts, prompt = presenter(card).table_row()
    place = place_of(card.position)
    where = f" on {span(gist(place, 120))}" if place else ""
    result = ", ".join(facts).capitalize()
    return f"- **{result}**{where}: {span(gist(prompt, 200))}"
