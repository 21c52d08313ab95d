"""Ids are unique across kinds, and an id is never given twice."""

from reviewtool.review.state.state import State


def id_problem(state: State, id: str | None, kind: str) -> str | None:
    """Why the agent cannot give an item of this kind that id."""
    item = state.items.get(id or "")
    if item and item.author == "reviewer":
        return f"id: {id} is the reviewer's {item.kind}; leave the id out"
    holder = item.kind if item else "quiz" if id in state.quizzes else kind
    return None if holder == kind else f"id: {id} is a {holder}; leave the id out"
