"""Has a model explain some lines, or answer a dispute and revise a faulty question."""

import json
import re

from reviewtool.base.errors import BadInput
from reviewtool.llm.backends.backend import ModelFailure
from reviewtool.llm.briefing import brief
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.drafts import Draft, DraftChecker
from reviewtool.llm.prompt import build_prompt, transcript
from reviewtool.llm.reply_schemas import EXPLANATION_SCHEMA, THREAD_SCHEMA
from reviewtool.llm.withheld_files import cited_position
from reviewtool.records.payload import validate
from reviewtool.records.question import Question, choices_of
from reviewtool.records.reference import without_reference
from reviewtool.records.thread import Reply
from reviewtool.review.agent import replies
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.terms import place_of
from reviewtool.review.review import Review
from reviewtool.review.reviewer.answers import shown_order
from reviewtool.review.state.items import Item
from reviewtool.review.state.questions import QuestionItem

_PUBLIC_FIELDS = {"type", "probe", "prompt", "language"}


def answer_thread(review: Review, item: QuestionItem, conversation: ModelConversation) -> None:
    position = cited_position(review, item)
    briefing = brief(review, conversation.agent.budget, position.file)
    place: Json = {"file": position.file, "side": position.side}
    place |= {"from_line": position.from_line, "to_line": position.to_line}
    material = {
        **briefing.sections,
        "question": json.dumps({**place, **_as_known_to_reviewer(item)}, ensure_ascii=False),
        "cited-code": "\n".join(position.code)[: conversation.agent.budget // 4],
        "thread": transcript(item.thread),
    }
    pages = ["thread", *(["unanswered"] if _hides_answer(item) else []), "questions"]
    checker = DraftChecker(review, briefing, most=1, rewrites=item)
    drafts: list[tuple[str, Draft]] = []

    def accept(reply: Json) -> None:
        body = reply_text(reply)
        revision = None if item.removed or item.explains else reply.get("questions")
        drafts.append((body, draft := checker.check(revision) if revision else Draft()))
        if draft.problems:
            raise draft.refusal()

    conversation.report("Writing a reply")
    try:
        conversation.ask(build_prompt(pages, THREAD_SCHEMA, material), accept)
    except ModelFailure:
        if not drafts:
            raise
    conversation.check_cancelled()
    _store(review, item, *drafts[-1], model=conversation.agent.label)


def explain_place(review: Review, item: Item, conversation: ModelConversation) -> None:
    position, agent = cited_position(review, item), conversation.agent
    briefing = brief(review, agent.budget, position.file)
    cited = "\n".join([place_of(position) or "The whole change", *position.code])
    material = {**briefing.sections, "cited-code": cited[: agent.budget // 4]}

    def accept(reply: Json) -> str:
        credit = f"From {agent.label}, which did not write this change."
        # Validate again, since adding the credit line may have made the reply too long.
        return reply_text({"reply": f"{reply_text(reply)}\n\n{credit}"})

    conversation.report("Writing an explanation")
    text = conversation.ask(build_prompt(["explain"], EXPLANATION_SCHEMA, material), accept)
    conversation.check_cancelled()
    replies.reply(review, item.id, text)


def reply_text(reply: Json) -> str:
    try:
        return validate(Reply, {"item": "", "body": reply.get("reply")}, "reply").body
    except BadInput:
        raise BadInput("it held no reply.", ["reply: give a few sentences of text"]) from None


def _store(review: Review, item: QuestionItem, body: str, draft: Draft, model: str) -> None:
    if draft.sound:
        payload = {"id": item.quiz_id, "questions": [{**draft.sound[0], "id": item.question.id}]}
        note = review.state().quizzes[item.quiz_id].record.note
        submit_quiz(review, payload, merge=True, model=model, note=note)
    # The reviewer must answer a revised question again, so hide its old and new solutions.
    for version in (item, review.state().get(item.id, QuestionItem)):
        body = without_reference(body, getattr(version.question, "reference", None))
        if _hides_answer(version):
            body = _without_answers(body, version.question)
    if draft.dropped and not draft.sound:
        body += "\n\n*The model's revision failed reviewtool's checks, so the question stands.*"
    replies.reply(review, item.id, body)


def _hides_answer(item: QuestionItem) -> bool:
    return item.attempt is None or not item.attempt.has_verdict


def _as_known_to_reviewer(item: QuestionItem) -> Json:
    """Describe the question with only what the reviewer can see, so no answer can leak."""
    question, attempt, choices = item.question, item.attempt, choices_of(item.question)
    known = question.model_dump(include=_PUBLIC_FIELDS)
    if choices:
        known["options"] = [choices.options[index] for index in shown_order(item)]
    if attempt is None or _hides_answer(item):
        return known
    answer = attempt.answer
    known |= question.model_dump(include={"why", "rubric", "answer", "target"}, exclude_none=True)
    known |= {"reviewer_answered": answer.text, "result": attempt.result}
    if choices:  # Give options as text, not indexes, since the reviewer saw them in shuffled order.
        del known["answer"]
        known["reviewer_answered"] = [choices.options[index] for index in sorted(answer.picked)]
        known["right_options"] = [choices.options[index] for index in sorted(choices.right)]
    elif answer.line:
        known["reviewer_answered"] = answer.line.model_dump(include={"file", "side", "from_line"})
    return known


def _without_answers(body: str, question: Question) -> str:
    """Redact the question's options, rubric and explanation from a model's reply.

    Wrong options go too, since redacting only the right one would reveal it. A typed-value answer
    is left alone, since redacting it would confirm the reviewer's guess.
    """
    options = getattr(question, "options", ())
    for secret in [*options, *getattr(question, "rubric", ()), question.why]:
        if len(words := secret.rstrip(".").split()) > 1:
            phrase = r"\s+".join(map(re.escape, words))
            body = re.sub(rf"(?i)(?<!\w){phrase}(?!\w)", "[…]", body)
        body = without_reference(body, secret)
    return body
