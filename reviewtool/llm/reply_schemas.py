"""The JSON Schemas that a model's replies must follow.

Strict endpoints require every field and allow no defaults, so "" or 0 stands for null. Anthropic's
API also refuses limits on a list's length and more than 16 unions, so lengths are only described
here, and are checked on arrival.
"""

from collections.abc import Mapping
from typing import get_args

from reviewtool.records.question import Probe, Question
from reviewtool.review.output.item_json import Json

_TEXT: Json = {"type": "string"}
_INTEGER: Json = {"type": "integer"}
_BOOLEAN: Json = {"type": "boolean"}


def _object(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _list(item: Json, least: int, most: int) -> Json:
    size = str(most) if least == most else f"{least} to {most}"
    return {
        "type": "array",
        "items": item,
        "minItems": min(least, 1),
        "description": f"{size} long",
    }


def _one_of(*words: str) -> Json:
    return {"type": "string", "enum": list(words)}


_PLACE = {
    "file": _TEXT,
    "side": _one_of("new", "old"),
    "from_line": _INTEGER,
    "to_line": _INTEGER,
    "quote": _TEXT,
}


def _question(*types: str, **own: Json) -> Json:
    # If the answer is a line of code (`target`), omit the question's location, which reveals it.
    place = {} if "target" in own else _PLACE
    kind = {"type": _one_of(*types), "probe": _one_of(*get_args(Probe))}
    return _object(**kind, **place, prompt=_TEXT, **own, why=_TEXT)


_RUBRIC = _list(_TEXT, 1, 6)
_QUESTION = {
    "anyOf": [
        _question("predict", answer=_list(_TEXT, 1, 6), exact=_BOOLEAN),
        _question("multi", options=_list(_TEXT, 3, 8), answer=_list(_INTEGER, 1, 8)),
        _question("locate", target=_list(_object(**_PLACE), 1, 5)),
        _question("choice", "diagram", options=_list(_TEXT, 2, 8), answer=_INTEGER),
        _question("true-false", answer=_BOOLEAN),
        _question("open", rubric=_RUBRIC),
        _question(
            "code", rubric=_RUBRIC, language=_TEXT, hints=_list(_TEXT, 0, 4), reference=_TEXT
        ),
    ]
}
THREAD_SCHEMA = _object(reply=_TEXT, questions=_list(_QUESTION, 0, 1))
EXPLANATION_SCHEMA = _object(reply=_TEXT)
_NOTES = _list(_object(**_PLACE, body=_TEXT), 0, 5)
_CHAPTER = _object(title=_TEXT, body=_TEXT, files=_list(_TEXT, 1, 300), notes=_NOTES)
TOUR_SCHEMA = _object(title=_TEXT, summary=_TEXT, chapters=_list(_CHAPTER, 0, 12))


def quiz_schema(most: int) -> Json:
    return _object(questions=_list(_QUESTION, 0, most), wanted=_INTEGER, nothing_to_ask=_TEXT)


def grade_schema(points: int) -> Json:
    # `feedback` is first, so that the model reasons before it marks each rubric point as `met`.
    return _object(feedback=_TEXT, met=_list(_BOOLEAN, points, points))


def guesses_schema(numbered: Mapping[int, Question]) -> Json:
    several = _list(_TEXT, 1, 8)
    return _object(**{str(n): several if q.type == "multi" else _TEXT for n, q in numbered.items()})
