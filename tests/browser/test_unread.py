"""The agent's words stay marked until they have been on screen."""

import pytest
from playwright.sync_api import expect

from reviewtool.anchors.anchor import Anchor
from reviewtool.review.reviewer.comments import add_comment
from tests.browser.reviewer import (
    DESKTOP,
    assert_seen,
    badges,
    button,
    card,
    eventually,
    from_menu,
    keep_toasts,
    long_file,
    reload,
    row,
    sheet,
)
from tests.support.payments import choice, quiz
from tests.support.scene import Scene


@pytest.fixture
def scene(repo):
    repo.commit()
    repo.write("a.py", long_file(150))
    tall = "\n\n".join(f"Paragraph {number}." for number in range(20))
    questions = [choice(from_line=2, to_line=2), choice(from_line=140, to_line=140, prompt=tall)]
    repo.json("quiz", "--file", "-", stdin=quiz(*questions, file="a.py"))
    return Scene.of(repo)


def replied_to(repo, scene):
    id = add_comment(scene.review, scene.review.change(), Anchor(kind="file"), "Why?")
    repo.json("reply", id, "--body", "I think so.")
    assert scene.item(id).unread
    return id


@pytest.mark.slow
def test_a_reply_is_marked_and_first_in_next_until_it_has_been_seen(repo, scene, serve, visit):
    page = visit(serve(repo))
    repo.json("reply", "z1:q2", "--body", "Look again.")
    expect(badges(page).nth(1)).to_have_attribute("data-unread", str(scene.item("z1:q2").unread))
    reload(page)
    keep_toasts(page)
    expect(page.locator("nav [data-unread]")).to_have_count(1)
    from_menu(page, "Next")
    assert_seen(page.get_by_text("Look again."))
    expect(page.locator("[data-unread]")).to_have_count(0)
    assert scene.item("z1:q2").unread is None

    page.evaluate("scrollTo(0, 0)")
    repo.json("reply", "z1:q2", "--body", "And again.")
    button(page.locator("#toast"), "Show").tap()
    assert_seen(page.get_by_text("And again."))

    repo.json("reply", "z1:q1", "--body", "Up here.")
    expect(card(page, "z1:q1")).to_have_attribute("data-unread", str(scene.item("z1:q1").unread))
    page.get_by_text("Up here.").scroll_into_view_if_needed()
    expect(page.locator("[data-unread]")).to_have_count(0)


def test_opening_the_page_on_a_phone_reads_the_reply_on_screen(repo, scene, serve, visit):
    id = replied_to(repo, scene)
    page = visit(serve(repo))
    eventually(page, lambda: scene.item(id).unread is None)


@pytest.mark.slow
def test_a_reply_on_screen_needs_no_toast(repo, scene, serve, visit):
    id = replied_to(repo, scene)
    page = visit(serve(repo))
    keep_toasts(page)
    repo.json("reply", id, "--body", "On second thoughts, no.")
    assert_seen(page.get_by_text("On second thoughts, no."))
    expect(page.locator("#announcer")).to_contain_text("the agent replied")
    expect(page.locator("#toast")).to_be_empty(timeout=1000)


@pytest.mark.slow
def test_a_new_question_on_screen_needs_no_toast(repo, scene, serve, visit):
    page = visit(serve(repo))
    keep_toasts(page)
    scene.quiz(choice(file="a.py", from_line=1, to_line=1))
    expect(page.locator("#announcer")).to_contain_text("1 new question")
    expect(page.locator("#toast")).to_be_empty(timeout=1000)


@pytest.mark.slow
def test_a_desktop_reads_replies_only_while_somebody_is_there(repo, scene, serve, visit):
    id = replied_to(repo, scene)
    page = visit(serve(repo), DESKTOP)
    assert_seen(page.get_by_text("I think so."))
    page.wait_for_timeout(1500)
    assert scene.item(id).unread
    page.keyboard.press("F")
    expect(button(sheet(page), "Approve")).to_be_visible()
    assert scene.item(id).unread is None

    repo.json("reply", id, "--body", "I am sure.")
    assert scene.item(id).unread  # the sheet covers it
    reload(page)  # as the next round does, with no input after it
    eventually(page, lambda: scene.item(id).unread is None)


@pytest.mark.slow
def test_a_withdrawn_question_is_announced_and_stays_announced(repo, scene, serve, visit):
    page = visit(serve(repo))
    repo.json("withdraw", "z1:q2")
    expect(page.locator("#announcer")).to_have_text("The agent withdrew question 2")
    reload(page)
    page.evaluate("scrollTo(0, 0)")
    assert_seen(page.get_by_text("The agent has withdrawn 1 question."))
    assert_seen(row(page, "a.py", 1))
