"""The JSON Schemas of what an agent can submit: a quiz, tour, comment, suggestion or grade."""

from typing import Any

from reviewtool.base.fields import Model
from reviewtool.records.answer import Grade
from reviewtool.records.comment import Comment
from reviewtool.records.quiz import Quiz
from reviewtool.records.suggestion import Suggestion
from reviewtool.records.tour import Tour

PAYLOADS: dict[str, type[Model]] = {
    "quiz": Quiz,
    "tour": Tour,
    "comment": Comment,
    "suggestion": Suggestion,
    "grade": Grade,
}


def payload_schema(name: str) -> dict[str, Any]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **PAYLOADS[name].model_json_schema()}
