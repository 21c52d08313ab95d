"""How to run Claude Code, Codex and Gemini CLI with their tools off, and read what they print."""

import json
import os
import re
import shlex
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewtool.base.user_folder import state_folder
from reviewtool.llm.backends.backend import Trace, count, cut_off, dig, total
from reviewtool.llm.backends.program import Complaint, Program

# These programs attach the file that "@path" names, tools or no tools. They run in an empty
# folder, so only a path that leads out of it needs escaping.
_FILE_MENTION = re.compile(r"""(?<![\w\\'"])@(?=["']?(?:[~/]|\S{0,200}\.\.))""")
_DENY_EVERY_TOOL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
# Those that are on by default and give the model a tool. Codex has no one switch for them all.
_CODEX_FEATURES = (
    *("shell_tool", "unified_exec", "apps", "plugins", "multi_agent", "hooks"),
    *("view_image", "image_generation", "browser_use", "computer_use"),
)


def _without_mentions(text: str) -> str:
    return _FILE_MENTION.sub(r"\\@", text)


def _parsed(text: str) -> Any:
    """Skips any notice that is printed before the JSON."""
    start = re.search(r"(?m)^(?:\{|\[\s*\{)", text)
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(text, start.start())[0] if start else None
    return None


def _read_claude(output: str, trace: Trace) -> str:
    result = _parsed(output)
    if isinstance(result, list):  # with `verbose` set, it prints every message
        result = result[-1]
    if not isinstance(result, dict):
        return output
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    trace.input_tokens = total(dig(result, "usage", name) for name in inputs)
    trace.output_tokens = count(dig(result, "usage", "output_tokens"))
    trace.http_status = count(result.get("api_error_status"))
    if result.get("stop_reason") == "max_tokens":
        raise cut_off("claude")
    if result.get("is_error"):
        raise Complaint(result.get("result") or result.get("errors") or result.get("subtype"))
    structured = result.get("structured_output")
    return str(result.get("result") or "") if structured is None else json.dumps(structured)


def _read_codex(output: str, trace: Trace) -> str:
    reply, complaint = "", None
    for event in map(_parsed, output.split("\n")):
        if dig(event, "type") == "item.completed" and dig(event, "item", "type") == "agent_message":
            reply = str(dig(event, "item", "text"))
        elif dig(event, "type") == "turn.completed":
            complaint = None  # it recovered from any error before this
            trace.input_tokens = count(dig(event, "usage", "input_tokens"))
            trace.output_tokens = count(dig(event, "usage", "output_tokens"))
        elif dig(event, "type") in ("error", "turn.failed"):
            complaint = dig(event, "message") or dig(event, "error", "message")
    if complaint:
        raise Complaint(complaint)
    return reply


def _read_gemini(output: str, trace: Trace) -> str:
    result = _parsed(output)
    if not isinstance(result, dict):
        return output
    if isinstance(models := dig(result, "stats", "models"), dict):
        trace.input_tokens = total(dig(each, "tokens", "prompt") for each in models.values())
        trace.output_tokens = total(dig(each, "tokens", "candidates") for each in models.values())
    if result.get("error"):
        raise Complaint(dig(result, "error", "message") or result["error"])
    return str(result.get("response") or "")


def _claude() -> Program:
    return Program(
        shlex.split(
            "claude -p --safe-mode --tools '' --strict-mcp-config --permission-mode dontAsk "
            "--no-session-persistence --output-format json --json-schema {schema}"
        ),
        read=_read_claude,
        escape=_without_mentions,
        sign_in="Run `claude auth login`",
    )


def _codex() -> Program:
    settings = [f"features.{name}=false" for name in _CODEX_FEATURES]
    settings += ['web_search="disabled"', *_codex_login_store()]
    return Program(
        shlex.split(
            "codex exec --sandbox read-only --ephemeral --skip-git-repo-check --ignore-user-config "
            + "".join(f"-c {shlex.quote(each)} " for each in settings)
            + "--json --output-schema {schema_file} -"
        ),
        read=_read_codex,
        sign_in="Run `codex login`",
    )


def _codex_login_store() -> list[str]:
    """With the user's config ignored, Codex would not look for a login in the system's keyring."""
    name, home = "cli_auth_credentials_store", os.environ.get("CODEX_HOME") or "~/.codex"
    with suppress(OSError, ValueError, KeyError):
        store = tomllib.loads(Path(home, "config.toml").expanduser().read_text("utf-8"))[name]
        return [f"{name}={json.dumps(str(store))}"]
    return []


def _gemini() -> Program:
    return Program(
        shlex.split(
            "gemini --output-format json --approval-mode default --extensions none "
            "--policy {policy.toml} --allowed-mcp-server-names none "
            "-p 'Reply with the JSON object that is asked for above.'"
        ),
        read=_read_gemini,
        escape=_without_mentions,
        files={"policy.toml": _DENY_EVERY_TOOL},
        # Run headless, it refuses a folder that it has not been told to trust, even an empty one.
        environment={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
        # It saves each prompt, and lists and clears those only by the folder that it ran in.
        workplace=state_folder() / "gemini",
        sign_in="Export GEMINI_API_KEY and start reviewtool again, or run `gemini` and sign in",
    )


PRESETS = {"claude": _claude, "codex": _codex, "gemini": _gemini}
