"""The bars take little of a phone's screen, and say only what is so."""

import re

import pytest
from playwright.sync_api import expect

from reviewtool.review.reviewer import answers, verdicts
from tests.browser.reviewer import (
    PHONE,
    answer,
    assert_seen,
    badges,
    button,
    card,
    close_sheet,
    eventually,
    from_menu,
    keep_toasts,
    long_file,
    row,
    send_comment,
    sheet,
)
from tests.support.models import Held, ModelServer, Raw
from tests.support.payments import PAYMENT, choice, quiz, written
from tests.support.repo import Repo
from tests.support.scene import Scene

_COVERED = """() => {
  const isPinned = element => element && (
    ["fixed", "sticky"].includes(getComputedStyle(element).position)
    || isPinned(element.parentElement));
  const covered = y => [20, 195, 330].some(x => isPinned(document.elementFromPoint(x, y + 0.5)));
  return [...Array(innerHeight).keys()].filter(covered).length;
}"""


@pytest.mark.slow
def test_in_the_worst_state_the_bars_take_at_most_18_percent(shop, serve, visit, home):
    shop.write("zz.py", long_file(300))
    shop.commit()
    shop.json("quiz", "--file", "-", stdin=quiz(*[choice()] * 9))
    scene = Scene.of(shop)
    answers.set_exam(scene.review, True)
    scene.answer("z1:q1", 0)
    verdicts.set_paused(scene.review, True)
    scene.request()
    scene.request("suggest")
    with ModelServer(Raw(401, "no")) as model:
        model.configure(home)
        server = serve(shop)
        page = visit(server)
        expect(button(page, "Retry")).to_be_attached()

        def assert_small():
            page.evaluate("scrollTo(0, document.body.scrollHeight - 2500)")
            expect(row(page, "zz.py", 230)).to_be_attached()
            # A toast may have to go first.
            eventually(page, lambda: 100 < page.evaluate(_COVERED) <= 0.18 * PHONE[1])

        assert_small()
        for control in (button(page, "Files"), badges(page).first, button(page, "Finish")):
            expect(control).to_be_visible()
        assert_seen(page.locator("#progress"))
        verdicts.finish(scene.review, "changes-requested")
        shop.git("switch", "-q", "main")
        expect(page.locator("#agent")).to_contain_text("Not up to date")
        assert_small()
        page.locator("#agent").tap()
        assert_seen(sheet(page).get_by_text("main is checked out"))
        close_sheet(page)
        server.kill()
        assert_seen(page.locator("#offline"))
        assert_small()


@pytest.mark.slow
def test_after_approving_nothing_says_that_it_will_be_handled(shop, serve, visit):
    page = visit(serve(shop))
    keep_toasts(page)
    expect(page.locator(".titles")).to_contain_text(shop.root.name)
    button(page, "Finish").tap()
    sheet(page).get_by_role("textbox").fill("Thanks.")
    button(sheet(page), "Approve").tap()
    expect(card(page, "c1")).to_be_attached()
    assert len(shop.json("watch")["queue"]) == 1
    expect(card(page, "c1").locator(".tag")).to_have_text("Queued")
    button(card(page, "c1"), "Delete").tap()
    expect(page.locator("#agent")).to_have_text("Approved")
    button(page, "Quiz me").tap()
    expect(page.locator("#toast")).to_contain_text("nobody is watching")
    expect(button(page, "Quiz me On hold")).to_be_visible()
    row(page, PAYMENT, 8).tap()
    note = send_comment(page, "One more thing.")
    expect(page.locator(".tag:visible")).to_have_text(["Nobody is watching"] * 2)
    button(note, "Reopen the review").tap()
    expect(page.locator(".tag:visible")).to_have_text(["Queued"] * 2)
    expect(button(page, "Quiz me Requested…")).to_be_visible()


@pytest.mark.slow
def test_a_model_that_cannot_be_reached_is_not_listening(shop, serve, visit, home):
    with ModelServer() as model:
        model.configure(home)
    page = visit(serve(shop))
    expect(page.locator("#agent")).to_have_text("local unreachable")
    button(page, "Quiz me").tap()
    request = page.locator(".request")
    expect(request.locator(".tag")).to_have_text("Failed")
    assert_seen(button(request, "Retry"))
    expect(button(page, "Quiz me On hold")).to_be_visible()


@pytest.mark.slow
def test_a_refused_key_is_called_that_and_its_advice_shows_code_as_code(shop, serve, visit, home):
    with ModelServer(Raw(401)) as model:
        model.configure(home)
        page = visit(serve(shop))
        button(page, "Quiz me").tap()
        expect(page.locator("#agent")).to_have_text("local not signed in")
        assert_seen(page.locator(".request .wait code", has_text="key_env"))
        page.locator("#agent").tap()
        expect(sheet(page).locator(".callout code")).to_have_text("key_env")
        expect(page.locator(".request")).not_to_contain_text("`")


@pytest.mark.slow
def test_a_wait_for_the_model_shows_its_time_one_cancel_and_then_retry(shop, serve, visit, home):
    shop.json("quiz", "--file", "-", stdin=quiz(written()))
    with ModelServer(Held(), Held(), {"met": [True, True], "feedback": "Yes."}) as model:
        model.configure(home)
        page = visit(serve(shop))
        from_menu(page, "Quiz me")
        expect(page.locator(".request .wait")).to_contain_text(re.compile(r"[1-9] s"))
        expect(page.locator(".request .tag")).to_have_text("Running")
        expect(page.locator("#agent")).to_contain_text(re.compile(r"working\s+\d+ s"))
        button(page, "Cancel").tap()
        expect(page.locator(".request")).to_have_count(0)

        Scene.of(shop).answer("z1:q1", "Time-outs pass.")
        eventually(page, lambda: len(model.requests) == 2)
        button(page, "Cancel").tap()
        expect(page.locator("#agent")).to_have_text("local stopped")
        button(card(page, "z1:q1"), "Retry").tap()
        expect(card(page, "z1:q1").locator(".verdict")).to_contain_text("Pass")


@pytest.mark.slow
def test_a_second_tap_does_not_press_what_has_just_appeared(shop, serve, visit):
    page = visit(serve(shop), hasty=True)
    row(page, PAYMENT, 3).tap()
    note = send_comment(page, "Why?")
    button(note, "Resolve").tap(trial=True)
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    box = button(note, "Resolve").bounding_box()
    spot, posts = (box["x"] + box["width"] - 20, box["y"] + 20), []
    page.on("request", lambda each: "/ui/resolve" in each.url and posts.append(each.url))
    page.touchscreen.tap(*spot)
    expect(button(note, "Reopen")).to_be_visible()
    page.touchscreen.tap(*spot)
    page.clock.run_for(600)
    assert len(posts) == 1
    page.touchscreen.tap(*spot)
    expect(button(note, "Resolve")).to_be_visible()


@pytest.mark.slow
def test_handing_in_asks_first_while_questions_are_unanswered(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz(choice(), choice()))
    answers.set_exam(Scene.of(shop).review, True)
    page = visit(serve(shop))
    answer(card(page, "z1:q1"), "The card pays twice", "Save answer")
    button(page, "Hand in").tap()
    expect(sheet(page)).to_contain_text("You have answered 1 of 2 questions.")
    button(sheet(page), "Keep answering").tap()
    expect(card(page, "z1:q2")).to_be_focused()
    answer(card(page, "z1:q2"), "The card pays twice", "Save answer")
    from_menu(page, "Next")
    button(sheet(page), "Hand in").tap()
    expect(sheet(page)).to_contain_text("2/2 answered · 2 right")


def test_controls_that_write_are_hidden_while_the_worktree_is_gone(repo, tmp_path, serve, visit):
    repo.commit({"app.py": "size = 1\n"})
    repo.git("worktree", "add", "-qb", "work", str(tmp_path / "task"))
    task = Repo(tmp_path / "task")
    task.commit({"app.py": "size = 2\n"})
    page = visit(serve(task))
    finish = page.locator("#finish")
    expect(finish).to_be_visible()

    repo.git("worktree", "remove", str(task.root))
    expect(finish).to_be_hidden()
    page.reload()
    expect(page.get_by_text("can only be read")).to_be_visible()
    expect(finish).to_be_hidden()

    repo.git("worktree", "add", "-q", str(task.root), "work")
    expect(finish).to_be_visible()
