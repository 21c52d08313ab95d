"""Parses and validates the JSON that an agent submits, tolerating quirks such as a code fence."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.text import decode_text
from reviewtool.records.problems import describe

M = TypeVar("M", bound=BaseModel)

_FENCE = re.compile(r"^[ \t]*+(?:```++|~~~++)[ \t]*+\w*+[ \t]*+$", re.MULTILINE)
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_payload(data: bytes) -> list[Any]:
    """Parse a JSON object, a JSON array or JSON Lines into a list of values."""
    if len(data) > limits.PAYLOAD_BYTES:
        raise BadInput(f"The payload is over {limits.PAYLOAD_BYTES:,} bytes. Send it in parts.")
    values = list(_values(_unfenced(decode_text(data, "The payload"))))
    items = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if not items:
        raise BadInput("The payload is empty. Pipe JSON in with --file -, or name a file.")
    _check_shape(items, depth=0)
    return items


def only_item(items: list[Any], noun: str) -> Any:
    if len(items) != 1:
        raise BadInput(f"The payload holds {len(items)} values. Send one {noun} as one object.")
    return items[0]


def validate(model: type[M], given: Any, noun: str) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise refusal(noun, describe(error, given, model)) from None


def validate_each(model: type[M], items: list[Any], noun: str) -> tuple[dict[int, M], list[str]]:
    """Validate each item. Return the valid ones by index, and the problems of the rest."""
    if not 1 <= len(items) <= limits.ITEMS_PER_SUBMISSION:
        raise BadInput(f"Send 1 to {limits.ITEMS_PER_SUBMISSION:,} {noun}s at a time.")
    valid, problems = {}, []
    for index, item in enumerate(items):
        try:
            valid[index] = model.model_validate(item)
        except ValidationError as error:
            problems += [f"{noun} {index + 1}: {line}" for line in describe(error, item, model)]
        if len(problems) > limits.LISTED_PROBLEMS:
            return valid, [*problems, f"the {noun}s after these were not checked"]
    return valid, problems


def refusal(noun: str, problems: list[str]) -> BadInput:
    return BadInput(f"The {noun} was refused, and nothing was stored. Mend and resend:", problems)


def _unfenced(text: str) -> str:
    """Return the text inside a Markdown code fence, if any, padded to keep its line numbers."""
    # A fence is a line of its own, so it cannot be inside a JSON string, which has no line breaks.
    fences = list(_FENCE.finditer(text))
    if not fences:
        return text
    if len(fences) > 2 or text.lstrip().startswith(("{", "[")):
        raise BadInput("The payload has JSON outside one code fence. Send the JSON alone.")
    start, end = fences[0].end(), fences[1].start() if len(fences) == 2 else len(text)
    return "\n" * text.count("\n", 0, start) + text[start:end]


def _values(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_no_constant)
    position = 0
    while start := _NOT_SPACE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise BadInput(
                f"The payload is not JSON: {error.msg.removesuffix(' at')} at line {error.lineno}, "
                f"column {error.colno}.{_likely_cause(text, error.pos)}"
            ) from None
        except RecursionError:
            raise _too_deep() from None
        except ValueError:
            raise BadInput("The payload holds a number too long to read.") from None
        yield value


def _likely_cause(text: str, position: int) -> str:
    here = text[position : position + 1]
    if not text[position:].strip():
        return " It ends too soon: was it cut off?"
    if here in "“”‘’'":
        return ' Use straight double quotes (").'
    if here == "," or (here in "]}" and text[:position].rstrip().endswith(",")):
        return " Remove the stray comma."
    if here in "/#":
        return " JSON has no comments."
    if here in "\n\t":
        return " Inside a string, write a line break as \\n and a tab as \\t."
    return ""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields and fields[name] != value:
            raise BadInput(f"One object gives {name!r:.64} twice, with different values. Keep one.")
        fields[name] = value
    # Drop the nulls that models write for omitted fields. A null `file` means the whole change.
    return {name: value for name, value in fields.items() if value is not None or name == "file"}


def _no_constant(name: str) -> None:
    raise BadInput(f"The payload holds {name}, which is not JSON. Give a number.")


def _check_shape(value: Any, depth: int) -> None:
    if depth > limits.NESTING:
        raise _too_deep()
    if isinstance(value, str) and _SURROGATE.search(value):
        raise BadInput("The payload holds half of a surrogate pair. Send whole characters.")
    if isinstance(value, dict | list):
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_shape(child, depth + 1)


def _too_deep() -> BadInput:
    return BadInput(f"The payload nests more than {limits.NESTING} levels deep. Flatten it.")
