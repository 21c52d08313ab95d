"""Loads and validates the user's config.toml. Settings are never read from a repository."""

import shlex
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from reviewtool.base.errors import BadInput
from reviewtool.base.fields import Integer, Model
from reviewtool.base.text import decode_text
from reviewtool.base.user_folder import config_folder

_MAX_BYTES = 200_000
_KEY_NAMES = ("key", "api_key", "apikey", "token", "password", "secret")
_PLAIN_WORDS = {
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "string_type": "must be text in quotes",
    "string_too_short": "must not be empty",
    "too_short": "must not be empty",
    "bool_parsing": "must be true or false",
    "tuple_type": "must be a list",
    "string_pattern_mismatch": "must be the name of an environment variable, not the key itself",
}


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url or " " in url or not url.isprintable():
        raise ValueError("must be a URL that starts with http:// or https://")
    if parts.username or parts.password:
        raise ValueError("must not hold a user name or password")
    return url


def _words(command: Any) -> Any:
    return shlex.split(command) if isinstance(command, str) else command


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


Name = Annotated[str, Field(min_length=1, max_length=500), BeforeValidator(_trimmed)]
Url = Annotated[Name, AfterValidator(_checked_url)]
Command = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_words)]


class AgentSettings(Model):
    """The settings of one model. Without `command` or `url`, they adjust a built-in preset."""

    command: Command | None = None
    url: Url | None = None
    model: Name | None = None
    key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    timeout: float = Field(default=300, gt=0, le=86_400)  # seconds for one call to the model
    # The maximum number of characters of the diff to put in one prompt.
    budget: Annotated[Integer, Field(ge=1_000)] | None = None
    parameters: dict[str, JsonValue] = Field(default_factory=dict)  # extra request body fields

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.command and (self.url or self.key_env or self.parameters):
            raise ValueError("give command, or url with its key_env and parameters, but not both")
        return self


class Limits(Model):
    calls_per_hour: Integer = Field(default=30, ge=1)
    # The most model calls about any one quiz question, comment or request in five minutes.
    calls_per_question: Integer = Field(default=5, ge=1)
    drafts: Integer = Field(default=3, ge=1, le=10)


class FeedbackSettings(Model):
    collector: Url | None = None


class Config(Model):
    agent: Name | None = None
    model: Name | None = None
    blind_check: bool = True  # drop quiz questions that a model can guess without the code
    agents: dict[str, AgentSettings] = Field(default_factory=dict)
    limits: Limits = Field(default_factory=Limits.model_construct)
    feedback: FeedbackSettings = Field(default_factory=FeedbackSettings.model_construct)


_TABLES: dict[str, type[Model]] = {
    "": Config,
    "agents": AgentSettings,
    "limits": Limits,
    "feedback": FeedbackSettings,
}


def config_path() -> Path:
    return config_folder() / "config.toml"


def load_config() -> Config:
    path = config_path()
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return Config.model_construct()  # skips building a validator, which slows a launch
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Mend or remove it.") from None
    if len(data) > _MAX_BYTES:
        raise BadInput(f"{path} is over {_MAX_BYTES:,} bytes. Keep only settings in it.")
    text = decode_text(data, str(path))
    try:
        return Config.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML: {error}. {_likely_cause(text, error)}") from None
    except ValidationError as error:
        raise BadInput(f"{path} needs mending:", map(_problem, error.errors())) from None


def _likely_cause(text: str, error: Exception) -> str:
    if any(quote in text for quote in "“”‘’"):
        return 'Use straight double quotes (").'
    if "```" in text:
        return "Remove the Markdown fence."
    if "\xa0" in text:
        return "Replace its no-break spaces with plain ones."
    if "\\" in str(error) or "hex value" in str(error):
        return "Put text that holds a backslash in single quotes."
    return 'Each setting is written as name = "value".'


def _problem(details: ErrorDetails) -> str:
    """Return the message for one validation error, without the value, which may be an API key."""
    path = [str(step)[:64] for step in details["loc"]]
    if details["type"] == "extra_forbidden":
        message = _unknown_key(path[-1], path[0] if len(path) > 1 else "")
    elif path == ["agent"] and isinstance(details["input"], dict):
        message = "must be a name in quotes; did you mean [agents.NAME]?"
    else:
        message = _PLAIN_WORDS.get(details["type"]) or details["msg"]
    message = message.removeprefix("Value error, ").replace("Input should be", "must be")
    return f"{'.'.join(path)}: {message}"


def _unknown_key(name: str, table: str) -> str:
    name = name.lower().replace("-", "_")
    known = list(_TABLES[table].model_fields)
    if name in _KEY_NAMES:
        return "keys are never stored; put it in an environment variable and name that in key_env"
    homes = [other for other, model in _TABLES.items() if name in model.model_fields]
    if homes and table not in homes:
        header = "agents.NAME" if homes[0] == "agents" else homes[0]
        return f"belongs under [{header}]" if header else "belongs above the first [table]"
    if nearest := get_close_matches(name, known, 1):
        return f"is not a setting; did you mean {nearest[0]}?"
    return f"is not a setting; the settings here are {', '.join(known)}"
