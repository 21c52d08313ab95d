"""Which request a quiz or a set of suggestions answers."""

from collections.abc import Collection, Mapping

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.question import Question, Quiz
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.state import State


def request_problem(
    state: State, request_id: str | None, need: str, quiz_id: str | None = None
) -> str | None:
    if request_id is None:
        return None
    item = state.find(request_id, RequestItem)
    if item is None or item.request.need != need:
        pending = ", ".join(each.id for each in _pending(state, need)) or "none"
        return f"request: {request_id:.64} is not a {need} request (pending: {pending})"
    old = state.quizzes.get(quiz_id or "")
    # A quiz that is revised may go on naming the request that it answered.
    if old and item.request.quiz is None and not item.fulfilled:
        return (
            f"id: {request_id} asks for a new quiz, and {quiz_id} is an old one; leave the id out"
        )
    return None


def requests_for_quiz(
    state: State, quiz: Quiz, given: Mapping[str, Question], stamps: Mapping[str, Stamp]
) -> list[RequestItem]:
    """The one that it names or covers, then every request to rewrite a question that it changes."""
    pending, stored = _pending(state, "quiz"), state.quizzes.get(quiz.id or "")
    before = {item.question.id: item.question for item in stored.questions} if stored else {}
    changed = {
        f"{quiz.id}:{id}"
        for id, question in given.items()
        if id in before and question.model_dump() != before[id].model_dump()
    }
    rewrites = [item for item in pending if item.request.question in changed]
    added = {stamps[id].file for id in given if id not in before}
    main: RequestItem | None = None
    if quiz.request:
        main = state.get(quiz.request, RequestItem)
    elif stored is None:
        main = _oldest_covered(pending, quiz.file, added)
    elif added:
        steering = [item for item in pending if item.request.quiz == quiz.id]
        main = _oldest_covered(steering, None, added)
        # With nothing else to answer, a new question stands in for the one to be replaced.
        if main is None and not rewrites and len(steering) == 1:
            main = steering[0]
    return [*([main] if main else []), *(item for item in rewrites if item is not main)]


def request_for_suggestions(
    state: State, named: str | None, files: Collection[str | None]
) -> RequestItem | None:
    if named:
        return state.get(named, RequestItem)
    scope = next(iter(files)) if len(files) == 1 else None
    return _oldest_covered(_pending(state, "suggest"), scope, files)


def _pending(state: State, need: str) -> list[RequestItem]:
    return [item for item in state.requests if item.request.need == need]


def _oldest_covered(
    pending: list[RequestItem], scope: str | None, cited: Collection[str | None]
) -> RequestItem | None:
    """A request of just this scope comes before one that it merely overlaps."""
    general = [item for item in pending if item.request.question is None]
    scopes = {scope, *(cited if len(cited) == 1 else ())}
    exact = [item for item in general if item.record.file in scopes]
    overlapping = [
        item for item in general if item.record.file is None or item.record.file in cited
    ]
    return next(iter(exact or overlapping), None)
