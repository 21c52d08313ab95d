"""Answers a request for a quiz, or for a quiz to go another way."""

import json
from functools import partial

from reviewtool.base.secret_files import has_secret_name
from reviewtool.llm.backends.backend import ModelFailure
from reviewtool.llm.blind_check import Checked, check_blind
from reviewtool.llm.briefing import brief, this_round
from reviewtool.llm.conversation import Conversation
from reviewtool.llm.drafts import Draft, Vetter
from reviewtool.llm.prompt import build_prompt, transcript
from reviewtool.llm.reply_schemas import quiz_schema
from reviewtool.llm.withheld_files import cited_files, cited_position
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State

_MOST_QUESTIONS = 12
_MOST_BY_STEER = {"replace": 1, "harder": 1, "lead": 1, "focus": 3}


def write_quiz(review: Review, item: RequestItem, conversation: Conversation) -> None:
    request, state = item.request, review.state()
    rewrites = state.get(request.question, QuestionItem) if request.question else None
    if rewrites:
        cited_position(review, rewrites)
    focus = item.record.file
    budget = conversation.agent.budget
    for_round = budget // 3 if request.since_verdict else 0
    briefing = brief(review, budget - for_round, focus, only=bool(focus and not request.steer))
    briefing.require_shown(focus)
    most = _MOST_BY_STEER.get(request.steer or "", _MOST_QUESTIONS)
    asked = _asked(state)
    material = {
        **briefing.sections,
        "since-verdict": this_round(review, briefing, for_round) if for_round else "",
        "already-asked": "\n".join(f"- {prompt[:300]}" for prompt in asked[-30:]),
        "question-to-rewrite": rewrites.question.model_dump_json(exclude_none=True)
        if rewrites
        else "",
        "request": item.record.body,
        "thread": transcript(item.thread),
    }
    # A whole new quiz may fairly ask again what an older one did. Steering asks for something new.
    vetter = Vetter(review, briefing, most, frozenset(asked if request.steer else ()), rewrites)
    conversation.report("Writing the question" if most == 1 else "Writing the questions")
    best = _checked_draft(conversation, vetter, material)

    payload: Json = {"request": item.id, "questions": best.kept}
    note = " ".join(filter(None, [briefing.note, best.draft.note, best.note])) or None
    quiz = review.state().quizzes.get(request.quiz or "")
    if quiz and not quiz.put_away:
        payload["id"], note = quiz.id, note or quiz.record.note
        if rewrites:
            payload["questions"] = [{**best.kept[0], "id": rewrites.question.id}]
    conversation.checkpoint()
    submit_quiz(
        review,
        payload,
        merge="id" in payload,
        guesses=best.guesses,
        model=conversation.agent.label,
        note=note,
    )


def _checked_draft(conversation: Conversation, vetter: Vetter, material: dict[str, str]) -> Checked:
    """The first draft if enough of it survives the blind check, or else the better of two."""
    if not conversation.agent.blind_check:
        return Checked(_best_draft(conversation, vetter, [], material))
    check = partial(check_blind, vetter.review, conversation)
    first = check(_best_draft(conversation, vetter, ["spares"], material))
    if first.has_enough or conversation.agent.limits.drafts == 1:
        return first
    conversation.report("Too many were guessed. Writing them again")
    again = {**material, "guessed": _listed(first.guessed), "survived": _listed(first.survivors)}
    try:
        second = check(_best_draft(conversation, vetter, ["spares", "redraft"], again))
    except ModelFailure:
        return first
    return max(second, first, key=lambda each: each.worth)


def _listed(questions: list[Json]) -> str:
    return "\n".join(json.dumps(each, ensure_ascii=False) for each in questions)


def _best_draft(
    conversation: Conversation, vetter: Vetter, pages: list[str], material: dict[str, str]
) -> Draft:
    """A faultless draft, or else the one with the most sound questions."""
    drafts: list[Draft] = []

    def accept(reply: Json) -> Draft:
        drafts.append(draft := vetter.vet(reply.get("questions")))
        if draft.problems:
            raise draft.refusal()
        return draft

    prompt = build_prompt(["quiz", *pages, "questions"], quiz_schema(vetter.most), material)
    try:
        return conversation.ask(prompt, accept)
    except ModelFailure:
        if not any(draft.sound for draft in drafts):
            raise
        return max(reversed(drafts), key=lambda draft: len(draft.sound))


def _asked(state: State) -> list[str]:
    questions = [item.question for item in state.all(QuestionItem)]
    return [each.prompt for each in questions if not any(map(has_secret_name, cited_files(each)))]
