"""Adds or removes reviewtool's hooks in each coding agent's settings, keeping other settings."""

import json
import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewtool.base.errors import ReviewError
from reviewtool.hooks.event import EVENTS

Json = dict[str, Any]

# The timeout of hooks that wait for the reviewer. It must stay under 24 days, the limit of a
# JavaScript timer.
_LONG_SECONDS = 21 * 24 * 3600
# Claude Code's settings for a hook that waits in the background. Without `async`, `claude -p` would
# not exit until the hook did.
_IN_BACKGROUND = {
    "async": True,
    "asyncRewake": True,
    "timeout": _LONG_SECONDS,
    # Without these two texts, Claude Code would present the wake-up to the user as "Stop hook
    # feedback", and to the model as a "blocking error".
    "rewakeSummary": "The reviewer needs the agent",
    "rewakeMessage": "From the review page:",
}
_MAY_RUN_SERVE = "Bash|run_shell_command|.*reviewtool.*serve"
_OURS = re.compile(r"reviewtool'? hook (claude|codex|gemini|cursor)\b")
_PROGRAMS = {"cursor": ("cursor", "cursor-agent")}


def home_of(agent: str) -> Path:
    if agent == "gemini":
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}.get(agent, "")
    return Path(os.environ.get(variable) or Path.home() / f".{agent}")


def settings_file(agent: str) -> Path:
    """The agent's hook settings file. For Claude Code it is in the reviewtool skill's folder."""
    names = {"claude": "skills/reviewtool/hooks/hooks.json", "gemini": "settings.json"}
    return home_of(agent) / names.get(agent, "hooks.json")


def is_present(agent: str) -> bool:
    return home_of(agent).is_dir() or any(map(shutil.which, _PROGRAMS.get(agent, (agent,))))


def installed_events(agent: str) -> set[str]:
    with suppress(ReviewError):
        hooks = read_settings(agent).get("hooks", {})
        return {event for event in EVENTS[agent] if _OURS.search(json.dumps(hooks.get(event)))}
    return set()


def read_settings(agent: str) -> Json:
    file = settings_file(agent)
    try:
        settings = json.loads(file.read_bytes().strip() or b"{}")
        hooks = settings.get("hooks", {})
        if not all(isinstance(hooks.get(event, []), list) for event in EVENTS[agent]):
            raise ValueError("an event's hooks are not a list")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, AttributeError) as error:
        why = "it is not laid out as settings are" if isinstance(error, AttributeError) else error
        raise ReviewError(
            f"{file} cannot be read as JSON ({why}), so nothing was changed. Mend it and take out "
            "any comments, or use --no-hooks."
        ) from None
    return dict(settings)


def with_hooks(agent: str, settings: Json, *, plans: bool) -> Json:
    ours = _entries(agent, plans)
    return _replaced(agent, {"version": 1, **settings} if agent == "cursor" else settings, ours)


def without_hooks(agent: str, settings: Json) -> Json:
    rest = _replaced(agent, settings, {})
    return {} if rest == {"version": 1} != settings else rest


def _replaced(agent: str, settings: Json, ours: dict[str, Json]) -> Json:
    """Returns the agent's settings, with reviewtool's hook entries replaced by those in `ours`.

    An entry keeps its index, since Codex remembers by position which hooks the user has trusted.
    """
    hooks = dict(settings.get("hooks", {}))
    for event in EVENTS[agent]:
        before = hooks.get(event, [])
        others = [_without_ours(entry) for entry in before]
        place = others.index(None) if None in others else len(others)
        entries = [entry for entry in others if entry is not None]
        entries[place:place] = [ours[event]] if event in ours else []
        if entries:
            hooks[event] = entries
        elif before:
            del hooks[event]
    if hooks == settings.get("hooks", {}):
        return settings
    return {**settings, "hooks": hooks} if hooks else _without(settings, "hooks")


def _without_ours(entry: Any) -> Any:
    """Removes reviewtool's hooks from one settings entry. Returns None if no hook is left in it."""
    if not (isinstance(entry, dict) and _OURS.search(json.dumps(entry))):
        return entry
    kept = [hook for hook in entry.get("hooks", []) if not _OURS.search(json.dumps(hook))]
    return {**entry, "hooks": kept} if kept else None


def _without(fields: Json, name: str) -> Json:
    return {key: value for key, value in fields.items() if key != name}


def _entries(agent: str, plans: bool) -> dict[str, Json]:
    command, entries = _command(agent), {}
    for event, kind in EVENTS[agent].items():
        hook: Json = {"type": "command", "command": command}
        if agent == "gemini":
            # Without a name, Gemini CLI displays the whole command while it runs.
            hook["name"] = "reviewtool"
        group: Json = {"hooks": [hook]}
        if agent == "cursor":
            group = {"command": command}
        elif kind == "tool":
            group["matcher"] = _MAY_RUN_SERVE + "|ExitPlanMode" * (plans and agent == "claude")
        elif kind == "plan":
            group["matcher"], hook["timeout"] = "ExitPlanMode", _LONG_SECONDS
        elif agent == "claude" and kind in ("stop", "abort"):
            hook |= _IN_BACKGROUND
        elif agent == "claude" and kind != "end":
            # Also start the background hook that waits for the reviewer, since no Stop event fires
            # when a conversation is resumed or interrupted.
            group["hooks"].append({**hook, "command": f"{command} --wait", **_IN_BACKGROUND})
        if plans or kind != "plan":
            entries[event] = group
    return entries


def _command(agent: str) -> str:
    """Returns the hook's shell command, which does nothing if reviewtool has been uninstalled.

    It uses reviewtool's full path, so that a project's PATH cannot substitute another program.
    """
    places = (sys.argv[0], Path(sys.executable).parent / "reviewtool", shutil.which("reviewtool"))
    for program in (Path(place).absolute() for place in places if place):
        if program.name == "reviewtool" and program.is_file():
            quoted = shlex.quote(str(program))
            return f"test ! -x {quoted} || exec {quoted} hook {agent}"
    raise ReviewError(
        "Hooks need the `reviewtool` command, which is not installed. Install it with pipx, or "
        "use --no-hooks."
    )
