"""Turns a pydantic validation error into a readable message for each problem."""

from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reviewtool.anchors.anchor import Area, Viewport
from reviewtool.base import limits
from reviewtool.records.citation import Citation
from reviewtool.records.question import QUESTION_TYPES
from reviewtool.records.tour import Asked, Chapter, Note, Unasked

# Maps wrong field names that agents often use to the right ones, for "did you mean" hints.
_SYNONYMS = {
    "path": "file",
    "filename": "file",
    "line": "from_line",
    "lines": "from_line",
    "start": "from_line",
    "start_line": "from_line",
    "end": "to_line",
    "end_line": "to_line",
    "question": "prompt",
    "choices": "options",
    "correct": "answer",
    "answers": "answer",
    "targets": "target",
    "explanation": "why",
    "text": "body",
    "comment": "body",
}
_INNER: dict[str | int, type[BaseModel]] = {
    "area": Area,
    "viewport": Viewport,
    "target": Citation,
    "see": Citation,
    "chapters": Chapter,
    "notes": Note,
    "asked": Asked,
    "unasked": Unasked,
}
_PLAIN_WORDS = {
    "missing": "is required",
    "tuple_type": "must be a list",
    "model_type": "must be an object",
    "string_type": "must be text",
    "string_unicode": "holds half of a surrogate pair; send whole characters",
    "int_parsing": "must be a whole number",
    "int_type": "must be a whole number",
    "int_from_float": "must be a whole number",
}


def describe(error: ValidationError, given: Any, model: type[BaseModel]) -> list[str]:
    listed = error.errors(include_url=False)[: limits.LISTED_PROBLEMS]
    problems = [_describe(details, given, model) for details in listed]
    unlisted = error.error_count() - len(listed)
    return [*problems, f"and {unlisted:,} more"] if unlisted else problems


def _describe(details: ErrorDetails, given: Any, model: type[BaseModel]) -> str:
    path = list(details["loc"])
    parts = []
    if path[:1] == ["questions"] and len(path) > 1 and isinstance(path[1], int):
        question = given["questions"][path[1]]
        id = question.get("id") if isinstance(question, dict) else None
        named = f" ({id})" if isinstance(id, str | int) and 0 < len(str(id)) <= 64 else ""
        parts.append(f"question {path[1] + 1}{named}")
        if len(path) > 2:
            model = QUESTION_TYPES[str(path[2])]
        path = path[3:]
    if path:
        parts.append(".".join(str(step)[:64] for step in path))
    if details["type"] == "extra_forbidden":
        holders = [_INNER[step] for step in path[:-1] if step in _INNER]
        parts.append(_unknown_field(str(path[-1]), [model, *holders][-1]))
    else:
        parts.append(_message(details))
    return ": ".join(parts)


def _message(details: ErrorDetails) -> str:
    if details["type"] in _PLAIN_WORDS:
        return _PLAIN_WORDS[details["type"]]
    message = details["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
    if details["type"] == "literal_error":
        return f"{message}, not {details['input']!r:.64}"
    return message.replace("String should have", "must have")


def _unknown_field(name: str, model: type[BaseModel]) -> str:
    known = list(model.model_fields)
    if model in QUESTION_TYPES.values():
        types = [type for type, other in QUESTION_TYPES.items() if name in other.model_fields]
        if types:
            return f'belongs to another type of question; remove it or set "type": "{types[0]}"'
    synonym = _SYNONYMS.get(name.lower())
    nearest = [synonym] if synonym in known else get_close_matches(name.lower()[:64], known, 1)
    if nearest:
        return f"is not a field; did you mean {nearest[0]}?"
    return f"is not a field; the fields are {', '.join(known)}"
