"""The base model and field types of everything that is submitted or stored."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Model(BaseModel):
    # Deferred, so that a command builds only the validators that it uses.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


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
