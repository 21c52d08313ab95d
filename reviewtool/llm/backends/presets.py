"""How to run Claude Code and Gemini CLI with their tools off, and read what they print."""

import json
import os
import re
import shlex
from pathlib import Path

from reviewtool.llm.backends.backend import Trace, count, cut_off, dig, parsed, total
from reviewtool.llm.backends.codex import codex
from reviewtool.llm.backends.program import Program, ProgramError

_DENY_EVERY_TOOL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_GEMINI_SIGN_IN = (
    *("settings.json", ".env", "installation_id"),
    *("oauth_creds.json", "google_accounts.json", "gemini-credentials.json"),
)


def _read_claude(output: str, trace: Trace) -> str:
    result = parsed(output)
    # With its `verbose` setting on, Claude Code prints a list of messages, with the result last.
    if isinstance(result, list):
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
        raise ProgramError(result.get("result") or result.get("errors") or result.get("subtype"))
    structured = result.get("structured_output")
    return str(result.get("result") or "") if structured is None else json.dumps(structured)


def _read_gemini(output: str, trace: Trace) -> str:
    result = parsed(output)
    if not isinstance(result, dict):
        return output
    if isinstance(models := dig(result, "stats", "models"), dict):
        trace.input_tokens = total(dig(each, "tokens", "prompt") for each in models.values())
        trace.output_tokens = total(dig(each, "tokens", "candidates") for each in models.values())
    if result.get("error"):
        raise ProgramError(dig(result, "error", "message") or result["error"])
    # The prompt had each "@" escaped with a backslash, which the model may repeat. Remove those.
    return re.sub(r"\\{1,2}@", "@", str(result.get("response") or ""))


def _claude() -> Program:
    return Program(
        shlex.split(
            "claude -p --safe-mode --tools '' --permission-mode dontAsk "
            "--no-session-persistence --output-format json --json-schema {schema}"
        ),
        read=_read_claude,
        # Stop Claude Code from attaching any file that the prompt mentions as "@path".
        environment={"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"},
        sign_in="Run `claude auth login`",
    )


def _gemini() -> Program:
    return Program(
        shlex.split(
            "gemini --output-format json --approval-mode default --extensions none "
            "--policy {policy.toml} --allowed-mcp-server-names none "
            "-p 'Reply with the JSON object that is asked for above.'"
        ),
        read=_read_gemini,
        # Gemini takes an unescaped "@" as a file to attach or a sub-agent to call.
        escape=lambda text: text.replace("@", r"\@"),
        files={"policy.toml": _DENY_EVERY_TOOL},
        prepare=_make_gemini_home,
        # Trust the empty working folder, or headless Gemini refuses to run in it.
        environment={"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_HOME": "{folder}"},
        sign_in="Export GEMINI_API_KEY and start reviewtool again, or run `gemini` and sign in",
    )


def _make_gemini_home(folder: Path, workplace: Path) -> None:
    """Set up a temporary Gemini CLI home that links only to the user's settings and login.

    Gemini then reads no GEMINI.md, runs no hooks, and saves no prompt in the user's own home.
    """
    usual = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    (folder / ".gemini").mkdir()
    for name in _GEMINI_SIGN_IN:
        if (usual / name).exists():
            (folder / ".gemini" / name).symlink_to(usual / name)
    (workplace / ".gemini").mkdir()
    (workplace / ".gemini" / "settings.json").write_text('{"hooksConfig": {"enabled": false}}')


PRESETS = {"claude": _claude, "codex": codex, "gemini": _gemini}
