"""Statistics about a review for a problem report. They hold counts, and no content."""

from collections import Counter
from collections.abc import Iterator

from reviewtool.records.lint.rules import lint
from reviewtool.review.layout.locator import Locator
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import queue
from reviewtool.store.model_calls import ModelCall

NamedCounts = tuple[str, Counter[str]]


def of_records(review: Review) -> Iterator[NamedCounts]:
    state = review.state()
    questions = state.all(QuestionItem)
    yield "annotations", Counter(item.kind for item in state.all(Item))
    yield "question_types", Counter(item.question.type for item in questions)
    yield "results", Counter(item.result for item in questions)
    yield "queue", Counter(entry.need for entry in queue(state))
    # Lint each whole quiz, since its stored warnings cover only the questions submitted last.
    live = [
        [q.question for q in quiz.questions if not q.removed] for quiz in state.quizzes.values()
    ]
    yield "lint", Counter(warning.rule for each in live if each for warning in lint(each))
    yield "damaged_lines", Counter(line.file for line in state.bad_lines)


def of_change(review: Review) -> Iterator[NamedCounts]:
    change = review.change()
    yield "files", Counter(file.status for file in change.files)
    yield "lines", Counter(added=change.added, removed=change.removed)
    locator = Locator(review.store, change)
    positions = [locator.locate(item) for item in review.state().all(Item)]
    grounding: Counter[str] = Counter(position.grounding for position in positions)
    yield "grounding", grounding + Counter(repaired=sum(p.stamp.repaired for p in positions))
    yield "freshness", Counter(position.freshness for position in positions)


def of_calls(calls: list[ModelCall]) -> Iterator[NamedCounts]:
    yield "model_failures", Counter(call.outcome for call in calls if call.outcome != "ok")
