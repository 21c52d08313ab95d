"""What the user types reaches the review that it is about, and no other place."""

import json
import time

import pytest

from reviewtool.base import user_words
from reviewtool.base.user_folder import data_folder
from reviewtool.hooks.news import review_at
from reviewtool.review.reviewer import verdicts
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.data_folder import key_of
from reviewtool.store.task import editing_task, read_task
from tests.hooks.chat import AGENTS, SERVE
from tests.hooks.test_plans import FIRST, decision, present
from tests.support.scene import Scene
from tests.web.page import Page

WORDS = "Retry failed charges.\n\n  <b>Café</b> 'as is'."


def task(shop, *which):
    return [each["text"] for each in shop.json("status", "--json", *which)["task"]]


def files_with(text, folder):
    return [file for file in folder.rglob("*") if file.is_file() and text in file.read_bytes()]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.slow
def test_a_review_shows_what_led_to_it_and_what_comes_later(chat, shop, agent):
    mine, other = chat(agent), chat(agent)
    mine.send("prompt", WORDS)
    other.send("prompt", "Something else.")
    mine.open_unserved()
    mine.send("prompt", "Log each attempt.")
    mine.open_unserved()
    assert task(shop) == [WORDS, "Log each attempt."]
    assert files_with(b"Retry failed", shop.root) == []
    assert [file.name for file in files_with(b"Retry failed", data_folder())] == ["task.json"]


def test_only_what_the_user_typed_is_kept(chat, shop):
    claude = chat()
    for prompt in (
        "[reviewtool] The reviewer has asked for something.",
        "<task-notification>\n<summary>A build has ended</summary>\n</task-notification>",
        "<hook_context>[reviewtool] Work waits.</hook_context>\n\nGood morning.",
        "Read @a.txt\n--- Content from referenced files ---\nContent from @a.txt:\nA file.",
        "<div> shows [reviewtool]. Why?",
        " ",
    ):
        claude.send("prompt", prompt)
    claude.send("prompt", "Search the code.", agent_id="a-sub-agent")
    claude.open_unserved()
    assert task(shop) == ["Good morning.", "Read @a.txt", "<div> shows [reviewtool]. Why?"]


def test_they_are_masked_and_private_from_the_start(chat, home, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "hunter2hunter2")
    chat().send("prompt", f"Use hunter2hunter2 or ghp_{'a1' * 18} at /?token={'c' * 40}.")
    (kept,) = files_with(b"Use [redacted] or [redacted] at /?token=[redacted].", home)
    assert not any(each.stat().st_mode & 0o077 for each in (kept, kept.parent, data_folder()))


def test_what_no_review_takes_is_dropped_by_a_later_hook(chat, shop, home, monkeypatch):
    claude, now = chat(), time.time_ns()
    for days in (7, 5):
        with monkeypatch.context() as past:
            past.setattr(user_words.time, "time_ns", lambda: now - days * 86400 * 10**9)  # noqa: B023
            user_words.keep_words(claude.conversation.name, f"{days} days old")
    chat("codex").send("start")
    assert not files_with(b"7 days old", home) and files_with(b"5 days old", home)
    shop.run("install-skill", "--remove")
    assert not files_with(b"5 days old", home)


def test_expired_words_are_never_used_and_the_server_deletes_them(shop, home, monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(user_words.time, "time_ns", lambda: 1)
        user_words.keep_words("claude-idle", "Long ago.")
    assert user_words.untaken_words("claude-idle") == {}
    monkeypatch.setenv("REVIEWTOOL_NO_HOOKS", "1")
    shop.run(*SERVE)
    assert not files_with(b"Long ago.", home)


@pytest.mark.slow
def test_what_follows_an_approval_belongs_to_the_next_review(chat, shop):
    claude = chat()
    claude.send("prompt", "First task.")
    claude.open()
    verdicts.finish(Scene.of(shop).review, "approved")
    claude.send("prompt", "Second task.")
    claude.open()
    assert task(shop, "--review=retry") == ["First task."]
    assert task(shop, "--review=retry-2") == ["Second task."]


def test_a_fresh_review_keeps_the_task_but_not_a_removed_message(chat, shop):
    claude = chat()
    claude.send("prompt", "The task.")
    claude.send("prompt", "My PIN is 1234.")
    claude.open_unserved()
    with editing_task(claude.conversation.latest_review) as kept:
        kept.remove(kept.messages[1].id)
    claude.open_unserved(fresh=True)
    assert task(shop, "--review=retry-2") == ["The task."]


def test_another_branchs_review_starts_where_the_last_was_opened(chat, shop):
    claude = chat()
    claude.send("prompt", "First task.")
    claude.open_unserved()
    claude.send("prompt", "Second task.")
    shop.commit({})
    shop.git("switch", "-c", "second", "main")
    shop.commit({"second.py": "a = 1\n"})
    claude.open_unserved()
    assert task(shop, "--review=second") == ["Second task."]


def test_a_tour_in_the_same_command_as_serve_is_grounded(chat):
    claude = chat()
    claude.send("prompt", WORDS)
    claude.shell(*SERVE)
    asked = [{"quote": quote, "status": "done"} for quote in ("retry failed charges", "add a log")]
    tour = json.dumps({"summary": "It retries.", "asked": asked})
    reply = json.loads(claude.shell("tour", "--file", "-", text=tour)[1])
    assert [each["grounding"] for each in reply["asked"]] == ["ok", "ungrounded"]


@pytest.mark.slow
def test_the_code_has_its_plans_task_and_links_the_plan(chat, shop):
    claude = chat()
    claude.send("prompt", "Plan offline drafts.")
    hook, plan = present(claude, shop, FIRST)
    verdicts.finish(plan.review, "approved")
    assert decision(hook)["behavior"] == "allow"
    claude.send("prompt", "Use SQLite.")
    claude.open()
    assert task(shop, "--review=retry") == ["Plan offline drafts.", "Use SQLite."]
    brief = Page(Scene.of(shop).review).get("/ui/findings").json()["brief"]
    assert f'href="../{key_of(plan.review.store.places.data)}/"' in brief


@pytest.mark.parametrize(("name", "is_plan"), [("plan.md", True), ("deploy.sh", False)])
def test_only_a_plain_review_of_documents_is_a_plan(chat, shop, name, is_plan):
    claude = chat()
    shop.write(f"drafts/{name}", "# Go\n")
    claude.send("prompt", "First task.")
    claude.open_unserved(TargetOptions(plain=("drafts",)))
    first = claude.conversation.latest_review
    verdicts.finish(review_at(first), "approved")
    claude.send("prompt", "Second task.")
    claude.open_unserved()
    assert task(shop, "--review=retry") == [*["First task."] * is_plan, "Second task."]
    assert read_task(claude.conversation.latest_review).plan == key_of(first) * is_plan
