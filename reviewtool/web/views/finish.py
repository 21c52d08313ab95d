"""Data for the Finish dialog: what the reviewer may have missed, the most serious first."""

from collections.abc import Iterator

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.review.layout.placement import Card
from reviewtool.review.layout.scores import Score
from reviewtool.review.output.runs import overall
from reviewtool.review.output.terms import lapsed_words, verdict_words
from reviewtool.review.pull_request.checks import checks_line
from reviewtool.review.state.items import CommentItem, SuggestionItem
from reviewtool.web.page_state import PageState
from reviewtool.web.prose import summary
from reviewtool.web.views.card_links import card_link
from reviewtool.web.views.place_links import JumpLink
from reviewtool.web.views.rounds import EditsSinceVerdict, edits_since_verdict, names_of
from reviewtool.web.views.runs import ICONS, RunRow, run_rows
from reviewtool.web.views.unseen import Unseen, unseen_in

_LINES = 3
_MOST_LISTED = 200


class FinishPoint(Struct, frozen=True):
    id: str
    icon: str
    text: str
    names: list[JumpLink] = []  # The links that appear when this line of the checklist is expanded.
    # The diff that this checklist entry links to, as named in URLs: "since-1", for example.
    span: str = ""
    runs: list[RunRow] = []

    @property
    def listed(self) -> list[JumpLink]:
        return self.names[:_MOST_LISTED]

    @property
    def unlisted(self) -> int:
        return len(self.names[_MOST_LISTED:])


class FinishView(Struct, frozen=True):
    verdict: str | None
    can_judge: bool  # False if a verdict was already given and the code has not changed since.
    lines: list[FinishPoint]
    rest: list[FinishPoint]  # The less serious lines, folded into one row that shows the first.
    advice: str | None  # The verdict whose button is emphasised, or None for neither.

    @property
    def more(self) -> str:
        return f"+{len(self.rest) - 1} more"


def finish_view(page: PageState) -> FinishView:
    cards = [card for card in page.placement.cards.values() if not card.item.withdrawn]
    still_open = [card for card in cards if _is_open(page, card)]
    unseen, drift = unseen_in(page), edits_since_verdict(page)
    runs = list(_runs(page))
    failed = [each for each in runs if each.icon == "wrong"]
    points = [
        *_open_comments(page, still_open),
        *failed,
        *_open_suggestions(page, still_open),
        *_choices(page, cards),
        *_other_code(page, unseen, drift),
        *(each for each in runs if each.icon == "warning"),
        *_unread(unseen),
        *_comments(page),
        *(each for each in runs if each.icon == "right"),
        *_quiz(page.placement.score, unseen),
    ]
    has_doubts = unseen.edited or failed
    alone = _LINES - 1 if len(points) > _LINES else _LINES
    return FinishView(
        verdict=verdict_words(page.state) or None,
        can_judge=not page.state.verdict or bool(drift and drift.count and not drift.is_elsewhere),
        lines=points[:alone],
        rest=points[alone:],
        advice="changes-requested" if still_open else None if has_doubts else "approved",
    )


def _is_open(page: PageState, card: Card) -> bool:
    """Return whether the agent has a comment or reply to handle, or an edit to apply or undo."""
    item = card.item
    if isinstance(item, SuggestionItem):
        return item.status_at(card.position) in ("accepted", "undoing")
    if not isinstance(item, CommentItem) or not (item.author == "reviewer" or item.asks):
        return False
    given = page.state.rounds[-1].given
    if given and page.is_over and item.last_active < given.seq:
        return False
    return not (
        item.resolved or item.is_done or item.record.body == EXPLAIN_THIS or item.record.need
    )


def _open_comments(page: PageState, still_open: list[Card]) -> Iterator[FinishPoint]:
    if cards := [card for card in still_open if card.item.kind == "comment"]:
        text = f"{len(cards):,} of your comments {'is' if len(cards) == 1 else 'are'} still open"
        is_held = any(ask.held for card in cards for ask in card.item.asks)
        sends = ". Finishing sends what you held" * is_held
        yield FinishPoint("open-comments", "wrong", text + sends, _names(page, cards))


def _open_suggestions(page: PageState, still_open: list[Card]) -> Iterator[FinishPoint]:
    if cards := [card for card in still_open if card.item.kind == "suggestion"]:
        text = f"{counted(len(cards), 'suggestion')} for the agent to apply or undo"
        yield FinishPoint("open-suggestions", "warning", text, _names(page, cards))


def _awaits_choice(card: Card) -> bool:
    return isinstance(card.item, CommentItem) and card.item.awaits_choice


def _choices(page: PageState, cards: list[Card]) -> Iterator[FinishPoint]:
    if asking := list(filter(_awaits_choice, cards)):
        text = f"The agent asks you to make {counted(len(asking), 'choice')}"
        yield FinishPoint("choices", "warning", text, _names(page, asking))


def _other_code(
    page: PageState, unseen: Unseen, drift: EditsSinceVerdict | None
) -> Iterator[FinishPoint]:
    """Yield warnings where today's code differs from what the reviewer saw or gave a verdict on."""
    if unseen.edited:
        text = f"You have not seen the last edits to {names_of(unseen.edited)}"
        yield FinishPoint("edits-not-seen", "warning", text, span=unseen.span)
    if drift and drift.count:
        text = f"Changed since {'you approved' if page.is_over else 'your verdict'}: {drift.names}"
        yield FinishPoint("changed-since", "warning", text, span=drift.span)
    elif drift:
        text = "It is unknown which files this verdict was on"
        yield FinishPoint("changed-since", "warning", text)
    if page.change.remark and page.review.target.kind == "staged":
        yield FinishPoint("unstaged", "warning", page.change.remark.removesuffix("."))


def _runs(page: PageState) -> Iterator[FinishPoint]:
    if found := overall(page.evidence):
        yield FinishPoint("all-runs", ICONS[found.grade], found.text, runs=run_rows(page))
    checks = checks_line(page.review, page.whole.change, page.pull_request.fetched)
    if checks and checks.icon == "wrong":
        yield FinishPoint("failed-checks", checks.icon, checks.text)


def _unread(unseen: Unseen) -> Iterator[FinishPoint]:
    if unseen.files:
        text = f"{counted(len(unseen.files), 'source file')} not seen in full"
        yield FinishPoint("unseen-files", "warning", text, unseen.files)
    if unseen.leads:
        text = f"{counted(len(unseen.leads), 'edit')} to check"
        yield FinishPoint("unseen-leads", "warning", text, unseen.leads)
    elif not unseen.is_searched:
        yield FinishPoint("searching", "pending", "Still looking for things to check")


def _comments(page: PageState) -> Iterator[FinishPoint]:
    replied, waiting, done = [], [], []
    for card in page.placement.cards.values():
        item = card.item
        if _awaits_choice(card) or (_is_open(page, card) and not item.withdrawn):
            continue
        if item.unread and item.kind != "remote":
            replied.append(card)
        elif isinstance(item, CommentItem) and item.is_done:
            done.append(card)
        # Quizzes are optional, so an unanswered question is not listed.
        elif card.needs_reviewer and item.kind != "question":
            waiting.append(card)
    if replied:
        text = f"{len(replied):,} unread {'reply' if len(replied) == 1 else 'replies'}"
        yield FinishPoint("unread-replies", "warning", text, _names(page, replied))
    if waiting:
        text = f"{counted(len(waiting), 'comment')} for you"
        yield FinishPoint("waiting", "warning", text, _names(page, waiting))
    if done:
        text = f"{counted(len(done), 'comment')} done"
        yield FinishPoint("done", "right", text, _names(page, done))


def _quiz(score: Score, unseen: Unseen) -> Iterator[FinishPoint]:
    if score.held:
        yield FinishPoint("quiz", "pending", "Finishing hands in the exam")
    elif score.answered or score.lapsed:
        left, marked = score.total - score.answered, score.answered - score.pending
        parts = [
            f"{score.right} of {marked} right" if marked else "",
            f"{score.pending} waiting for a grade" if score.pending else "",
            f"{left} left" if left else "",
            lapsed_words(score) if score.lapsed else "",
        ]
        text = f"Quiz: {', '.join(filter(None, parts))}"
        icon = "right" if score.right == score.answered and not score.lapsed else "partial"
        yield FinishPoint("unseen-unasked", icon, text, unseen.unasked)


def _names(page: PageState, cards: list[Card]) -> list[JumpLink]:
    links = (card_link(page, card) for card in cards)
    return [
        JumpLink(
            summary(x.text), " · ".join(filter(None, (x.status, x.place))), x.file_id, x.dom_id
        )
        for x in links
    ]
