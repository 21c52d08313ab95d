"""The scorecard as a pull request comment. Only the page calls `publish`, on the reviewer's tap."""

from collections.abc import Sequence

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.text import counted
from reviewtool.records.fields import digest_of
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.layout.scores import scores_by_probe
from reviewtool.review.output.escapes import span
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.terms import gist, place_of, score_line, verdict_words
from reviewtool.review.review import Review
from reviewtool.review.rounds.spans import UNKNOWN, changed_since_verdict
from reviewtool.sources import github
from reviewtool.store.durable import StoreError
from reviewtool.store.locks import holding

# GitHub takes 65,536 characters. Counting bytes is safe however it counts them.
_LIST_BYTES = 60_000
_POSTING_SECONDS = 120


def scorecard_comment(placement: Placement, verdict: Sequence[str] = ()) -> str:
    """Whatever an agent wrote is in a code span, where it can neither mention nor link."""
    table = ["| Probe | Right | Answered | Self-graded |", "|---|---|---|---|"]
    table += [
        f"| {probe} | {score.right} of {score.total} | {score.answered} | {score.self_graded} |"
        for probe, score in scores_by_probe(placement.counted).items()
    ]
    blocks = [
        "### Review quiz",
        f"**{score_line(placement.score)}**",
        *verdict,
        "\n".join(table) if placement.counted else "",
        _question_list(placement),
        f"Not counted, since the code changed: {counted(placement.outdated, 'question')}."
        if placement.outdated
        else "",
        "Taken with reviewtool. The score is advice, and gates nothing.",
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def verdict_lines(review: Review, placement: Placement, head: str | None) -> list[str]:
    """The verdict with its commit, then any warning. `head` is the pull request's."""
    state, change = placement.state, placement.change
    if not (state.verdict and (given := state.rounds[-1].given)):
        return []
    on = f", on commit {given.commit[:7]}" if given.commit else ""
    if given.commit and given.uncommitted:
        on += " with edits that were not yet committed"
    changed = changed_since_verdict(review, state, change)
    lines = [f"Verdict: {verdict_words(state)}{on}"]
    if changed is None:
        lines.append(f"**{UNKNOWN}.**")
    elif changed:
        lines.append(f"**The code has changed since then, in {counted(len(changed), 'file')}.**")
    if head and head != given.commit and (changed or head != change.head):
        lines.append(f"**The pull request is now at {head[:7]}, which it does not cover.**")
    return lines


def destination(review: Review) -> github.PullRequest:
    return github.pull_request_of(review.root, review.target)


def publish(review: Review, placement: Placement, shown: str, shown_url: str | None = None) -> str:
    """Posts what the reviewer was shown, where they were told, and returns the comment's URL.

    One scorecard is posted once, however often and from however many tabs it is sent.
    """
    if not placement.counted:
        raise BadInput("There is no quiz to publish yet.")
    target = destination(review)
    comment = scorecard_comment(placement, verdict_lines(review, placement, target.head))
    if shown.replace("\r\n", "\n") != comment:
        raise BadInput("The scorecard has changed since it was shown. Read it again, then publish.")
    if shown_url not in (None, target.url):
        raise BadInput(f"It would now go to #{target.number}. Read it again, then publish.")
    busy = StoreError("It is still being published. Look at the pull request before trying again.")
    with holding(review.store.folder / "publish.lock", _POSTING_SECONDS, busy):
        return _post_once(review, target, comment)


def _post_once(review: Review, target: github.PullRequest, comment: str) -> str:
    version = digest_of(target.url, comment)
    tries = [mark for mark in review.store.marks.read().records if mark.version == version]
    if tries and tries[-1].url:
        return tries[-1].url
    # A try that seemed to fail may have gone through.
    url = github.find_comment(review.root, target, comment.strip()) if tries else None
    if url is None:
        with review.writing() as writer:
            writer.add(review.store.marks, ReviewerMark(mark="publishing", version=version))
        url = github.post_comment(review.root, target, comment)
    try:
        with review.writing() as writer:
            writer.add(review.store.marks, ReviewerMark(mark="published", url=url, version=version))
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
