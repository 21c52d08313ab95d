"""The `quiz` command: validates an agent's quiz, checks its citations, lints it and stores it."""

from collections.abc import Collection
from typing import Any

from msgspec import Struct

from reviewtool.anchors.paths import path_spellings, resolve_path
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change
from reviewtool.records.fields import fresh_ids
from reviewtool.records.lint.rules import lint
from reviewtool.records.marks import AgentMark
from reviewtool.records.payload import refusal
from reviewtool.records.question import with_ids
from reviewtool.records.quiz import NO_SURPRISES, Quiz, QuizRecord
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
from reviewtool.review.runs.evidence import Evidence
from reviewtool.review.runs.probes import probe_problem
from reviewtool.review.state.state import State


def submit_quiz(
    review: Review,
    payload: Any,
    *,
    strict: bool = False,
    check: bool = False,
    merge: bool = False,
    guesses: Any = None,
    keep: int | None = None,
    guesser: str | None = None,
    model: str | None = None,
    note: str | None = None,
    leads: bool = False,
) -> Json:
    """Stores the quiz, unless `check` is set, and returns the report for the agent.

    `guesses` are the answers of a model that has not seen the code, by question number. Questions
    that it got right are dropped, and `keep` limits how many of the rest are stored. `leads` adds
    the risky edits that no question covers to the report, which is slow.
    """
    quiz = read_draft(payload, review.state(), merge)
    guessed = {} if guesses is None else mark_guesses(quiz.questions, guesses)
    change = _diff_of_cited_files(review, quiz)
    _refuse_false_runs(review, quiz, change)
    quiz = quiz.model_copy(update={"file": quiz.file and resolve_path(quiz.file, change)})
    claims = [Claims.of(question, change) for question in quiz.questions]
    left_out = _left_out(quiz, guessed, keep)
    submission = _QuizSubmission(
        quiz, claims, guessed, left_out, merge, Locator(review.store, change)
    )

    def prepare(state: State) -> tuple[QuizRecord, list[AgentMark], Json]:
        record, marks, report = submission.prepare(state)
        if guesses is None and not keep:
            del report["dropped"]
        report = {"review": review.id, **report}
        if strict:
            refuse_if_unsound("quiz", report, report["questions"])
        credits = {"model": model, "note": note, "guesser": guesser}
        return record.model_copy(update=credits), marks, report

    state = review.state()
    record, marks, report = prepare(state)
    if not check:
        with review.writing() as writer:
            if writer.state is not state:  # a concurrent command may have used the same quiz id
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
    """Returns a prompt that asks a model to guess the quiz's answers without seeing the code."""
    state = review.state()
    try:
        quiz = read_draft(payload, state, merge=False)
    except BadInput as refused:
        try:
            quiz = read_draft(payload, state, merge=True)
        except BadInput:
            raise refused from None
    return {"paper": paper(review, quiz.questions)}


def _left_out(quiz: Quiz, guessed: dict[int, bool], keep: int | None) -> dict[int, str]:
    reasons: dict[int, str] = {}
    for number, question in enumerate(quiz.questions, 1):
        # A question about a design decision informs the reviewer even if it is easy to guess, so it
        # is dropped only when `keep` limits the quiz's size.
        if guessed.get(number) and (keep or question.probe != "decision"):
            reasons[number] = "It was guessed without the code."
        elif keep and number - len(reasons) > keep:
            reasons[number] = f"Only the first {keep} were to be kept."
    return reasons


def _refuse_false_runs(review: Review, quiz: Quiz, change: Change) -> None:
    if any(each.run for each in quiz.questions):
        evidence = Evidence(review, change)
        found = enumerate((probe_problem(each, evidence) for each in quiz.questions), 1)
        if problems := [f"question {n}: run: {problem}" for n, problem in found if problem]:
            raise refusal("quiz", problems)


def _diff_of_cited_files(review: Review, quiz: Quiz) -> Change:
    """Diffs only the cited files, for speed, or all files if a question cites command output."""
    if any(each.run for each in quiz.questions):  # any edit outdates a cited command's output
        return review.change()
    cited = {path for each in quiz.questions for path in cited_files(each)}
    cited |= {quiz.file} if quiz.file else set()
    is_absolute = any(path.startswith(("/", "\\")) or path[1:2] == ":" for path in cited)
    roots = review.change(only=()).contents.roots if is_absolute else []
    return review.change(only={each for path in cited for each in path_spellings(path, roots)})


class _QuizSubmission(Struct, frozen=True):
    """A submitted quiz, with the results of the slow checks that run before the logs are locked."""

    quiz: Quiz
    claims: list[Claims]
    guessed: dict[int, bool]  # question number -> whether a model guessed right without the code
    left_out: dict[int, str]  # question number -> why the question is dropped from the quiz
    merge: bool
    locator: Locator

    def prepare(self, state: State) -> tuple[QuizRecord, list[AgentMark], Json]:
        id = self.quiz.id or next(fresh_ids("z", state.named_ids))
        used = {x.removeprefix(f"{id}:") for x in state.named_ids if x.startswith(f"{id}:")}
        numbered = dict(enumerate(with_ids(self.quiz.questions, used).values(), 1))
        if problem := id_problem(state, id, "quiz"):
            raise refusal("quiz", [problem])
        staying = {n: question for n, question in numbered.items() if n not in self.left_out}
        if not staying:
            raise BadInput(
                "Every question was guessed without the code, and nothing was stored. Draft "
                f'others, or `reply` to the request with "{NO_SURPRISES}" and what you tried.'
            )
        given = {str(question.id): question for question in staying.values()}
        claimed = {str(each.id): (each, self.claims[n - 1]) for n, each in staying.items()}
        stored, change = state.quizzes.get(id), self.locator.change
        record = quiz_record(id, self.quiz.file, claimed, stored, self.merge, change)
        beside = [question for question in record.questions if question.id not in given]
        warnings = lint(list(given.values()), beside, state.tour.text if state.tour else "")
        # A find-the-line question cites no lines, so use the location of its first correct answer.
        about = {key: record.targets.get(key, [record.stamps[key]])[0] for key in given}
        requests = requests_for_quiz(state, self.quiz, given, about, self.locator)
        request = requests[0] if requests else None
        update: dict[str, Any] = {
            "request": request.id if request else None,
            "closes": (request.handled_through or 0) if request else None,
            "lint": tuple(warning.rule for warning in warnings),
            "checked": tuple(x.id for n, x in staying.items() if self.guessed.get(n) is False),
        }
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
            "dropped": [
                {"question": f"{id}:{numbered[n].id}", "number": n, "reason": reason}
                for n, reason in self.left_out.items()
            ],
        }
        return record.model_copy(update=update), marks, report


def _groundings(record: QuizRecord, keys: Collection[str]) -> Json:
    stamps = {f"{record.id}:{k}": (record.stamps[k], record.see_stamps.get(k, ())) for k in keys}
    report = grounding_report("questions", stamps)
    for key, entry in zip(keys, report["questions"], strict=True):
        targets = record.targets.get(key, ())
        if false := [f"target: {each.reason}" for each in targets if each.grounding != "ok"]:
            entry |= {"grounding": "ungrounded", "reason": " ".join(false)}
        elif targets and entry["grounding"] == "absent":
            entry["grounding"] = "ok"
        entry |= {"target": list(map(describe_stamp, targets))} if targets else {}
    return report
