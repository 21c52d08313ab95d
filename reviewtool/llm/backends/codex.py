"""Runs Codex with no tools, and refuses to run it if it would still offer one."""

import json
import os
import shlex
import threading
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from reviewtool.llm.backends.backend import (
    POLL_SECONDS,
    Interrupted,
    ModelFailure,
    Prompt,
    Trace,
    count,
    dig,
    parsed,
)
from reviewtool.llm.backends.program import Program, ProgramError

# The Codex features to disable. Codex has no single switch that turns off all its tools.
_FEATURES = (
    *("shell_tool", "unified_exec", "apps", "plugins", "multi_agent", "hooks", "goals"),
    *("view_image", "image_generation", "browser_use", "computer_use", "sleep_tool"),
)
_SETTINGS = (
    *(f"features.{name}=false" for name in _FEATURES),
    'web_search="disabled"',
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
)
# Fields to override in each entry of Codex's model catalog, so that no model is given tools.
_NO_TOOLS: dict[str, Any] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_WAY_OUT = "Name another agent with --agent, or give Codex a `command` of your own in config.toml."


class Codex(Program, frozen=True):
    def complete(self, prompt: Prompt, trace: Trace, check_cancelled: Callable[[], None]) -> str:
        confined = self._with_toolless_catalog(check_cancelled)
        # Codex ignores settings it does not know, so check in a dry run that its tools are off.
        request = confined._trial_request(prompt.schema, check_cancelled)
        if tools := sorted(set(_tools_in(request))):
            raise ModelFailure(
                "error",
                f"This release of codex offers its model tools that reviewtool cannot turn off "
                f"({', '.join(tools):.200}), so your change was not sent to it. {_WAY_OUT}",
            )
        return Program.complete(confined, prompt, trace, check_cancelled)

    def with_settings(self, *settings: str) -> Self:
        options = [part for each in settings for part in ("-c", each)]
        return replace(self, arguments=[*self.arguments[:-1], *options, self.arguments[-1]])

    def _with_toolless_catalog(self, check_cancelled: Callable[[], None]) -> Self:
        lister = Program([self.arguments[0], "debug", "models"])
        try:
            catalog = parsed(lister.complete(Prompt("", "", {}), Trace(), check_cancelled))
            catalog["models"] = [model | _NO_TOOLS for model in catalog["models"]]
        except (ModelFailure, LookupError, TypeError):
            return self  # older Codex releases have no model catalog
        with_file = replace(self, files={"catalog.json": json.dumps(catalog)})
        return with_file.with_settings("model_catalog_json={catalog.json}")

    def _trial_request(self, schema: dict[str, Any], check_cancelled: Callable[[], None]) -> Any:
        """Point Codex at a local dummy server, and return the request that it sends there."""

        def until_heard() -> None:
            check_cancelled()
            if listener.requests:
                raise Interrupted

        with _TrialServer() as listener:
            url = f"http://127.0.0.1:{listener.server_port}"
            trial = replace(self, environment={"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"})
            trial = trial.with_settings(
                'model_provider="trial"',
                f'model_providers.trial={{name="trial",base_url="{url}",wire_api="responses"}}',
            )
            threading.Thread(target=listener.serve_forever, args=(POLL_SECONDS,)).start()
            try:
                Program.complete(trial, Prompt("Say nothing.", "", schema), Trace(), until_heard)
            except (Interrupted, ModelFailure):
                if not listener.requests:
                    raise
            finally:
                listener.shutdown()
        if not listener.requests or not dig(listener.requests[0], "input"):
            raise ModelFailure(
                "error",
                f"reviewtool could not check that codex has its tools off, so your change was not "
                f"sent to it. {_WAY_OUT}",
            )
        return listener.requests[0]


class _TrialServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        self.requests: list[Any] = []
        heard = self.requests.append

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                heard(parsed(body.decode(errors="replace")))

            def log_message(self, *_: Any) -> None:
                pass

        super().__init__(("127.0.0.1", 0), Handler)


def _tools_in(request: Any) -> Iterator[str]:
    for holder in (request, *(dig(request, "input") or ())):
        for tool in dig(holder, "tools") or ():
            if dig(tool, "type") == "namespace":
                yield from _tools_in(tool)
            else:
                yield str(dig(tool, "name") or dig(tool, "type"))


def _read(output: str, trace: Trace) -> str:
    reply, complaint = "", None
    for event in map(parsed, output.split("\n")):
        if dig(event, "type") == "item.completed" and dig(event, "item", "type") == "agent_message":
            reply = str(dig(event, "item", "text"))
        elif dig(event, "type") == "turn.completed":
            complaint = None  # the turn succeeded, so ignore its earlier errors
            trace.input_tokens = count(dig(event, "usage", "input_tokens"))
            trace.output_tokens = count(dig(event, "usage", "output_tokens"))
        elif dig(event, "type") in ("error", "turn.failed"):
            complaint = dig(event, "message") or dig(event, "error", "message")
    if complaint:
        raise ProgramError(complaint)
    return reply


def _login_store() -> list[str]:
    """Return the setting for where Codex keeps its login, which --ignore-user-config would drop."""
    name, home = "cli_auth_credentials_store", os.environ.get("CODEX_HOME") or "~/.codex"
    with suppress(OSError, ValueError, KeyError):
        store = tomllib.loads(Path(home, "config.toml").expanduser().read_text("utf-8"))[name]
        return [f"{name}={json.dumps(str(store))}"]
    return []


def codex() -> Codex:
    command = (
        "codex exec --sandbox read-only --ephemeral --skip-git-repo-check --ignore-user-config "
        "--json --output-schema {schema_file} -"
    )
    program = Codex(shlex.split(command), read=_read, sign_in="Run `codex login`")
    return program.with_settings(*_SETTINGS, *_login_store())
