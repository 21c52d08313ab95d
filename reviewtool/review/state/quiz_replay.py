"""Builds a quiz's current state from its revisions, answers and grades."""

from collections.abc import Iterator
from itertools import chain

from reviewtool.records.answer import Answer, Result
from reviewtool.records.marking import fits, mark
from reviewtool.records.question import Question, rubric_of, with_ids
from reviewtool.records.quiz import QuizRecord
from reviewtool.review.state.history import REVIEW, History
from reviewtool.review.state.items import Ask
from reviewtool.review.state.questions import Attempt, QuestionItem, QuizItem
from reviewtool.review.state.rewording import Wording, asks_something_else, earlier_answers_stand


def load_quiz(records: list[QuizRecord], history: History) -> QuizItem:
    latest: dict[str, Wording] = {}
    revisions: dict[str, int] = {}
    given_in: dict[str, QuizRecord] = {}
    requests: dict[str, str] = {}
    asked_since: dict[str, int] = {}
    wordings: dict[str, dict[int, Question]] = {}  # the revisions whose answers still stand
    for record in records:
        for id, question in with_ids(record.questions).items():
            # A hand-written quiz may have no revision numbers, so also count the question's edits.
            before, after = latest.get(id), Wording(question, record.targets.get(id, ()))
            changed = before is None or before.question.substance() != question.substance()
            revisions[id] = max(record.revisions.get(id, 0), revisions.get(id, 0) + changed)
            if before is None or asks_something_else(before.question, question):
                asked_since[id] = revisions[id]
            asked = wordings.setdefault(id, {})
            if before and changed:
                given = history.answers.get(f"{record.id}:{id}", ())
                answers = [(each, asked[each.revision]) for each in given if each.revision in asked]
                if not earlier_answers_stand(before, after, answers):
                    asked.clear()
            latest[id], asked[revisions[id]] = after, question
            if changed and record.request:
                requests[id] = record.request
            if record.merged is None or id in record.merged or id not in given_in:
                given_in[id] = record

    record = records[-1]
    withdrawn = history.withdrawn_since(record.id, record.seq)
    written = max(history.last_write(f"{record.id}:{id}", record.seq) for id in [*latest, ""])
    put_away = history.switched_on_at(record.id, "put-away") >= written
    current = with_ids(record.questions)

    def load(id: str) -> QuestionItem:
        full_id = f"{record.id}:{id}"
        question, revision = latest[id].question, revisions[id]
        by_revision = {
            number: tuple(_attempts(full_id, wording, number, history, record.explains))
            for number, wording in wordings[id].items()
        }
        attempts = by_revision[revision]
        first_answered = min(
            (a.revision for a in history.answers.get(full_id, ())), default=revision
        )
        retakes = [
            m.attempt or 1 for m in history.marks(full_id, "retake") if m.revision == revision
        ]
        number = max([1, *retakes, *(attempt.answer.attempt for attempt in attempts)])
        gone = withdrawn or id not in current or history.withdrawn_since(full_id, given_in[id].seq)
        holder = record if id in current else given_in[id]
        shown = history.shown(full_id) or -1
        waiting = [each.waiting_since for each in attempts[-1:] if each.waiting_since is not None]
        ungraded = [Ask("grade", seq) for seq in waiting if not (gone and seq <= shown)]
        graded_at = next((each.graded_at for each in attempts[-1:] if not each.held), 0)
        return QuestionItem(
            id=full_id,
            author="reviewer" if record.explains else "agent",
            anchor=question,
            stamp=holder.stamps.get(id),
            see=holder.see_stamps.get(id, ()),
            targets=holder.targets.get(id, ()),
            order=records[0].seq,
            withdrawn=gone,
            dismissed=put_away or (gone and history.is_deleted(full_id, given_in[id].seq)),
            quiz_id=record.id,
            question=question,
            revision=revision,
            asked_since=asked_since[id],
            attempts=attempts,
            first_result=_first_result([*chain(*by_revision.values())]),
            attempt_number=number,
            answered_before=first_answered < revision,
            answered_old_key=first_answered < min(by_revision),
            request=requests.get(id),
            model=given_in[id].model,
            checked=id in given_in[id].checked,
            guesser=given_in[id].guesser or given_in[id].model,
            explains=record.explains,
            public=given_in[id].public.get(id, ()),
            **history.conversation(full_id, "reply", ungraded, graded=graded_at),
        )

    questions = tuple(load(id) for id in {**current, **latest})
    taken = any(history.answers.get(question.id) for question in questions)
    marked = map(history.last_marked, [REVIEW, record.id, *(question.id for question in questions)])
    scope = _scope(records[0], questions, history)
    return QuizItem(record, questions, scope, withdrawn, put_away, taken, max(written, *marked))


def _scope(first: QuizRecord, questions: tuple[QuestionItem, ...], history: History) -> str | None:
    """Returns the file that the quiz was requested for, or the only file that it cites."""
    if asked := history.comments["reviewer"].get(first.request or ""):
        return asked[-1].file
    files = {(each.stamp or each.anchor).file for each in questions if not each.withdrawn}
    return files.pop() if len(files) == 1 else None


def _first_result(attempts: list[Attempt]) -> Result:
    judged = [each for each in attempts if each.marked or each.grade] or attempts
    return judged[0].unaided_result if judged else "unanswered"


def _attempts(
    id: str, question: Question, revision: int, history: History, takes_corrections: bool
) -> Iterator[Attempt]:
    answers: dict[int, list[Answer]] = {}
    for answer in history.answers.get(id, ()):
        if answer.revision == revision and fits(answer, question):
            answers.setdefault(answer.attempt, []).append(answer)
    hand_ins = history.marks(REVIEW, "handed-in")
    for number, sent in sorted(answers.items()):
        # The first answer sent counts, but the reviewer may correct their summary of the change.
        answer = sent[-1 if takes_corrections else 0]
        held = answer.exam and not (hand_ins and hand_ins[-1].seq > answer.seq)
        own = mark(answer, question)
        disputes = [
            each.seq
            for each in history.marks(id, "disputed")
            if (each.revision, each.attempt) == (revision, number)
        ]
        grades = [
            (each.seq, each.grade, each.mark == "self-graded")
            for marks in (history.agent_marks(id, "graded"), history.marks(id, "self-graded"))
            for each in marks
            if each.grade
            and len(each.grade.met) == len(rubric_of(question)) > 0
            and (each.revision, each.attempt) == (revision, number)
        ]
        if not grades:
            waiting_since = answer.seq if own is None else next(iter(disputes), None)
            result = own if own and not (held or disputes) else "pending"
            yield Attempt(answer, result, held, own, waiting_since, first_sent=sent[0].seq)
            continue
        _, grade, self_graded = max(grades, key=lambda each: each[0])
        by_grader = [(seq, each) for seq, each, by_self in grades if not by_self]
        graded_at, graders = by_grader[-1] if by_grader else (0, None)
        result = "pending" if held else grade.result
        yield Attempt(answer, result, held, own, None, grade, self_graded, graders, graded_at)
