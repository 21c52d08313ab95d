"""Builds the model back end that the user named with --agent or in config.toml."""

from difflib import get_close_matches

from httpx import InvalidURL
from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.config import AgentSettings, Config, Limits, config_path
from reviewtool.base.errors import BadInput
from reviewtool.llm.backends.backend import Backend
from reviewtool.llm.backends.endpoint import ChatEndpoint, base_url
from reviewtool.llm.backends.ollama import OLLAMA_PORT, Ollama
from reviewtool.llm.backends.presets import PRESETS
from reviewtool.llm.backends.program import Program

_ENDPOINTS = {"ollama": f"http://127.0.0.1:{OLLAMA_PORT}"}
# The display name of a model that was given as a URL. The URL itself could be private.
_BY_URL = "endpoint"
# The default number of characters of the change to send to a command-line model.
_PROGRAM_BUDGET = 120_000
_ENDPOINT_BUDGET = 24_000


class Agent(Struct, frozen=True):
    name: str
    model: str | None
    backend: Backend
    timeout: float
    budget: int
    limits: Limits
    blind_check: bool
    table: str  # names the model's table in config.toml, for error messages

    @property
    def label(self) -> str:
        return f"{self.name} · {self.model}" if self.model else self.name

    @property
    def url(self) -> str | None:
        return str(base_url(self.backend.url)) if isinstance(self.backend, ChatEndpoint) else None


def choose_agent(config: Config, name: str, model: str | None) -> Agent:
    name, settings = _settings(config, name)
    # The default `model` in config.toml applies only if the default `agent` is the one chosen.
    usual = config.agent is None or _settings(config, config.agent) == (name, settings)
    model = model or (config.model if usual else None) or settings.model
    if model and model.startswith("-"):
        raise BadInput(f"{model!r:.80} is not a model's name.")
    table = f"[agents.{name}] in config.toml"
    if name == _BY_URL and config.agents.get(name) is not settings:
        table = "an [agents.NAME] with this `url` in config.toml"
    backend = _backend(name, settings, model, table)
    budget = _ENDPOINT_BUDGET if isinstance(backend, ChatEndpoint) else _PROGRAM_BUDGET
    budget = settings.budget or budget
    return Agent(
        name, model, backend, settings.timeout, budget, config.limits, config.blind_check, table
    )


def _settings(config: Config, name: str) -> tuple[str, AgentSettings]:
    if "://" in name:
        return _settings_of_url(config, name)
    known = {each.lower(): each for each in [*PRESETS, *_ENDPOINTS, *config.agents]}
    if found := name if name in config.agents else known.get(name.lower()):
        return found, config.agents.get(found, AgentSettings())
    nearest = get_close_matches(name.lower(), known, 1)
    guess = f" Did you mean {known[nearest[0]]}?" if nearest else ""
    raise BadInput(
        f"There is no agent named {name!r:.80}.{guess} Name one of {', '.join(known.values())}, "
        f"give an endpoint's URL, or add [agents.NAME] to {config_path()}."
    )


def _settings_of_url(config: Config, given: str) -> tuple[str, AgentSettings]:
    try:
        url = base_url(AgentSettings(url=given).url or "")
    except (ValueError, InvalidURL):
        raise BadInput("An agent's URL is http(s)://HOST/PATH, with no password.") from None
    for name, settings in config.agents.items():
        if settings.url and base_url(settings.url) == url:
            return name, settings
    shared = config.agents.get(_BY_URL)
    if shared is None or shared.url or shared.command:
        shared = AgentSettings()
    if shared.key_env:
        raise BadInput(
            f"A key is sent only to the `url` beside it. Add one to [agents.{_BY_URL}] in "
            f"{config_path()}."
        )
    return _BY_URL, shared.model_copy(update={"url": str(url)})


def _backend(name: str, settings: AgentSettings, model: str | None, table: str) -> Backend:
    where = f"[agents.{name}] in {config_path()}"
    no_model = BadInput(f"{name} needs a model. Pass --model, or set `model` under {where}.")
    if settings.command:
        takes_model = any("{model}" in argument for argument in settings.command)
        if takes_model and not model:
            raise no_model
        if model and not takes_model:
            raise BadInput(f"The command under {where} has no {{model}} to put {model} in. Add it.")
        return Program(settings.command, model)
    if url := settings.url or _ENDPOINTS.get(name.lower()):
        is_ollama = name.lower() == "ollama" or base_url(url).port == OLLAMA_PORT
        if is_ollama and not model:
            raise no_model
        kind = Ollama if is_ollama else ChatEndpoint
        return kind(url, model, settings.key_env, settings.parameters, table)
    if name.lower() not in PRESETS or settings.key_env or settings.parameters:
        raise BadInput(f"{where} needs a `command` or a `url`.")
    preset = PRESETS[name.lower()]()
    *first, last = preset.arguments
    if not model:
        return preset
    # A final "-" tells the program to read stdin, and must stay last.
    option = ["--model", "{model}"]
    arguments = [*first, *option, last] if last == "-" else [*first, last, *option]
    return replace(preset, arguments=arguments, model=model)
