"""The words for states and places, so that cards, lists and announcements agree."""

from reviewtool.anchors.anchor import Position
from reviewtool.base.text import printable
from reviewtool.review.layout.placement import Card
from reviewtool.review.output import terms
from reviewtool.review.output.presenters import presenter
from reviewtool.web.views.questions import QuestionView

VERDICTS = terms.RESULTS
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


def card_name(card: Card) -> str:
    return presenter(card).name


def card_text(card: Card) -> str:
    return presenter(card).text


def result(card: Card) -> str:
    """What a question's badge shows."""
    return presenter(card).state if card.number else ""


def status(card: Card) -> str:
    return presenter(card).status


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
