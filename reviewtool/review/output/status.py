"""Builds the JSON that `watch` and `status` print."""

from collections.abc import Collection

from reviewtool.diff.change import Change
from reviewtool.records.tour import TourRecord
from reviewtool.review.layout.asked import ground_asked
from reviewtool.review.layout.chapters import chapters_of
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import question_numbers
from reviewtool.review.layout.scores import quiz_score
from reviewtool.review.output.item_json import (
    Json,
    Numbers,
    describe_entry,
    describe_file,
    describe_item,
    describe_tour,
)
from reviewtool.review.output.runs import runs_json
from reviewtool.review.output.task import asked_json, task_json
from reviewtool.review.review import Review
from reviewtool.review.rounds.spans import changed_since_verdict
from reviewtool.review.runs.evidence import Evidence
from reviewtool.review.runs.probes import sealed_probes
from reviewtool.review.state.items import NoteItem, Remark, SuggestionItem
from reviewtool.review.state.questions import QuestionItem, QuizItem
from reviewtool.review.state.queue import queue
from reviewtool.review.state.state import State
from reviewtool.store.task import Task, read_task

_RESULT_FIELDS = ("review", "title", "comparison", "verdict", "comments", "suggestions", "quizzes")
_ROUND_FIELDS = ("round", "changed_since_verdict", "verdict_files_unknown", "verdict_imported")


def progress_json(review: Review, state: State, locator: Locator, after: int = -1) -> Json:
    """Returns JSON of the agent's tasks and quiz results newer than log sequence number `after`."""
    numbers = question_numbers(state, locator)
    standing = (quiz for quiz in state.quizzes.values() if not quiz.withdrawn)
    quizzes = [quiz_json(quiz, locator, numbers) for quiz in standing if quiz.touched > after]
    entries = queue(state)
    optional = {
        "still_queued": list(dict.fromkeys(e.item.id for e in entries if e.last <= after)),
        "quizzes": quizzes,
        "verdict": state.verdict,
        **verdict_coverage(review, state, locator.change),
        "paused": state.paused,
        "exam": state.holds_verdicts,
        "problems": [str(line) for line in state.bad_lines],
    }
    return {
        "review": review.id,
        "cursor": str(state.seq),
        "round": state.round,
        "queue": [
            describe_entry(entry, state, locator, numbers)
            for entry in entries
            if entry.last > after
        ],
        **{name: value for name, value in optional.items() if value},
    }


def verdict_coverage(review: Review, state: State, change: Change) -> Json:
    """Returns the fields that say whether the verdict still applies to the current code."""
    changed = changed_since_verdict(review, state, change)
    fields = {
        "verdict_imported": state.verdict_is_imported,
        "changed_since_verdict": changed,
        "verdict_files_unknown": changed is None,
    }
    return {name: value for name, value in fields.items() if value}


def status_json(review: Review, hidden_runs: Collection[str] = ()) -> Json:
    state, locator = review.state(), Locator(review.store, review.change())
    task = read_task(review.store.places.data)
    return {
        **progress_json(review, state, locator),
        "title": locator.change.title,
        "comparison": locator.change.comparison,
        "files": [describe_file(file) for file in locator.change.files],
        "comments": [describe_item(item, locator, {}) for item in state.all(Remark)],
        "suggestions": [describe_item(item, locator, {}) for item in state.all(SuggestionItem)],
        "runs": runs_json(Evidence(review, locator.change, hidden_runs)),
        "task": task_json(task),
        **({"tour": _tour(state.tour, task, state, locator)} if state.tour else {}),
    }


def _tour(tour: TourRecord, task: Task, state: State, locator: Locator) -> Json:
    notes = [describe_item(item, locator, {}) for item in state.all(NoteItem)]
    return {
        **describe_tour(tour, chapters_of(tour, locator.change)),
        "asked": asked_json(ground_asked(tour, task, state)),
        "unasked": [{"body": each.body} for each in tour.unasked],
        "notes": notes,
    }


def results(review: Review) -> Json:
    """Returns the review's verdict, comments, scores etc. as JSON that reveals no quiz answer."""
    whole = {"quizzes": [], "verdict": None, **status_json(review, sealed_probes(review.state()))}
    names = (*_RESULT_FIELDS, *_ROUND_FIELDS, "runs", "task")
    return {name: whole[name] for name in names if name in whole}


def quiz_json(quiz: QuizItem, locator: Locator, numbers: Numbers) -> Json:
    questions = [question for question in quiz.questions if not question.withdrawn]
    tally = quiz_score(quiz, locator)
    return {
        "id": quiz.id,
        "file": quiz.record.file,
        "score": tally.right,
        "first_score": tally.right_at_first,
        "total": tally.total,
        "answered": tally.answered,
        "outdated": sum(locator.locate(each).freshness == "outdated" for each in questions),
        "taken": quiz.taken,
        "put_away": quiz.put_away,
        "questions": [_question(question, locator, numbers) for question in questions],
    }


def _question(item: QuestionItem, locator: Locator, numbers: Numbers) -> Json:
    position, attempt = locator.locate(item), item.attempt
    return {
        "id": item.id,
        "number": numbers.get(item.id),
        "probe": item.question.probe,
        "grounding": position.grounding,
        "freshness": position.freshness,
        "file": position.file,
        "from_line": position.from_line,
        "to_line": position.to_line,
        "result": item.result,
        "confidence": attempt.answer.confidence if attempt else None,
        "certain_but_wrong": item.certain_but_wrong and position.freshness != "outdated",
        "self_graded": item.self_graded,
        **({"blind_checked": True} if item.checked else {}),
    }
