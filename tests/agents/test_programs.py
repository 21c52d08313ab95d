from tests.agents.scripted_model import ToolCall

ECHO = "expr 12345 + 74070"
SHELL_CALLS = {
    "claude": ToolCall("Bash", {"command": ECHO}),
    "codex": ToolCall("exec_command", {"cmd": ECHO}),
    "gemini": ToolCall("run_shell_command", {"command": ECHO}),
}
HEADLESS = {
    "claude": ["--allowedTools=Bash", "-p"],
    "codex": ["exec"],
    "gemini": ["--yolo", "-p"],
}


def test_the_program_obeys_the_scripted_model(agent, model, repo):
    """Without this, a test that finds no tool or no command's output could be blind."""
    model.script(SHELL_CALLS[agent.name], "All done.")
    done = agent.run(*HEADLESS[agent.name], "Work it out.", cwd=repo.root)
    assert "All done." in done.stdout, done.stderr
    first, last = model.requests[0], model.requests[-1]
    assert "Work it out." in first.text and len(first.tools) > 3
    assert "86415" in last.text, last.turns[-1]
