"""Parses the event that an agent sends to a hook, and writes replies in that agent's format.

Every hook imports this, so it avoids `pathlib` and `typing`, which would double the start-up time.
"""

import json
import os

_SESSION = {"SessionStart": "start", "SessionEnd": "end"}
_TURN = {"UserPromptSubmit": "prompt", "PostToolUse": "tool", "Stop": "stop"}
# For each agent, maps the names of the events that we hook to our own name for each kind.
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
# The prefix of every message that a hook sends to a conversation.
SIGNATURE = "[reviewtool]"
_NOT_TYPED = (SIGNATURE, "<task-notification", "<hook_prompt", "<system-reminder")


class Event:
    """One hook event, parsed from its JSON. Raises if the event is malformed or unknown."""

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
        """Adds a message to the model's context, without starting a turn or making one continue."""
        if self.agent != "cursor":
            self.answer(additionalContext=message)
        elif self.kind == "start":
            print(json.dumps({"additional_context": message}))

    def continue_with(self, message: str) -> None:
        """Answers a stop event so that the agent goes on, with `message` as its next prompt."""
        blocked = {"decision": "block", "reason": message}
        print(json.dumps({"followup_message": message} if self.agent == "cursor" else blocked))

    def answer(self, **output: object) -> None:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": self.name, **output}}))
