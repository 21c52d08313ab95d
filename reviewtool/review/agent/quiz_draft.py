"""Parses and validates a quiz that an agent has sent."""

from collections import Counter
from typing import Any

from pydantic import ValidationError

from reviewtool.records.payload import refusal
from reviewtool.records.problems import describe
from reviewtool.records.quiz import Quiz
from reviewtool.review.agent.ids import id_problem
from reviewtool.review.agent.request_match import request_problem
from reviewtool.review.output.item_json import Json
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.state import State


def read_draft(payload: Any, state: State, merge: bool) -> Quiz:
    if not isinstance(payload, dict):
        raise refusal("quiz", ['a quiz is one object: {"questions": [...]}'])
    payload = _with_implied_fields(payload, state, merge)
    problems = _id_problems(payload, state, merge)
    try:
        quiz = Quiz.model_validate(payload)
    except ValidationError as error:
        raise refusal("quiz", problems + describe(error, payload, Quiz)) from None
    if problems:
        raise refusal("quiz", problems)
    return quiz


def _with_implied_fields(payload: Json, state: State, merge: bool) -> Json:
    """Strips the "<quiz id>:" prefix from question ids. With `merge`, infers quiz id and file."""
    questions = payload.get("questions")
    if not isinstance(questions, list):
        return payload
    ids = [str(each.get("id")) if isinstance(each, dict) else "" for each in questions]
    named = {id.partition(":")[0] for id in ids if ":" in id}
    request = state.find(str(payload.get("request")), RequestItem)
    if request and request.request.quiz:
        named.add(request.request.quiz)
    if merge and payload.get("id") is None and len(named) == 1:
        payload = {**payload, "id": named.pop()}
    if merge and "file" not in payload and (stored := state.quizzes.get(str(payload.get("id")))):
        payload = {**payload, "file": stored.record.file}
    prefix = f"{payload.get('id')}:"
    questions = [
        {**question, "id": id.removeprefix(prefix)} if id.startswith(prefix) else question
        for question, id in zip(questions, ids, strict=True)
    ]
    return {**payload, "questions": questions}


def _id_problems(payload: Json, state: State, merge: bool) -> list[str]:
    id, request = (
        None if payload.get(name) is None else str(payload[name]) for name in ("id", "request")
    )
    problems = [id_problem(state, id, "quiz"), request_problem(state, request, "quiz", id)]
    if merge and id not in state.quizzes:
        known = ", ".join(state.quizzes) or "none yet"
        problems.append(f"id: --merge needs the id of a quiz in this review ({known})")
    questions = payload.get("questions")
    ids = Counter(
        str(each["id"])
        for each in (questions if isinstance(questions, list) else ())
        if isinstance(each, dict) and each.get("id") is not None
    )
    problems += [
        f"{n} questions have the id {id:.64}; give each its own" for id, n in ids.items() if n > 1
    ]
    return [problem for problem in problems if problem]
