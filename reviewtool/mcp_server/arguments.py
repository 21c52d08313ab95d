"""The argument types of the MCP tools."""

import json
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from reviewtool.records.payload import read_payload
from reviewtool.records.schemas import PAYLOADS


def objects_of(payload: Any) -> list[Any]:
    """Parse an MCP tool's argument with the same rules and limits as the CLI's JSON input."""
    text = payload if isinstance(payload, str) else json.dumps(payload, ensure_ascii=False)
    return read_payload(text.encode("utf-8", "surrogatepass"))


def _schema(name: str) -> Any:
    schema = PAYLOADS[name].model_json_schema()
    return _inlined(schema, schema.pop("$defs", {}))


def _inlined(part: Any, definitions: dict[str, Any]) -> Any:
    """Rewrite a schema without $ref and oneOf, which some clients refuse, and without titles."""
    if isinstance(part, list):
        return [_inlined(each, definitions) for each in part]
    if not isinstance(part, dict):
        return part
    part = {**definitions.get(part.get("$ref", "").rpartition("/")[2], {}), **part}
    inlined = {
        "anyOf" if name == "oneOf" else name: _inlined(value, definitions)
        for name, value in part.items()
        if name not in ("$ref", "title", "properties") and (name, value) != ("default", None)
    }
    if fields := part.get("properties"):  # done apart, so that a field named "title" is kept
        inlined["properties"] = {name: _inlined(each, definitions) for name, each in fields.items()}
    return inlined


# Typed as Any, so that the MCP SDK publishes the schema but leaves validation to reviewtool.
QuizPayload = Annotated[Any, WithJsonSchema(_schema("quiz"))]
TourPayload = Annotated[Any, WithJsonSchema(_schema("tour"))]
Draft = Annotated[Any, WithJsonSchema({"type": "object", "description": "As for `quiz`"})]
Guesses = Annotated[
    Any, WithJsonSchema({"type": "object", "description": "A guesser's reply to `blind`'s paper"})
]
Comments = Annotated[Any, WithJsonSchema({"type": "array", "items": _schema("comment")})]
Suggestions = Annotated[Any, WithJsonSchema({"type": "array", "items": _schema("suggestion")})]

ItemId = Annotated[str, Field(description="Such as c1, s2, or z1:q3 for a question")]
ItemIds = Annotated[list[str], Field(min_length=1)]
Paths = Annotated[tuple[str, ...], Field(description="Only these files or folders")]
Directory = Annotated[
    str, Field(description="A folder of the repository, if it is not where this server started")
]
ReviewId = Annotated[str, Field(description="A review's id, if not the one in hand")]
