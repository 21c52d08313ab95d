"""What was typed is neither lost nor sent twice when the review moves on under it."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    DESKTOP,
    PHONE,
    assert_seen,
    assert_under,
    button,
    card,
    gutter,
    lose_the_answer,
    press,
    queue,
    ready,
    reload,
    row,
    send_comment,
    sheet,
)
from tests.support.payments import PAYMENT, quiz, written


def bodies(repo):
    return [each["body"] for each in queue(repo)]


def composer(page):
    return page.locator("#composer")


def fall_behind(page):
    page.route("**/ui/updates*", lambda route: route.abort())


def edit(page, text):
    press(button(card(page, "c1"), "Edit"))
    box = card(page, "c1").get_by_label("Your comment")
    box.fill(text)
    return box


def save(page):
    press(button(card(page, "c1"), "Save"))


@pytest.fixture
def tabs(shop, serve, visit):
    """Two tabs that show one comment. The first is on a phone."""
    server = serve(shop)
    other = visit(server, DESKTOP)
    gutter(other, PAYMENT, 8).click()
    send_comment(other, "Why three?")
    return visit(server, PHONE), other


@pytest.mark.slow
@pytest.mark.parametrize("hears", ["at once", "after a restart"])
def test_a_last_comment_whose_answer_is_lost_is_not_offered_again(shop, serve, visit, hears):
    server = serve(shop)
    page = visit(server)
    button(page, "Finish").tap()
    sheet(page).get_by_role("textbox").fill("Add a test.")
    page.route("**/ui/finish*", lose_the_answer, times=1)
    if hears == "after a restart":
        fall_behind(page)
    button(sheet(page), "Request changes").tap()
    if hears == "at once":
        expect(button(sheet(page), "Reopen the review")).to_be_visible()
    else:
        expect(sheet(page).get_by_role("alert")).to_contain_text("try again")
        server.restart()
    with page.expect_event("load"):
        shop.json("ready")
        if hears == "after a restart":
            page.reload()  # while it is still behind, or it might reload itself at the same time
    page.unroute("**/ui/updates*")
    ready(page)
    button(page, "Finish").tap()
    expect(sheet(page).get_by_role("textbox")).to_have_value("")
    button(sheet(page), "Request changes").tap()
    expect(sheet(page)).to_be_hidden()
    expect(composer(page)).to_be_hidden()
    assert bodies(shop) == ["Add a test."]


@pytest.mark.slow
def test_a_comment_or_reply_whose_answer_is_lost_clears_once_it_is_known_to_be_stored(
    shop, serve, visit
):
    page = visit(serve(shop))
    page.route("**/ui/comment", lose_the_answer)
    page.route("**/ui/reply*", lose_the_answer)
    row(page, PAYMENT, 8).tap()
    note = send_comment(page, "Why three?")
    button(note, "Reply").tap()
    note.get_by_label("Message to the agent").fill("And not four?")
    button(note, "Send").tap()
    expect(button(note, "Send")).to_be_hidden()
    reload(page)
    expect(note.locator(".thread")).to_contain_text("And not four?")
    expect(note.get_by_label("Message to the agent")).to_have_value("")
    expect(composer(page)).to_be_hidden()


@pytest.mark.slow
def test_a_send_that_never_arrived_keeps_its_text(shop, serve, visit):
    page = visit(serve(shop))
    page.route("**/ui/comment", lambda route: route.abort())
    row(page, PAYMENT, 8).tap()
    composer(page).locator("textarea").fill("Why three?")
    button(composer(page), "Send").tap()
    expect(composer(page).get_by_role("alert")).to_contain_text("try again")
    shop.json("quiz", "--file", "-", stdin=quiz())
    expect(card(page, "z1:q1")).to_be_visible()
    expect(composer(page).locator("textarea")).to_have_value("Why three?")


@pytest.mark.slow
@pytest.mark.parametrize("meanwhile", ["typing", "away", "reloaded"])
def test_an_edit_replaces_another_tabs_only_after_saying_so(shop, tabs, meanwhile):
    page, other = tabs
    for mine, theirs in (("Why not five?", "Make it four."), ("Five.", "Four.")):
        box = edit(page, mine)
        if meanwhile == "away":
            box.blur()
        edit(other, theirs), save(other)
        expect(card(page, "c1").locator(".prose")).to_have_text(theirs)
        if meanwhile == "reloaded":
            reload(page)
        expect(box).to_have_value(mine)
        save(page)
        expect(card(page, "c1").get_by_role("alert")).to_contain_text("changed while you edited")
        assert_seen(card(page, "c1").get_by_role("alert"))
        assert bodies(shop) == [theirs]
        save(page)
        expect(box).to_be_hidden()
        assert bodies(shop) == [mine]
        expect(card(other, "c1").get_by_label("Your comment")).to_have_value(mine)


@pytest.mark.parametrize("opener", ["Edit", "Reply"])
@pytest.mark.slow
def test_typing_goes_on_in_the_composer_when_another_tab_deletes_the_comment(shop, tabs, opener):
    page, other = tabs
    button(card(page, "c1"), opener).tap()
    card(page, "c1").get_by_role("textbox").fill("Make it")
    button(card(other, "c1"), "Delete").click()
    expect(card(page, "c1")).to_have_count(0)
    expect(composer(page).get_by_role("alert")).to_contain_text("was removed")
    assert_seen(composer(page).get_by_role("alert"))
    page.keyboard.type(" five.")
    reload(page)
    assert_under(composer(page), row(page, PAYMENT, 8))
    button(composer(page), "Send").tap()
    expect(composer(page)).to_be_hidden()
    assert [(each["from_line"], each["body"]) for each in queue(shop)] == [(8, "Make it five.")]


@pytest.mark.slow
def test_a_reply_that_is_refused_as_too_late_joins_the_comment_being_written(tabs):
    page, other = tabs
    row(page, PAYMENT, 3).tap()
    composer(page).locator("textarea").fill("Unused?")
    button(card(page, "c1"), "Reply").tap()
    card(page, "c1").get_by_role("textbox").fill("Five.")
    fall_behind(page)
    button(card(other, "c1"), "Delete").click()
    expect(card(other, "c1")).to_have_count(0)
    with page.expect_response("**/ui/reply*"):
        button(card(page, "c1"), "Send").tap()
    page.unroute("**/ui/updates*")
    expect(composer(page).locator("textarea")).to_have_value("Unused?\n\nFive.")


@pytest.mark.slow
def test_a_last_comment_is_kept_when_another_tab_gives_the_verdict(shop, tabs):
    page, other = tabs
    button(page, "Finish").tap()
    sheet(page).get_by_role("textbox").fill("Add a")
    button(other, "Finish").click()
    button(sheet(other), "Request changes").click()
    expect(composer(page).get_by_role("alert")).to_contain_text("Another tab gave the verdict")
    assert_seen(composer(page).get_by_role("alert"))
    page.keyboard.type(" test.")
    button(composer(page), "Send").tap()
    expect(composer(page)).to_be_hidden()
    assert bodies(shop) == ["Why three?", "Add a test."]


@pytest.mark.slow
def test_a_written_answer_is_kept_when_another_tab_answers_first(shop, tabs):
    shop.json("quiz", "--file", "-", stdin=quiz(written()))
    page, other = tabs
    card(page, "z1:q1").get_by_role("textbox").fill("It may pass.")
    card(other, "z1:q1").get_by_role("textbox").fill("No idea.")
    other.keyboard.press("Control+Enter")
    expect(composer(page).locator("textarea")).to_have_value("It may pass.")
    expect(card(other, "z1:q1")).to_contain_text("No idea.")
    expect(composer(other)).to_be_hidden()
