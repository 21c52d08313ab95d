"""Checks probes: recorded command runs whose output proves the answer to a quiz question."""

from reviewtool.records.marking import is_key
from reviewtool.records.question import Question
from reviewtool.review.runs.evidence import Evidence
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State

_TYPES = ("predict", "choice", "true-false")


def probe_problem(question: Question, evidence: Evidence) -> str | None:
    """Returns why the command output that a question cites fails to prove its answer, or None."""
    if question.run is None:
        return None
    if question.type not in _TYPES:
        return f"only these types have a key that can be printed: {', '.join(_TYPES)}"
    checked = evidence.find(question.run)
    if checked is None:
        return f"this review has no run {question.run}; record one with `reviewtool run --probe`"
    if not checked.run.probe:
        return f"{question.run} is a check, which the reviewer can read; run it with --probe"
    if not checked.is_current:
        return f"{question.run} did not run on the code under review as it is now; run it again"
    if not is_key(last := checked.run.last_line, question):
        return f"the last line that {question.run} printed is {last!r:.200}, which is not the key"
    return None


def sealed_probes(state: State) -> set[str]:
    """Returns the ids of recorded commands whose output would reveal a still hidden quiz answer."""
    questions = (each for each in state.items.values() if isinstance(each, QuestionItem))
    return {
        each.question.run
        for each in questions
        if each.question.run and not (each.withdrawn or (each.attempt and each.attempt.has_verdict))
    }
