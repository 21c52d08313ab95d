"""Works out which of the reviewer's requests an agent's quiz, tour or suggestions fulfil."""

from collections.abc import Collection, Mapping

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.question import Question
from reviewtool.records.quiz import Quiz
from reviewtool.review.layout.locator import Locator
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.state import State

_NEAR_LINES = 2
# When matching new questions to the reviewer's requests, the distance used if none is measurable.
_FAR_LINES = 20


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
    if old and item.request.quiz is None and not item.fulfilled:
        return (
            f"id: {request_id} asks for a new quiz, and {quiz_id} is an old one; leave the id out"
        )
    return None


def requests_for_quiz(
    state: State,
    quiz: Quiz,
    given: Mapping[str, Question],
    stamps: Mapping[str, Stamp],
    locator: Locator,
) -> list[RequestItem]:
    """Returns the reviewer's requests for questions that `quiz` fulfils, best match first."""
    pending, stored = _pending(state, "quiz"), state.quizzes.get(quiz.id or "")
    before = {item.question.id: item.question for item in stored.questions} if stored else {}
    changed = {
        f"{quiz.id}:{id}"
        for id, question in given.items()
        if id in before and question.model_dump() != before[id].model_dump()
    }
    rewrites = [item for item in pending if item.request.question in changed]
    new = [stamps[id] for id in given if id not in before]
    added = {stamp.file for stamp in new}
    distances = {item.id: _distance(item, new, locator) for item in pending}
    leads = [item for item in pending if distances[item.id] <= _NEAR_LINES]
    # If several requests are about one file, prefer the one nearest to the new questions.
    pending.sort(key=lambda item: distances[item.id])
    main: RequestItem | None = None
    if quiz.request:
        main = state.get(quiz.request, RequestItem)
    elif stored is None:
        # The quiz counts as being about `quiz.file` only if no question cites another file.
        main = _oldest_covered(pending, quiz.file if added <= {quiz.file, None} else None, added)
    elif added:
        steering = [item for item in pending if item.request.quiz == quiz.id]
        main = _oldest_covered(steering, None, added)
        # If only one request asks to extend this quiz, assume that the new questions fulfil it.
        if main is None and not rewrites and len(steering) == 1:
            main = steering[0]
    others = [item for item in [*rewrites, *leads] if item is not main]
    return [main, *others] if main else others


def request_for_suggestions(
    state: State, named: str | None, files: Collection[str | None]
) -> RequestItem | None:
    if named:
        return state.get(named, RequestItem)
    scope = next(iter(files)) if len(files) == 1 else None
    return _oldest_covered(_pending(state, "suggest"), scope, files)


def request_for_tour(state: State, named: str | None) -> RequestItem | None:
    return state.get(named, RequestItem) if named else next(iter(_pending(state, "tour")), None)


def _distance(item: RequestItem, stamps: list[Stamp], locator: Locator) -> int:
    if item.request.steer != "lead" or item.record.file not in {each.file for each in stamps}:
        return _FAR_LINES
    position = locator.locate(item)
    line = position.from_line
    return min(
        (
            max(stamp.from_line - line, line - stamp.to_line, 0)
            for stamp in stamps
            if line and stamp.file == position.file and stamp.from_line and stamp.to_line
        ),
        default=_FAR_LINES,
    )


def _pending(state: State, need: str) -> list[RequestItem]:
    return [item for item in state.requests if item.request.need == need]


def _oldest_covered(
    pending: list[RequestItem], scope: str | None, cited: Collection[str | None]
) -> RequestItem | None:
    """Picks the first request about file `scope` or, if only one file is `cited`, about that file.

    Failing that, picks the first request about any `cited` file or about the whole change.
    """
    general = [item for item in pending if item.request.question is None]
    scopes = {scope, *(cited if len(cited) == 1 else ())}
    exact = [item for item in general if item.record.file in scopes]
    overlapping = [
        item for item in general if item.record.file is None or item.record.file in cited
    ]
    return next(iter(exact or overlapping), None)
