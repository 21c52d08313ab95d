"""Parses the event that an agent sends to a hook, and writes replies in that agent's format.

Every hook loads this module, so it avoids `pathlib` and `typing`, which are slow to import.
"""

import json
import os

_SESSION = {"SessionStart": "start", "SessionEnd": "end"}
_TURN = {"UserPromptSubmit": "prompt", "PostToolUse": "tool", "Stop": "stop"}
# Maps each agent's names for its hook events to reviewtool's own names.
EVENTS = {
    "claude": {
        **_SESSION,
        **_TURN,
        "PostToolUseFailure": "tool",
        "StopFailure": "abort",
        "PermissionRequest": "plan",
    },
    "codex": {**_SESSION, **_TURN},
    "gemini": {**_SESSION, "BeforeAgent": "prompt", "AfterTool": "tool", "AfterAgent": "stop"},
    "cursor": {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "afterShellExecution": "tool",
        "stop": "stop",
        "sessionEnd": "end",
    },
}
# The prefix of every message that reviewtool's hooks send to the agent.
SIGNATURE = "[reviewtool]"
_NOT_TYPED = (SIGNATURE, "<task-notification", "<hook_prompt", "<system-reminder")


class Event:
    """An event that a coding agent sent to a hook as JSON. Raises if it is malformed or unknown."""

    def __init__(self, agent: str, text: str) -> None:
        self.agent = agent
        self.text = text
        self.fields: dict[str, object] = json.loads(text)
        self.name = self.get("hook_event_name")
        self.kind = EVENTS[agent][self.name]
        self.session = self.get("conversation_id" if agent == "cursor" else "session_id")
        if not self.session.replace("-", "").replace("_", "").isalnum():
            raise ValueError("The session's id cannot be a folder's name.")
        if agent != "cursor" and "cursor_version" in self.fields:
            raise ValueError("Cursor runs Claude Code's hooks as well as its own.")
        self.conversation = f"{agent}-{self.session}"

    def get(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    @property
    def folders(self) -> list[str]:
        """The folders in which the user started the agent.

        For Claude Code this prefers CLAUDE_PROJECT_DIR, since the agent can change `cwd` with `cd`.
        """
        roots = self.fields.get("workspace_roots")
        project = os.environ.get("CLAUDE_PROJECT_DIR") if self.agent == "claude" else None
        named = roots if isinstance(roots, list) else [project or self.get("cwd")]
        return [os.path.realpath(each) for each in named if os.path.isabs(each)]

    @property
    def typed(self) -> str:
        """The text that the user typed, or "" if the prompt came from a hook or a sub-agent."""
        prompt = self.get("prompt") if self.kind == "prompt" else ""
        if prompt.startswith("<hook_context>"):  # Gemini CLI puts a hook's output before the prompt
            prompt = prompt.partition("</hook_context>")[2]
        # Gemini CLI appends the files that the prompt mentions.
        prompt = prompt.partition("--- Content from referenced files ---")[0]
        is_own = not (prompt.lstrip().startswith(_NOT_TYPED) or self.get("agent_id"))
        return prompt.strip() if is_own else ""

    @property
    def could_not_write(self) -> bool:
        """Whether a command's output has reviewtool's error for a read-only `.reviewtool/`."""
        return self.kind == "tool" and "hook moves the store" in self.text

    def add_context(self, message: str) -> None:
        """Adds `message` to the model's context. Cursor accepts one only at session start."""
        if self.agent != "cursor":
            self.answer(additionalContext=message)
        elif self.kind == "start":
            print(json.dumps({"additional_context": message}))

    def continue_with(self, message: str) -> None:
        """Prints the hook reply that makes the agent keep working, with `message` as its prompt."""
        blocked = {"decision": "block", "reason": message}
        print(json.dumps({"followup_message": message} if self.agent == "cursor" else blocked))

    def answer(self, **output: object) -> None:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": self.name, **output}}))
