"""How to run Claude Code, Codex and Gemini CLI with their tools off, and read what they print."""

import json
import re
import shlex
from contextlib import suppress
from typing import Any

from reviewtool.llm.backends.backend import Trace, count, cut_off, dig, total
from reviewtool.llm.backends.program import Complaint, Program

# These programs attach the file that "@path" names, tools or no tools. They run in an empty
# folder, so only a path that leads out of it needs escaping.
_FILE_MENTION = re.compile(r"""(?<![\w\\'"])@(?=["']?(?:[~/]|\S{0,200}\.\.))""")
_DENY_EVERY_TOOL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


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


PRESETS = {
    "claude": Program(
        shlex.split(
            "claude -p --safe-mode --tools '' --strict-mcp-config --permission-mode dontAsk "
            "--no-session-persistence --output-format json --json-schema {schema}"
        ),
        read=_read_claude,
        escape=_without_mentions,
        sign_in="Run `claude auth login`",
    ),
    "codex": Program(
        shlex.split(
            "codex exec --sandbox read-only --ephemeral --skip-git-repo-check --ignore-user-config "
            "-c features.shell_tool=false -c 'web_search=\"disabled\"' "
            "--json --output-schema {schema_file} -"
        ),
        read=_read_codex,
        sign_in="Run `codex login`",
    ),
    "gemini": Program(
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
        sign_in="Run `gemini` and sign in",
    ),
}
