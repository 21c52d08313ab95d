"""The words for states and places, so that cards, lists and announcements agree."""

from reviewtool.anchors.anchor import Position
from reviewtool.base.text import printable
from reviewtool.review.layout.placement import Card
from reviewtool.review.output import terms
from reviewtool.review.state.items import CommentItem, QuestionItem, SuggestionItem
from reviewtool.web.views.questions import QuestionView

VERDICTS = {
    "unanswered": "Unanswered",
    "pending": "Answered",
    "right": "Right",
    "partial": "Partly right",
    "wrong": "Wrong",
    "ungrounded": "Ungrounded",
}
CONFIDENCE = {"guessing": "Guessing", "fairly-sure": "Fairly sure", "certain": "Certain"}
REVIEW_VERDICTS = terms.VERDICTS
NEEDS = {
    "comment": "A comment to handle",
    "quiz": "Questions to write",
    "suggest": "Suggestions to make",
    "reply": "A reply to write",
    "apply": "An edit to apply",
    "revert": "An edit to undo",
    "grade": "An answer to grade",
}
_GRADES = {"right": "Pass", "partial": "Partial", "wrong": "Fail"}
_COMMENT_STATES = {
    "queued": "Queued",
    "held": "Held while paused",
    "done": "Done",
    "resolved": "Resolved",
    "open": "Open",
}


def card_name(card: Card) -> str:
    return f"{card.item.kind.capitalize()} {card.number or ''}".strip()


def card_text(card: Card) -> str:
    item = card.item
    if isinstance(item, CommentItem):
        return item.request.title if item.request else item.record.body
    if isinstance(item, SuggestionItem):
        return item.record.note or "An edit"
    return item.question.prompt if isinstance(item, QuestionItem) else ""


def result(card: Card) -> str:
    """What a question's badge shows."""
    if card.position.grounding == "ungrounded":
        return "ungrounded"
    return card.item.result if isinstance(card.item, QuestionItem) else ""


def status(card: Card) -> str:
    item = card.item
    if item.withdrawn:
        return "Withdrawn"
    if isinstance(item, CommentItem):
        return (
            "Declined"
            if item.request and not (item.asks or item.fulfilled)
            else _COMMENT_STATES[item.status]
        )
    if isinstance(item, SuggestionItem):
        return _suggestion_status(item)
    return VERDICTS[result(card)]


def _suggestion_status(item: SuggestionItem) -> str:
    if item.status == "accepted":
        return "Accepted · " + ("queued for the agent" if item.needs("apply") else "not applied")
    if item.status == "undoing":
        return "Undo queued for the agent" if item.needs("revert") else "Applied · not undone"
    if item.displaced_by:
        return "Rejected · you accepted another for these lines"
    return item.status.capitalize()


def verdict(question: QuestionView) -> str:
    revealed = question.revealed
    if revealed is None:
        held = question.given and question.given.held
        return "Saved. The verdict comes when you hand in." if held else "Waiting for a grade."
    words = VERDICTS[revealed.result]
    if revealed.met:
        words = f"{_GRADES[revealed.result]}: {sum(revealed.met)} of {len(revealed.met)} points"
    if revealed.certain_but_wrong:
        words = f"{words} · certain but wrong" if revealed.met else "Certain but wrong"
    return f"{words} · self-graded" if revealed.self_graded else words


def absence(position: Position, kind: str, in_change: bool) -> str:
    """Where a card points that claims no lines."""
    if position.stamp.kind == "region":
        return printable(f"A region of {position.stamp.url or 'a page'}")
    if position.file and not in_change:
        return printable(f"About {position.file}, which did not change")
    if kind == "question":
        return "About the file, not its lines" if position.file else "Not tied to any lines"
    return place(position)


def outdated(position: Position, in_change: bool) -> str:
    if not in_change:
        return f"{position.file} has left the change."
    if position.stamp.kind == "area":
        return "the image has changed."
    return f"the code at {place(position)} has changed."


def place(position: Position) -> str:
    stamp = position.stamp
    if position.from_line and stamp.kind in ("line", "text"):
        first, last = position.from_line, position.to_line
        lines = f"line {first}" if first == last else f"lines {first}–{last}"
        return f"old {lines}" if position.side == "old" else lines
    if stamp.kind in ("area", "region"):
        return "image area" if stamp.kind == "area" else "page region"
    return "whole file" if position.file else "whole change"
