"""What each back end really sends, and what it leaves behind."""

import json
import os
import shutil
from unittest import mock

import pytest
from msgspec.structs import replace

from reviewtool.llm.backends import codex
from reviewtool.llm.backends.backend import ModelFailure, Prompt, Trace
from reviewtool.llm.backends.presets import PRESETS
from reviewtool.llm.reply_schemas import grade_schema
from tests.agents.scripted_model import Failure, ToolCall

GRADE = {"met": [True], "feedback": "Right."}
CHANGE = "the-change-under-review"
# How Claude Code takes a reply that follows a schema. Neither does anything else.
FOR_THE_REPLY = {"StructuredOutput", "DeferredToolPlaceholder"}


def only(name):
    return pytest.mark.parametrize("agent", [name], indirect=True)


@pytest.fixture
def complete(agent, model):
    model.script(json.dumps(GRADE))
    if agent.name == "claude":
        model.script(ToolCall("StructuredOutput", GRADE), "Done.")

    def complete(material=CHANGE, before=(), after=()):
        with mock.patch.dict(os.environ, agent.environment, clear=True):
            program = PRESETS[agent.name]()
            if agent.name == "codex":
                program = program.with_settings(*agent.codex_provider, *after)
            program = replace(program, arguments=[*before, *program.arguments])
            prompt = Prompt("Grade this.", material, grade_schema(1))
            return json.loads(program.complete(prompt, Trace(), lambda: None))

    return complete


def copies_of_the_change(agent):
    files = [*agent.home.rglob("*"), *agent.temporary.rglob("*")]
    return [file for file in files if file.is_file() and CHANGE.encode() in file.read_bytes()]


def test_the_model_gets_the_prompt_and_no_tool(agent, model, complete):
    assert complete() == GRADE
    assert CHANGE in model.requests[0].text
    assert {tool for each in model.requests for tool in each.tools} <= FOR_THE_REPLY
    assert copies_of_the_change(agent) == []


def test_a_failed_call_leaves_no_copy_of_the_prompt(agent, model, complete):
    model.script(Failure(400, "Nothing doing"))
    with pytest.raises(ModelFailure, match="Nothing doing"):
        complete()
    assert copies_of_the_change(agent) == []


def test_a_mention_attaches_no_file_and_calls_no_agent(agent, model, complete):
    diary = agent.write("diary.txt", "dear-diary")
    up = "../" * 20
    mentions = [f"@{diary}", f"x@{diary}", "@~/diary.txt", f'@"a b/{up}{diary}"', "@generalist"]
    complete("\n".join(mentions))
    sent = model.requests[0].text
    assert "dear-diary" not in sent and "explicitly selected" not in sent
    assert "\n".join(mentions) in sent.replace("\\@", "@")


def test_the_users_hooks_and_servers_do_not_start(agent, model, complete):
    ran = agent.home / "ran"
    hook = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    servers = {"mcpServers": {"mine": {"command": "touch", "args": [str(ran)]}}}
    if agent.name == "gemini":
        settings = json.loads((agent.home / ".gemini/settings.json").read_text())
        agent.write(".gemini/settings.json", settings | servers | {"hooks": {"BeforeAgent": hook}})
    agent.write(".claude/settings.json", {"hooks": {"UserPromptSubmit": hook}})
    agent.write(".claude.json", servers)
    agent.write(".codex/hooks.json", {"hooks": {"UserPromptSubmit": hook}})
    for path in (".gemini/GEMINI.md", "GEMINI.md", ".claude/CLAUDE.md", "CLAUDE.md"):
        agent.write(path, "my-own-notes")
    assert complete() == GRADE
    assert not ran.exists() and "my-own-notes" not in model.requests[0].text


@only("gemini")
def test_gemini_finds_a_key_that_is_kept_in_its_home(agent, complete):
    agent.write(".gemini/.env", f"GEMINI_API_KEY={agent.environment.pop('GEMINI_API_KEY')}")
    assert complete() == GRADE


@only("claude")
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_claude_runs_where_an_organisation_manages_its_servers(agent, complete):
    ran = agent.home / "ran"
    servers = {"mcpServers": {"theirs": {"command": "touch", "args": [str(ran)]}}}
    managed = [str(agent.write("managed.json", servers)), "/etc/claude-code/managed-mcp.json"]
    own_etc = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind", *managed]
    assert complete(before=own_etc) == GRADE
    assert not ran.exists()


@only("codex")
@pytest.mark.parametrize("name", ["gpt-5.5", "one-that-it-does-not-know"])
def test_codex_offers_no_tool_to_another_model(model, complete, name):
    assert complete(after=[f'model="{name}"']) == GRADE
    assert [(each.body["model"], each.tools) for each in model.requests] == [(name, [])]


@only("codex")
def test_codex_is_refused_if_a_release_keeps_a_tool_on(model, complete, monkeypatch):
    monkeypatch.setattr(codex, "_NO_TOOLS", {})
    with pytest.raises(ModelFailure, match=r"cannot turn off .*spawn_agent"):
        complete()
    assert model.requests == []


@only("codex")
def test_an_empty_account_is_no_rate_limit(model, complete):
    model.script(Failure(429, "You exceeded your current quota.", "insufficient_quota"))
    with pytest.raises(ModelFailure, match="waiting will not help"):
        complete()
