"""Replays the records of one quiz, and the answers to it, into its state."""

from collections.abc import Iterator

from reviewtool.records.answer import Answer, Result
from reviewtool.records.question import Question, QuizRecord, choices_of, rubric_of, with_ids
from reviewtool.review.state.history import History
from reviewtool.review.state.items import Ask
from reviewtool.review.state.questions import Attempt, QuestionItem, QuizItem


def load_quiz(records: list[QuizRecord], history: History) -> QuizItem:
    latest: dict[str, Question] = {}
    revisions: dict[str, int] = {}
    given_in: dict[str, QuizRecord] = {}
    requests: dict[str, str] = {}
    for record in records:
        for id, question in with_ids(record.questions).items():
            # A line written by hand carries no revision, or a stale one.
            before = latest.get(id)
            changed = before is None or before.substance() != question.substance()
            revisions[id] = max(record.revisions.get(id, 0), revisions.get(id, 0) + changed)
            latest[id] = question
            if changed and record.request:
                requests[id] = record.request
            if record.merged is None or id in record.merged or id not in given_in:
                given_in[id] = record

    record = records[-1]
    withdrawn = history.withdrawn_since(record.id, record.seq)
    written = max(history.last_write(f"{record.id}:{id}", record.seq) for id in [*latest, ""])
    put_away = history.hidden_at(record.id, "put-away") >= written
    current = with_ids(record.questions)

    def load(id: str) -> QuestionItem:
        full_id = f"{record.id}:{id}"
        question, revision = latest[id], revisions[id]
        attempts = tuple(_attempts(full_id, question, revision, history))
        retakes = [
            m.attempt or 1 for m in history.marks(full_id, "retake") if m.revision == revision
        ]
        number = max([1, *retakes, *(attempt.answer.attempt for attempt in attempts)])
        # Leaving a question out of a revision withdraws it.
        gone = withdrawn or id not in current or history.withdrawn_since(full_id, given_in[id].seq)
        shown = history.shown(full_id) or -1
        ungraded = [
            Ask("grade", attempt.answer.seq)
            for attempt in attempts[-1:]
            if attempt.answer.choice is None
            and attempt.grade is None
            and not (gone and attempt.answer.seq <= shown)
        ]
        return QuestionItem(
            id=full_id,
            anchor=question,
            stamp=(record if id in current else given_in[id]).stamps.get(id),
            order=records[0].seq,
            withdrawn=gone,
            dismissed=put_away or (gone and history.is_deleted(full_id, given_in[id].seq)),
            quiz_id=record.id,
            question=question,
            revision=revision,
            attempts=attempts,
            attempt_number=number,
            answered_before=any(a.revision < revision for a in history.answers.get(full_id, ())),
            request=requests.get(id),
            model=given_in[id].model,
            public=given_in[id].public.get(id, ()),
            **history.conversation(full_id, "reply", ungraded, graded=_graded_at(attempts)),
        )

    questions = tuple(load(id) for id in {**current, **latest})
    taken = any(history.answers.get(question.id) for question in questions)
    return QuizItem(record, questions, withdrawn, put_away, taken)


def _attempts(id: str, question: Question, revision: int, history: History) -> Iterator[Attempt]:
    # The first record of an attempt stands: an answer is never overwritten.
    answers: dict[int, Answer] = {}
    for answer in history.answers.get(id, ()):
        if answer.revision == revision and _fits(answer, question):
            answers.setdefault(answer.attempt, answer)
    hand_ins = history.marks("", "handed-in")
    for number, answer in sorted(answers.items()):
        held = answer.exam and not (hand_ins and hand_ins[-1].seq > answer.seq)
        if choices := choices_of(question):
            result: Result = "right" if answer.choice == choices[1] else "wrong"
            yield Attempt(answer, "pending" if held else result, held)
            continue
        grades = [
            (mark.seq, mark.grade, mark.mark == "self-graded")
            for marks in (history.agent_marks(id, "graded"), history.marks(id, "self-graded"))
            for mark in marks
            if mark.grade
            and len(mark.grade.met) == len(rubric_of(question))
            and (mark.revision, mark.attempt) == (revision, number)
        ]
        if not grades:
            yield Attempt(answer, "pending", held)
            continue
        _, grade, self_graded = max(grades, key=lambda each: each[0])
        by_grader = [(seq, each) for seq, each, own in grades if not own]
        graded_at, graders = by_grader[-1] if by_grader else (0, None)
        result = "pending" if held else grade.result
        yield Attempt(answer, result, held, grade, self_graded, graders, graded_at)


def _graded_at(attempts: tuple[Attempt, ...]) -> int:
    return next((each.graded_at for each in attempts[-1:] if not each.held), 0)


def _fits(answer: Answer, question: Question) -> bool:
    if choices := choices_of(question):
        return answer.choice is not None and answer.choice < len(choices[0])
    return answer.choice is None and bool(answer.text)
