"""Keeps ids unique across a review's comments, suggestions and quizzes."""

from reviewtool.review.state.state import State


def id_problem(state: State, id: str | None, kind: str) -> str | None:
    """Returns an error message if the agent's `id` is taken by the reviewer or another `kind`."""
    item = state.items.get(id or "")
    if item and item.author == "reviewer":
        return f"id: {id} is the reviewer's {item.kind}; leave the id out"
    holder = item.kind if item else "quiz" if id in state.quizzes else kind
    return None if holder == kind else f"id: {id} is a {holder}; leave the id out"
