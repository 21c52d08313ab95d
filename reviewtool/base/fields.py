"""The pydantic base model and field types for all submitted and stored JSON."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Struct
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    ValidationInfo,
)
from pydantic_core import CoreSchema, core_schema

# The pydantic validation context for JSON that is read back from disk. It turns off the checks on
# new input, so that a stricter check in a later release cannot reject data saved earlier.
STORED = {"stored": True}


class Model(BaseModel):
    # `defer_build` speeds up start-up: each model's validator is built when it is first used.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def is_stored(info: ValidationInfo) -> bool:
    return info.context is STORED


def when_sent(rule: Callable[[Any], None]) -> AfterValidator:
    """Make a validator that runs `rule` on submitted values only, and not on stored ones."""

    def check(value: Any, info: ValidationInfo) -> Any:
        if not is_stored(info):
            rule(value)
        return value

    return AfterValidator(check)


class AtMost(Struct, frozen=True):
    """A maximum length or value for submitted input, which also appears in the JSON Schema."""

    most: int

    def _check(self, value: object, info: ValidationInfo) -> object:
        if is_stored(info):
            return value
        if isinstance(value, str) and len(value) > self.most:
            raise ValueError(f"must have at most {self.most} characters")
        if isinstance(value, tuple) and len(value) > self.most:
            raise ValueError(f"give at most {self.most}, not {len(value)}")
        if isinstance(value, int) and value > self.most:
            raise ValueError(f"must be less than or equal to {self.most}")
        return value

    def __get_pydantic_core_schema__(self, type: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_after_validator_function(self._check, handler(type))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> Any:
        stated = handler(schema)
        name = {"string": "maxLength", "array": "maxItems"}.get(stated["type"], "maximum")
        return {**stated, name: self.most}


def keyword(value: Any) -> Any:
    if isinstance(value, str):
        return "-".join(value.lower().replace("_", " ").split())
    return value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


# A validator that normalises case and separators, so "Change_Type" is read as "change-type".
AnySpelling = BeforeValidator(keyword)
Integer = Annotated[int, BeforeValidator(_not_boolean)]
