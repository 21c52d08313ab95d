"""The review as Markdown for pasting into a chat. It gives away no answer that the page hides."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from reviewtool.records.question import DiagramQuestion, choices_of, rubric_of
from reviewtool.records.suggestion import lines_of
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.output.escapes import fenced, quoted, span
from reviewtool.review.output.spoilers import readable, readable_thread
from reviewtool.review.output.terms import VERDICTS, caveats, outcome, place_of, score_line
from reviewtool.review.state.items import Attempt, CommentItem, QuestionItem, SuggestionItem


def export_markdown(placement: Placement) -> str:
    change, verdict = placement.change, placement.state.verdict
    blocks = [f"# Review of {span(f'{change.title} {change.comparison}'.strip())}"]
    blocks.append(f"Verdict: {VERDICTS[verdict] if verdict else 'none yet'}")
    sections: dict[str, list[str]] = {"Comments": [], "Suggestions": [], "Quiz": []}
    if placement.counted:
        sections["Quiz"].append(f"Score: {score_line(placement.score)}")
    for card in placement.cards.values():
        item = card.item
        if item.withdrawn:
            continue
        if isinstance(item, QuestionItem):
            sections["Quiz"] += [*_question(card, item), *_thread(card)]
        elif isinstance(item, SuggestionItem):
            sections["Suggestions"] += [*_suggestion(card, item), *_thread(card)]
        elif isinstance(item, CommentItem) and not item.request:
            sections["Comments"] += [*_comment(card, item), *_thread(card)]
    for title, section in sections.items():
        blocks += [f"## {title}", *section] if section else []
    if not any(sections.values()):
        blocks.append("There are no comments, suggestions or questions.")
    return "\n\n".join(blocks) + "\n"


def _heading(card: Card, *facts: str) -> str:
    place = place_of(card.position)
    where = span(place) if place else "the whole change"
    return f"### {span(card.item.id)} on {where} ({', '.join([*facts, *caveats(card.position)])})"


def _cited(card: Card) -> Iterator[str]:
    position, stamp = card.position, card.position.stamp
    if position.code:
        yield fenced("\n".join(position.code), PurePosixPath(position.file or "").suffix[1:])
    if stamp.kind == "text" and stamp.from_col is not None:
        yield f"From character {stamp.from_col} to {stamp.to_col}, counted from 0."
    if box := stamp.area:
        yield (
            f"A box {box.w:.0%} wide and {box.h:.0%} high, "
            f"{box.x:.0%} from the left and {box.y:.0%} from the top."
        )


def _said(label: str, prose: str) -> tuple[str, str]:
    return f"**{label}**", quoted(prose)


def _thread(card: Card) -> Iterator[str]:
    for message in readable_thread(card.item):
        yield from _said(message.author.capitalize(), message.body)


def _comment(card: Card, item: CommentItem) -> Iterator[str]:
    yield _heading(card, item.status)
    yield from _cited(card)
    yield from _said(item.author.capitalize(), item.record.body)


def _suggestion(card: Card, item: SuggestionItem) -> Iterator[str]:
    record = item.record
    yield _heading(card, item.status)
    removed = [f"-{line}" for line in lines_of(record.original)]
    yield fenced("\n".join([*removed, *(f"+{line}" for line in lines_of(record.proposed))]), "diff")
    if record.note:
        yield from _said("Agent", record.note)


def _question(card: Card, item: QuestionItem) -> Iterator[str]:
    yield _heading(card, item.question.probe, *outcome(item))
    yield from _cited(card)
    yield from _said(f"Question {card.number}", item.question.prompt)
    if attempt := item.attempt:
        yield "**Reviewer's answer**"
        yield _answer(item, attempt.answer.choice, attempt.answer.text or "")
        if attempt.result != "pending":
            yield from _verdict(item, attempt)


def _answer(item: QuestionItem, choice: int | None, text: str = "") -> str:
    question = item.question
    if choice is not None and (choices := choices_of(question)):
        option = choices[0][choice]
        return fenced(option, "text") if isinstance(question, DiagramQuestion) else quoted(option)
    return fenced(text, question.language or "") if question.type == "code" else quoted(text)


def _verdict(item: QuestionItem, attempt: Attempt) -> Iterator[str]:
    question = item.question
    if (choices := choices_of(question)) and attempt.result != "right":
        yield "**Right answer**"
        yield _answer(item, choices[1])
    if grade := attempt.grade:
        rubric = [readable(item, point) for point in rubric_of(question)]
        for point, met in zip(rubric, grade.met, strict=True):
            yield from _said("Met" if met else "Missed", point)
        if grade.feedback:
            yield from _said("Feedback", readable(item, grade.feedback))
    yield from _said("Why", readable(item, question.why))
