import json

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.review.reviewer import comments, verdicts
from reviewtool.server.record import read_record
from reviewtool.store.presence import agent_presence, is_served
from tests.support.scene import Scene
from tests.support.server import end_server
from tests.support.waiting import until

FIRST = "# Offline drafts\n\nSave on every edit.\n"
SECOND = "# Offline drafts\n\nSave every ten seconds.\n"


def present(claude, shop, plan, round=1):
    hook = claude.start_hook("plan", plan)

    def is_up():
        assert hook.is_running(), hook.result()
        if not claude.conversation.reviews():
            return False
        review = Scene.of(shop).review
        return is_served(review.store) and review.state().round == round

    until(is_up)
    return hook, Scene.of(shop)


def decision(hook):
    status, output, errors = hook.result()
    assert (status, errors) == (0, "")
    said = json.loads(output)["hookSpecificOutput"]
    assert said["hookEventName"] == "PermissionRequest"
    return said["decision"]


def comment(scene, body):
    anchor = Anchor(file="plan.md", from_line=3)
    comments.add_comment(scene.review, scene.review.change(), anchor, body)


def test_comments_go_back_the_next_draft_is_round_two_and_approval_lets_it_go_on(chat, shop):
    claude = chat()
    hook, scene = present(claude, shop, FIRST)
    assert scene.status()["title"] == "Plan: Offline drafts"
    claude.send("tool", agent_id="a-sub-agent")
    assert agent_presence(scene.review.store) == "listening"
    comment(scene, "Too often.")
    verdicts.finish(scene.review, "changes-requested")
    denied = decision(hook)
    assert denied["behavior"] == "deny"
    assert denied["message"].endswith("> Save on every edit.\nToo often.")

    hook, scene = present(claude, shop, SECOND, round=2)
    assert "Save every ten seconds." in shop.run("diff", "--since-verdict").stdout
    assert scene.queued() == []
    comment(scene, "Mind the battery.")
    verdicts.finish(scene.review, "approved")
    echoed = json.loads(claude.event("plan", SECOND))["tool_input"]
    assert decision(hook) == {"behavior": "allow", "updatedInput": echoed}
    assert "watch" in claude.send("plan accepted")
    assert "plan.md" not in shop.git("status", "--porcelain")


def test_a_plan_approved_in_the_terminal_stops_waiting_and_the_next_is_a_new_review(chat, shop):
    claude = chat()
    hook, scene = present(claude, shop, FIRST)
    assert claude.send("plan accepted") == ""
    assert hook.result()[0] == 0
    assert scene.review.state().verdict == "approved"
    claude.start_hook("plan", SECOND)
    until(lambda: len(shop.json("list", "--json")["reviews"]) == 2)


def test_a_redraft_asked_for_in_the_terminal_takes_the_place_of_the_first(chat, shop):
    claude = chat()
    first, scene = present(claude, shop, FIRST)
    second = claude.start_hook("plan", SECOND)
    assert first.result() == (0, "", "")
    until(lambda: "ten seconds" in shop.run("diff").stdout)
    verdicts.finish(scene.review, "approved")
    assert decision(second)["behavior"] == "allow"


def test_quiz_me_on_a_plan_reaches_the_agent_once(chat, shop):
    claude = chat()
    hook, scene = present(claude, shop, FIRST)
    scene.request()
    message = decision(hook)["message"]
    assert "reviewtool watch" in message and "the same -C and --review" in message
    hook, scene = present(claude, shop, FIRST)
    until(lambda: claude.conversation.awaits_verdict_on_plan)
    verdicts.finish(scene.review, "approved")
    assert decision(hook)["behavior"] == "allow"


def test_if_the_review_is_closed_or_cannot_open_the_agents_own_dialog_decides(chat, shop, tmp_path):
    hook, _ = present(chat(), shop, FIRST)
    shop.run("stop")
    assert hook.result() == (0, "", "")
    broken = tmp_path / "broken"
    broken.mkdir()
    (broken / ".reviewtool").write_text("not a folder")
    assert chat(folder=broken).send("plan", FIRST) == ""
    assert chat().send("plan", " ") == ""


def test_a_folder_without_git_can_have_a_plan(chat, tmp_path):
    (tmp_path / "new").mkdir()
    claude = chat(folder=tmp_path / "new")
    claude.start_hook("plan", FIRST)
    until(lambda: read_record().get("open"))
    assert "every edit" in claude.shell("diff")[1]


def test_changes_requested_while_no_hook_waited_deny_the_next_draft(chat, shop):
    claude = chat()
    hook, scene = present(claude, shop, FIRST)
    claude.conversation.note("working")
    assert hook.result() == (0, "", "")
    comment(scene, "Too often.")
    verdicts.finish(scene.review, "changes-requested")
    assert decision(claude.start_hook("plan", SECOND))["message"].endswith("Too often.")
    present(claude, shop, SECOND, round=2)


@pytest.mark.slow
def test_a_plan_can_still_be_approved_after_the_server_has_crashed(chat, shop):
    hook, scene = present(chat(), shop, FIRST)
    until(lambda: read_record().get("open"))
    crashed = read_record()["pid"]
    end_server()
    until(lambda: read_record()["pid"] != crashed or not hook.is_running())
    verdicts.finish(scene.review, "approved")
    assert decision(hook)["behavior"] == "allow"
