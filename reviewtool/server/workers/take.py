"""Requests a quiz when a review is opened with `take`."""

import re

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Change
from reviewtool.review.review import Review

# Matches `quiz: skip` only on a line of its own, so that merely mentioning it has no effect.
_SKIP = re.compile(r"^[ \t>*_`-]*(<!--\s*)?quiz:[ \t]*skip[ \t*_`.]*(-->)?\s*$", re.I | re.M)


def ask_for_quiz(review: Review, change: Change, *, has_agent: bool) -> str:
    """Requests a quiz unless one exists, nothing changed or the PR opts out. Returns a message."""
    from reviewtool.review.reviewer.requests import request

    for quiz in review.state().quizzes.values():
        if not quiz.put_away and any(not question.removed for question in quiz.questions):
            return f"Resuming quiz {quiz.id}. Quiz me, on the page, asks for another."
    if not change.files:
        return "There is no change to ask about yet, so no quiz was requested."
    if _SKIP.search(_description(review)):
        return "The pull request says `quiz: skip`, so no quiz was requested. Quiz me still works."
    request(review, change, "quiz")
    if has_agent:
        return "A quiz was requested. It will appear on the page."
    return (
        "A quiz was requested. It waits for your agent's `reviewtool watch`; "
        "to have a model write it instead, start with --agent NAME."
    )


def _description(review: Review) -> str:
    from reviewtool.sources.github.finding import description_of

    if not review.target.needs_git:
        return ""
    try:
        return description_of(review.root, review.target)
    except ReviewError:
        if review.target.kind == "pr":
            raise
        return ""  # not an error: most branches have no pull request, and `gh` may not be installed
