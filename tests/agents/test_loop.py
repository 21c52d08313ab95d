"""The whole loop, with each real program in a terminal and the reviewer in a real browser."""

import json
import os
import re
import shlex
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.agents.scripted_model import ToolCall
from tests.agents.terminal import Terminal
from tests.browser import reviewer
from tests.browser.reviewer import answer, button, card, press, sheet
from tests.support import payments
from tests.support.waiting import until

TASK = "Open a review of the retries."
SERVE = "reviewtool serve --background --no-open"
ONLY_CLAUDE = pytest.mark.parametrize("agent", ["claude"], indirect=True)
SHELLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
}
expect.set_options(timeout=reviewer.PATIENCE)


class Script:
    """The model's side. A step is a reply, or a function that makes one from the request."""

    def __init__(self, agent, model):
        self.steps, self.requests, self.times = [], [], []
        self._shell = SHELLS[agent.name]
        model.reply = self._reply

    def shell(self, command):
        tool, field = self._shell
        waits = {"yield_time_ms": 30_000} if tool == "exec_command" else {}
        return ToolCall(tool, {field: command, **waits})

    def sending(self, command, payload):
        return self.shell(
            f"echo {shlex.quote(json.dumps(payload))} | reviewtool {command} --file -"
        )

    def as_told(self, request):
        """Runs the command that the latest wake-up names."""
        return self.shell(re.findall(r"\[reviewtool\].*?Run `(.*?)`", request.text)[-1])

    def wait(self):
        """Until every step has been taken. Returns all that the model has read."""
        until(lambda: not self.steps)
        return self.requests[-1].text

    def _reply(self, request):
        if len(request.tools) < 4 or request.body.get("text", {}).get("format"):
            return "A title"
        self.requests.append(request)
        self.times.append(time.monotonic())
        step = self.steps.pop(0) if self.steps else "Nobody expected this call."
        return step(request) if callable(step) else step


@pytest.fixture
def shop(repo):
    yield payments.write_change(repo)
    repo.run("stop", "--all")


@pytest.fixture
def script(agent, model):
    return Script(agent, model)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = reviewer.launch(playwright)
        width, height = reviewer.PHONE
        yield browser.new_page(viewport={"width": width, "height": height}, has_touch=True)
        browser.close()


def install(agent, *options):
    agent.write(".profile", f"PATH={agent.environment['PATH']}\n")  # Codex uses a login shell
    command = ["reviewtool", "install-skill", *options]
    subprocess.run(command, env=agent.environment, cwd=agent.home, check=True)


@contextmanager
def started(agent, root, *arguments):
    """With its sandbox on, and no exemption for reviewtool."""
    if agent.name == "claude":
        trusted = {str(root): {"hasTrustDialogAccepted": True}}
        agent.write(".claude.json", {"hasCompletedOnboarding": True, "projects": trusted})
        sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
        permissions = {"allow": ["Bash"], "defaultMode": "default"}
        agent.write(".claude/settings.json", {"sandbox": sandbox, "permissions": permissions})
    elif agent.name == "codex":
        lines = ['sandbox_mode="workspace-write"', 'approval_policy="never"', *agent.codex_provider]
        lines += [f'[projects."{root}"]', 'trust_level="trusted"']
        agent.write(".codex/config.toml", "\n".join(lines))
    else:
        arguments = ("--yolo", *arguments)
    try:
        with Terminal(agent, root, *arguments) as terminal:
            if agent.name == "codex":
                terminal.wait_for("Trust all")
                terminal.press("Down", "Enter")
            prompts = {"claude": "❯", "codex": "Ask Codex", "gemini": "Type your message"}
            terminal.wait_for(prompts[agent.name])
            yield terminal
    finally:
        end_daemons(agent)


def end_daemons(agent):
    """Codex copies itself into its home, and leaves a server and an updater running from there."""
    for program in Path("/proc").glob("[0-9]*/exe"):
        with suppress(OSError):
            if program.readlink().is_relative_to(agent.home):
                os.kill(int(program.parent.name), signal.SIGKILL)


def link_in(read):
    return re.findall(r"READY (http\S+token=\w+)", read)[-1]


def visit(page, link):
    page.goto(link)
    reviewer.ready(page)


def finish(page, verdict, then=None):
    press(button(page, "Finish"))
    if then:
        sheet(page).get_by_label("After approval").select_option(then)
    press(button(sheet(page), verdict))


def test_the_whole_loop(agent, script, shop, page):
    can_be_woken = agent.name != "gemini"
    delays, typed = [], [TASK]

    def turn(act, *steps):
        """The reviewer acts while the agent is idle, and the agent answers."""
        calls = len(script.requests)
        if can_be_woken:
            script.steps += [script.as_told, *steps]
            act()
            acted = time.monotonic()
        else:
            act()
            script.steps += ["Nothing that I know of.", script.as_told, *steps]
            typed.append(f"Look at @README.md again, number {calls}.")
            terminal.say(typed[-1])
        read = script.wait()
        terminal.wait_for(steps[-1])
        assert len(script.requests) == calls + len(steps) + (1 if can_be_woken else 2)
        if can_be_woken:
            delays.append(script.times[calls] - acted)
        return read

    def is_idle():
        until(lambda: "Executing Hook" not in terminal.screen)  # Gemini CLI's turn is still ending
        expect(button(page, "Agent listening" if can_be_woken else "No agent")).to_be_visible()

    install(agent)
    with started(agent, shop.root) as terminal:
        script.steps += [
            script.shell(f"touch ~/outside; {SERVE}"),
            script.sending("tour", {"summary": "A charge is tried three times."}),
            "The review is open.",
        ]
        terminal.say(TASK)
        read = script.wait()
        assert ("You will be woken" in read) == can_be_woken
        assert (agent.home / "outside").exists() == (agent.name == "gemini")
        visit(page, link_in(read))
        expect(page.locator("[data-brief]")).to_contain_text("tried three times")
        expect(page.locator("[data-task]")).to_contain_text(TASK)
        is_idle()

        quiz = payments.quiz(payments.choice(), request="c1")
        read = turn(
            lambda: press(button(page, "Quiz me")),
            script.sending("quiz", quiz),
            "The quiz is up.",
        )
        assert '"need": "quiz"' in read
        answer(card(page, "z1:q1"), "The card pays twice")
        is_idle()

        read = turn(
            lambda: reviewer.reply(card(page, "z1:q1"), "Is that really so?"),
            script.shell("reviewtool reply z1:q1 --body 'Yes: see line 14.'"),
            "I have replied.",
        )
        assert "Is that really so?" in read
        expect(card(page, "z1:q1")).to_contain_text("Yes: see line 14.")
        is_idle()

        read = turn(
            lambda: finish(page, "Request changes"),
            script.shell(f"sed -i 's/ATTEMPTS = 3/ATTEMPTS = 2/' {payments.PAYMENT}"),
            script.shell("reviewtool ready --body 'Two attempts now.'"),
            "Round two is ready.",
        )
        assert "changes-requested" in read
        expect(page.locator('[data-round="2"]')).to_contain_text("Two attempts now.")
        is_idle()

        read = turn(lambda: finish(page, "Approve", then="commit"), "I will commit it.")
        assert '"then": "commit"' in read
        reviewer.reload(page)
        expect(page.locator("#finished")).to_contain_text("The agent was told to commit.")
    expect(page.locator("#finished")).to_be_visible()
    task = shop.json("status", "--json")["task"]
    assert [each["text"] for each in task] == typed[:4]  # the last came after the approval
    print("Seconds from each tap to the model's call:", [round(each, 1) for each in delays])


@ONLY_CLAUDE
def test_a_run_without_a_terminal_ends_and_the_next_conversation_is_told(agent, script, shop, page):
    install(agent)
    script.steps += [script.shell(SERVE), "It is open."]
    assert "It is open." in agent.run("--allowedTools=Bash", "-p", TASK, cwd=shop.root).stdout
    read = script.wait()
    assert "You will be woken" not in read
    visit(page, link_in(read))
    press(button(page, "Quiz me"))
    expect(page.locator("#unattended")).to_be_visible()
    with started(agent, shop.root) as terminal:
        script.steps += ["A review waits."]
        terminal.say("Good morning.")
        assert "has work waiting" in script.wait()


@ONLY_CLAUDE
def test_a_plan_is_sent_back_and_then_approved(agent, script, shop, page):
    def drafting(text):
        def write(request):
            path = re.search(r"/\S+/plans/\S+\.md", request.text)[0]
            return ToolCall("Write", {"file_path": path, "content": f"# Drafts\n\n{text}\n"})

        return [write, ToolCall("ExitPlanMode", {})]

    install(agent, "--plans")
    with started(agent, shop.root, "--permission-mode", "plan") as terminal:
        script.steps += drafting("Save on every edit.")
        terminal.say("Plan offline drafts.")
        until(lambda: "every edit" in shop.run("diff", "--review", "plan").stdout)
        visit(
            page, shop.run("serve", "--background", "--no-open", "--review=plan").stdout.split()[1]
        )
        expect(page.locator("[data-block]").last).to_contain_text("Save on every edit.")

        script.steps += drafting("Save every ten seconds.")
        press(button(page, "Finish"))
        sheet(page).get_by_role("textbox").fill("That is too often.")
        press(button(sheet(page), "Request changes"))
        assert "That is too often." in script.wait()
        expect(page.locator('[data-round="2"]')).to_be_visible()

        script.steps += [script.shell(f"touch built; {SERVE}"), "It is built."]
        finish(page, "Approve")
        terminal.wait_for("It is built.")
        assert (shop.root / "built").exists()
        visit(page, link_in(script.wait()))
        expect(page.locator("[data-task]")).to_contain_text("Plan offline drafts.")
        press(page.get_by_role("link", name="The plan that you approved"))
        expect(page.locator("[data-block]").last).to_contain_text("ten seconds.")
