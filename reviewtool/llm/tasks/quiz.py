"""Has a model write a quiz, or add or rewrite questions in one."""

import json
from functools import partial

from msgspec import Struct

from reviewtool.base.secret_files import has_secret_name
from reviewtool.llm.backends.backend import ModelFailure
from reviewtool.llm.blind_check import Checked, check_blind
from reviewtool.llm.briefing import brief, this_round
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.drafts import Draft, DraftChecker
from reviewtool.llm.prompt import build_prompt, transcript
from reviewtool.llm.reply_schemas import quiz_schema
from reviewtool.llm.tasks.thread import reply_text
from reviewtool.llm.withheld_files import cited_position
from reviewtool.records.quiz import NO_SURPRISES
from reviewtool.review.agent import replies
from reviewtool.review.agent.claims import cited_files
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State

_MOST_QUESTIONS = 12
_KEPT_BY_STEER = {"replace": 1, "harder": 1, "lead": 1, "focus": 3}
_KEPT, _KEPT_IF_LARGE = 3, 5
_LARGE = 1_000  # a change of more lines than this gets a longer quiz


class _DraftSpec(Struct, frozen=True):
    checker: DraftChecker
    material: dict[str, str]
    keep: int
    # True if the reviewer asked for specific questions, so the model must write some
    is_steered: bool


def write_quiz(review: Review, item: RequestItem, conversation: ModelConversation) -> None:
    request, state = item.request, review.state()
    rewrites = state.get(request.question, QuestionItem) if request.question else None
    if rewrites:
        cited_position(review, rewrites)
    focus = item.record.file
    budget = conversation.agent.budget
    for_round = budget // 3 if request.since_verdict else 0
    briefing = brief(review, budget - for_round, focus, only=bool(focus and not request.steer))
    briefing.require_shown(focus)
    lines = sum(f.added + f.removed for f in review.change().files if f.path in briefing.shown)
    keep = _KEPT_BY_STEER.get(request.steer or "", _KEPT_IF_LARGE if lines > _LARGE else _KEPT)
    asked = _asked(state)
    material = {
        **briefing.sections,
        "since-verdict": this_round(review, briefing, for_round) if for_round else "",
        "already-asked": "\n".join(f"- {prompt[:300]}" for prompt in asked[-30:]),
        # Omit `see`, the question's extra citations, which may quote a file that holds secrets.
        "question-to-rewrite": rewrites.question.model_dump_json(exclude={"see"}, exclude_none=True)
        if rewrites
        else "",
        "request": item.record.body,
        "thread": transcript(item.thread),
    }
    # Forbid repeating earlier questions only when extending or rewriting a quiz.
    repeats = frozenset(asked if request.steer else ())
    checker = DraftChecker(review, briefing, _MOST_QUESTIONS, repeats, rewrites)
    conversation.report("Writing the question" if keep == 1 else "Writing the questions")
    best = _checked_draft(conversation, _DraftSpec(checker, material, keep, bool(request.steer)))
    if not (best.survivors or request.steer):
        reason = (
            best.draft.nothing or "Each question that was drafted was guessed without the code."
        )
        credit = f"From {conversation.agent.label}, which read the change but ran nothing."
        words = "\n\n".join(filter(None, [f"{NO_SURPRISES}. {reason}", briefing.note, credit]))
        conversation.check_cancelled()
        replies.reply(review, item.id, words)
        return

    payload: Json = {"request": item.id, "questions": best.kept}
    note = " ".join(filter(None, [briefing.note, best.draft.note, best.note])) or None
    quiz = review.state().quizzes.get(request.quiz or "")
    if quiz and not quiz.put_away:
        payload["id"], note = quiz.id, note or quiz.record.note
        if rewrites:
            payload["questions"] = [{**best.kept[0], "id": rewrites.question.id}]
    conversation.check_cancelled()
    submit_quiz(
        review,
        payload,
        merge="id" in payload,
        guesses=best.guesses,
        model=conversation.agent.label,
        note=note,
    )


def _checked_draft(conversation: ModelConversation, spec: _DraftSpec) -> Checked:
    """Draft a quiz. If a model can answer every question without the code, redraft it once."""
    if not conversation.agent.blind_check:
        return Checked(_best_draft(conversation, spec))
    check = partial(check_blind, spec.checker.review, conversation)
    first = check(_best_draft(conversation, spec))
    if first.survivors or first.draft.nothing or conversation.agent.limits.drafts == 1:
        return first
    conversation.report("All were guessed. Writing them again")
    guessed = "\n".join(json.dumps(each, ensure_ascii=False) for each in first.draft.sound)
    try:
        return check(_best_draft(conversation, spec, guessed))
    except ModelFailure:
        return first


def _best_draft(conversation: ModelConversation, spec: _DraftSpec, guessed: str = "") -> Draft:
    """Have the model draft a quiz. If every retry has invalid questions, return the best draft."""
    drafts: list[Draft] = []

    def accept(reply: Json) -> Draft:
        if reply.get("nothing_to_ask") and not (reply.get("questions") or spec.is_steered):
            return Draft(nothing=reply_text({"reply": reply["nothing_to_ask"]})[:2_000])
        drafts.append(draft := spec.checker.check(reply.get("questions")))
        wanted = None if spec.is_steered else reply.get("wanted")
        draft.keep = wanted if isinstance(wanted, int) and wanted > 0 else spec.keep
        if draft.problems:
            raise draft.refusal()
        return draft

    pages = ["quiz", *(["redraft"] if guessed else []), "questions"]
    prompt = build_prompt(
        pages, quiz_schema(_MOST_QUESTIONS), {**spec.material, "guessed": guessed}
    )
    try:
        return conversation.ask(prompt, accept)
    except ModelFailure:
        if not any(draft.sound for draft in drafts):
            raise
        return max(reversed(drafts), key=lambda draft: len(draft.sound))


def _asked(state: State) -> list[str]:
    questions = [item.question for item in state.all(QuestionItem)]
    return [each.prompt for each in questions if not any(map(has_secret_name, cited_files(each)))]
