"""The base model and field types of everything that is submitted or stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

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

# The validation context of a record that is read back. It is checked for its shape alone, so that a
# rule which is tightened later hides nothing, and a costly one is paid once.
STORED = {"stored": True}


class Model(BaseModel):
    # Deferred, so that a command builds only the validators that it uses.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def is_stored(info: ValidationInfo) -> bool:
    return info.context is STORED


def when_sent(rule: Callable[[Any], None]) -> AfterValidator:
    """A rule for what is submitted. It raises ValueError."""

    def check(value: Any, info: ValidationInfo) -> Any:
        if not is_stored(info):
            rule(value)
        return value

    return AfterValidator(check)


@dataclass(frozen=True)
class AtMost:
    """A limit on a submitted text, list or number, which the JSON Schema states."""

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


# Lets "Change_Type" stand for "change-type".
AnySpelling = BeforeValidator(keyword)
Integer = Annotated[int, BeforeValidator(_not_boolean)]
