"""Takes in a quiz: validates, grounds, lints and stores it."""

from collections import Counter
from typing import Any, get_args

from pydantic import ValidationError

from reviewtool.anchors.anchor import Stamp
from reviewtool.anchors.grounding import Grounded, ground
from reviewtool.anchors.paths import path_spellings, resolve_path
from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, Side
from reviewtool.records.fields import fresh_ids
from reviewtool.records.lint import lint
from reviewtool.records.marks import AgentMark
from reviewtool.records.payload import refusal
from reviewtool.records.problems import describe
from reviewtool.records.question import Question, Quiz, QuizRecord, with_ids
from reviewtool.records.reference import public_passages
from reviewtool.review.agent.ids import id_problem
from reviewtool.review.agent.request_match import request_problem, requests_for_quiz
from reviewtool.review.layout.locator import Locator
from reviewtool.review.output.item_json import Json, describe_grounding
from reviewtool.review.review import Review
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State


class StrictRefusal(BadInput):
    """Valid, but with a warning or an ungrounded anchor. `report` is what `quiz` would print."""

    def __init__(self, report: Json, problems: list[str]) -> None:
        super().__init__(
            "--strict refused the quiz, and nothing was stored. Mend and resend:", problems
        )
        self.report = report


def submit_quiz(
    review: Review,
    payload: Any,
    *,
    strict: bool = False,
    check: bool = False,
    merge: bool = False,
    model: str | None = None,
    note: str | None = None,
) -> Json:
    quiz = _validated(payload, review.state(), merge)
    change = _cited_part(review, quiz)
    grounded = [ground(question, change) for question in quiz.questions]
    quiz = quiz.model_copy(update={"file": quiz.file and resolve_path(quiz.file, change)})

    locator = Locator(review.store, change)

    def prepare(state: State) -> tuple[QuizRecord, list[AgentMark], Json]:
        record, marks, report = _prepare(quiz, grounded, state, merge, locator)
        report = {"review": review.id, **report}
        if strict and (problems := strict_problems(report)):
            raise StrictRefusal(report, problems)
        return record.model_copy(update={"model": model, "note": note}), marks, report

    state = review.state()
    record, marks, report = prepare(state)
    if check:
        return report
    with review.writing() as writer:
        if writer.state is not state:  # another command may have taken an id meanwhile
            record, marks, report = prepare(writer.state)
        writer.keep(*(each.snapshot for each in grounded))
        writer.add(review.store.quizzes, record)
        writer.add(review.store.agent_marks, *marks)
    return {**report, "stored": True}


def strict_problems(report: Json) -> list[str]:
    ungrounded = [
        f"{question['id']}: ungrounded: {question['reason']}"
        for question in report["questions"]
        if question["grounding"] == "ungrounded"
    ]
    return ungrounded + [
        f"{warning['question'] or 'the quiz'}: {warning['rule']}: {warning['message']}"
        for warning in report["warnings"]
    ]


def _validated(payload: Any, state: State, merge: bool) -> Quiz:
    if not isinstance(payload, dict):
        raise refusal("quiz", ['a quiz is one object: {"questions": [...]}'])
    payload = _with_implied_fields(payload, state, merge)
    problems = _id_problems(payload, state, merge)
    try:
        quiz = Quiz.model_validate(payload)
    except ValidationError as error:
        raise refusal("quiz", problems + describe(error, payload, Quiz)) from None
    if problems:
        raise refusal("quiz", problems)
    return quiz


def _with_implied_fields(payload: Json, state: State, merge: bool) -> Json:
    """Reads a question's id as `watch` prints it, z1:q3, and lets a merge imply its quiz."""
    questions = payload.get("questions")
    if not isinstance(questions, list):
        return payload
    ids = [str(each.get("id")) if isinstance(each, dict) else "" for each in questions]
    named = {id.partition(":")[0] for id in ids if ":" in id}
    request = state.find(str(payload.get("request")), RequestItem)
    if request and request.request.quiz:
        named.add(request.request.quiz)
    if merge and payload.get("id") is None and len(named) == 1:
        payload = {**payload, "id": named.pop()}
    if merge and "file" not in payload and (stored := state.quizzes.get(str(payload.get("id")))):
        payload = {**payload, "file": stored.record.file}
    prefix = f"{payload.get('id')}:"
    questions = [
        {**question, "id": id.removeprefix(prefix)} if id.startswith(prefix) else question
        for question, id in zip(questions, ids, strict=True)
    ]
    return {**payload, "questions": questions}


def _id_problems(payload: Json, state: State, merge: bool) -> list[str]:
    id, request = (
        None if payload.get(name) is None else str(payload[name]) for name in ("id", "request")
    )
    problems = [id_problem(state, id, "quiz"), request_problem(state, request, "quiz", id)]
    if merge and id not in state.quizzes:
        known = ", ".join(state.quizzes) or "none yet"
        problems.append(f"id: --merge needs the id of a quiz in this review ({known})")
    questions = payload.get("questions")
    ids = Counter(
        str(each["id"])
        for each in (questions if isinstance(questions, list) else ())
        if isinstance(each, dict) and each.get("id") is not None
    )
    problems += [
        f"{n} questions have the id {id:.64}; give each its own" for id, n in ids.items() if n > 1
    ]
    return [problem for problem in problems if problem]


def _cited_part(review: Review, quiz: Quiz) -> Change:
    """Only the cited files are read, which keeps `quiz` quick on a huge change."""
    cited = {path for path in [quiz.file, *(each.file for each in quiz.questions)] if path}
    roots = (
        review.change(only=()).contents.roots if any(_is_absolute(path) for path in cited) else []
    )
    return review.change(only={each for path in cited for each in path_spellings(path, roots)})


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or path[1:2] == ":"


def _prepare(
    quiz: Quiz, grounded: list[Grounded], state: State, merge: bool, locator: Locator
) -> tuple[QuizRecord, list[AgentMark], Json]:
    id = quiz.id or next(fresh_ids("z", state.named_ids))
    if problem := id_problem(state, id, "quiz"):
        raise refusal("quiz", [problem])
    stored = state.quizzes.get(id)
    before = {str(item.question.id): item for item in stored.questions} if stored else {}
    used = {each.removeprefix(f"{id}:") for each in state.named_ids if each.startswith(f"{id}:")}
    given = with_ids(quiz.questions, used)
    kept = {key: item for key, item in before.items() if merge and not item.withdrawn}
    questions = {key: item.question for key, item in kept.items()} | given
    if len(questions) > limits.QUESTIONS_PER_QUIZ:
        raise refusal("quiz", [f"a quiz holds at most {limits.QUESTIONS_PER_QUIZ} questions"])

    stamps = {key: item.stamp for key, item in kept.items() if item.stamp}
    revisions = {key: item.revision for key, item in kept.items()}
    for (key, question), fresh in zip(given.items(), grounded, strict=True):
        stamps[key] = _stamp(question, fresh.stamp, before.get(key))
        revisions[key] = _revision(question, before.get(key))
    warnings = lint(list(given.values()))
    requests = requests_for_quiz(state, quiz, given, stamps, locator)
    request = requests[0] if requests else None
    marks = [
        AgentMark(mark="fulfilled", item=each.id, closes=each.handled_through)
        for each in requests[1:]
    ]
    record = QuizRecord(
        id=id,
        file=stored.record.file if stored and merge else quiz.file,
        request=request.id if request else None,
        closes=(request.handled_through or 0) if request else None,
        questions=tuple(questions.values()),
        stamps=stamps,
        revisions=revisions,
        merged=tuple(given) if merge else None,
        lint=tuple(warning.rule for warning in warnings),
    )
    if public := _public(given, locator.change):
        record = record.model_copy(update={"public": public})
    report = {
        "id": id,
        "stored": False,
        "request": record.request,
        "questions": [describe_grounding(f"{id}:{key}", stamps[key]) for key in given],
        "warnings": [
            {"question": w.question and f"{id}:{w.question}", "rule": w.rule, "message": w.message}
            for w in warnings
        ],
    }
    return record, marks, report


def _public(questions: dict[str, Question], change: Change) -> dict[str, tuple[str, ...]]:
    references = {id: getattr(question, "reference", None) for id, question in questions.items()}
    if not any(references.values()):
        return {}
    texts = (change.text(file, side) for file in change.files for side in get_args(Side))
    code = ["\n".join(text.lines) for text in texts if text]
    return {id: public_passages(each, code) for id, each in references.items() if each}


def _revision(question: Question, before: QuestionItem | None) -> int:
    if before is None:
        return 1
    return before.revision + (before.question.substance() != question.substance())


def _stamp(question: Question, fresh: Stamp, before: QuestionItem | None) -> Stamp:
    """A claim that is merely repeated keeps its stamp, however the file has changed since."""
    if before is None or before.stamp is None or before.stamp.grounding != "ok":
        return fresh
    if before.question.anchor_fields() != question.anchor_fields():
        return fresh
    revised = before.question.substance() != question.substance()
    return fresh if fresh.grounding == "ok" and (question.quote or revised) else before.stamp
