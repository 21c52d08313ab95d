"""Takes in a quiz: validates, grounds, lints and stores it."""

from collections.abc import Collection
from typing import Any

from msgspec import Struct

from reviewtool.anchors.paths import path_spellings, resolve_path
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change
from reviewtool.records.fields import fresh_ids
from reviewtool.records.lint import lint
from reviewtool.records.marks import AgentMark
from reviewtool.records.payload import refusal
from reviewtool.records.question import Question, with_ids
from reviewtool.records.quiz import Quiz, QuizRecord
from reviewtool.review.agent.blind import mark_guesses, paper
from reviewtool.review.agent.claims import Claims, cited_files, every_grounding, grounding_report
from reviewtool.review.agent.ids import id_problem
from reviewtool.review.agent.quiz_draft import read_draft
from reviewtool.review.agent.quiz_record import quiz_record
from reviewtool.review.agent.request_match import requests_for_quiz
from reviewtool.review.agent.strict import refuse_if_unsound
from reviewtool.review.layout.locator import Locator
from reviewtool.review.output.item_json import Json, describe_stamp
from reviewtool.review.review import Review
from reviewtool.review.state.state import State


def submit_quiz(
    review: Review,
    payload: Any,
    *,
    strict: bool = False,
    check: bool = False,
    merge: bool = False,
    guesses: Any = None,
    model: str | None = None,
    note: str | None = None,
    leads: bool = False,
) -> Json:
    """`guesses` are a guesser's, by each question's number on the paper.

    `leads` adds the untouched leads to the report, which costs far more than the rest.
    """
    quiz = read_draft(payload, review.state(), merge)
    guessed = {} if guesses is None else mark_guesses(quiz.questions, guesses)
    change = _cited_part(review, quiz)
    quiz = quiz.model_copy(update={"file": quiz.file and resolve_path(quiz.file, change)})
    claims = [Claims.of(question, change) for question in quiz.questions]
    intake = _Intake(quiz, claims, guessed, merge, Locator(review.store, change))

    def prepare(state: State) -> tuple[QuizRecord, list[AgentMark], Json]:
        record, marks, report = intake.prepare(state)
        dropped = {"dropped": intake.dropped(state)} if guesses is not None else {}
        report = {"review": review.id, **report, **dropped}
        if strict:
            refuse_if_unsound("quiz", report, report["questions"])
        return record.model_copy(update={"model": model, "note": note}), marks, report

    state = review.state()
    record, marks, report = prepare(state)
    if not check:
        with review.writing() as writer:
            if writer.state is not state:  # another command may have taken an id meanwhile
                record, marks, report = prepare(writer.state)
            writer.keep(*(each.snapshot for each in every_grounding(claims)))
            writer.add(review.store.quizzes, record)
            writer.add(review.store.agent_marks, *marks)
        report["stored"] = True
    if leads:
        from reviewtool.review.agent.untouched import untouched_report

        report |= untouched_report(review, record, change)
    return report


def blind_paper(review: Review, payload: Any) -> Json:
    """Reads the draft as `quiz` would, with or without --merge, and stores nothing."""
    state = review.state()
    try:
        quiz = read_draft(payload, state, merge=False)
    except BadInput as refused:
        try:
            quiz = read_draft(payload, state, merge=True)
        except BadInput:
            raise refused from None
    return {"paper": paper(review, quiz.questions)}


def _cited_part(review: Review, quiz: Quiz) -> Change:
    """Only the cited files are read, which keeps `quiz` quick on a huge change."""
    cited = {path for each in quiz.questions for path in cited_files(each)}
    cited |= {quiz.file} if quiz.file else set()
    roots = (
        review.change(only=()).contents.roots if any(_is_absolute(path) for path in cited) else []
    )
    return review.change(only={each for path in cited for each in path_spellings(path, roots)})


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or path[1:2] == ":"


class _Intake(Struct, frozen=True):
    """All that can be worked out before the store is locked."""

    quiz: Quiz
    claims: list[Claims]
    guessed: dict[int, bool]  # by number on the paper
    merge: bool
    locator: Locator

    def prepare(self, state: State) -> tuple[QuizRecord, list[AgentMark], Json]:
        id, numbered = self._ids(state)
        if problem := id_problem(state, id, "quiz"):
            raise refusal("quiz", [problem])
        staying = {n: question for n, question in numbered.items() if not self._is_dropped(n)}
        if not staying:
            raise BadInput(
                "Every question was guessed without the code, and nothing was stored. Ask where "
                "the code could as sensibly have gone the other way."
            )
        given = {str(question.id): question for question in staying.values()}
        claimed = {str(each.id): (each, self.claims[n - 1]) for n, each in staying.items()}
        stored, change = state.quizzes.get(id), self.locator.change
        record = quiz_record(id, self.quiz.file, claimed, stored, self.merge, change)
        beside = [question for question in record.questions if question.id not in given]
        warnings = lint(list(given.values()), beside, state.tour.text if state.tour else "")
        # A `locate` question is about the lines that it asks for.
        about = {key: record.targets.get(key, [record.stamps[key]])[0] for key in given}
        requests = requests_for_quiz(state, self.quiz, given, about, self.locator)
        request = requests[0] if requests else None
        update: dict[str, Any] = {
            "request": request.id if request else None,
            "closes": (request.handled_through or 0) if request else None,
            "lint": tuple(warning.rule for warning in warnings),
        }
        if checked := [each.id for n, each in staying.items() if self.guessed.get(n) is False]:
            update["checked"] = tuple(checked)
        marks = [
            AgentMark(mark="fulfilled", item=each.id, closes=each.handled_through)
            for each in requests[1:]
        ]
        report = {
            "id": id,
            "stored": False,
            "request": update["request"],
            **_groundings(record, given),
            "warnings": [
                {
                    "question": w.question and f"{id}:{w.question}",
                    "rule": w.rule,
                    "message": w.message,
                }
                for w in warnings
            ],
        }
        return record.model_copy(update=update), marks, report

    def dropped(self, state: State) -> list[Json]:
        id, numbered = self._ids(state)
        return [
            {
                "question": f"{id}:{each.id}",
                "number": n,
                "reason": "It was guessed without the code.",
            }
            for n, each in numbered.items()
            if self._is_dropped(n)
        ]

    def _is_dropped(self, number: int) -> bool:
        """A `decision` question is there to disclose a choice, however easy it is."""
        return (
            self.guessed.get(number, False) and self.quiz.questions[number - 1].probe != "decision"
        )

    def _ids(self, state: State) -> tuple[str, dict[int, Question]]:
        id = self.quiz.id or next(fresh_ids("z", state.named_ids))
        used = {
            each.removeprefix(f"{id}:") for each in state.named_ids if each.startswith(f"{id}:")
        }
        return id, dict(enumerate(with_ids(self.quiz.questions, used).values(), 1))


def _groundings(record: QuizRecord, keys: Collection[str]) -> Json:
    stamps = {f"{record.id}:{k}": (record.stamps[k], record.see_stamps.get(k, ())) for k in keys}
    report = grounding_report("questions", stamps)
    for key, entry in zip(keys, report["questions"], strict=True):
        targets = record.targets.get(key, ())
        if false := [f"target: {each.reason}" for each in targets if each.grounding != "ok"]:
            entry |= {"grounding": "ungrounded", "reason": " ".join(false)}
        entry |= {"target": list(map(describe_stamp, targets))} if targets else {}
    return report
