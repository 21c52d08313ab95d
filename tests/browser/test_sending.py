"""Whatever is lost, slow or edited under it, each thing that was written is stored once."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    DESKTOP,
    assert_seen,
    assert_under,
    button,
    card,
    eventually,
    file,
    gutter,
    long_file,
    lose_the_answer,
    queue,
    ready,
    reload,
    row,
    scroll_to,
    send_comment,
    sheet,
)
from tests.support.payments import NOTES, PAYMENT, comment

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 4"><path d="M1 1h7v2H1z"/></svg>\n'


def text_box(page):
    return page.locator("#composer textarea")


def send(page):
    button(page.locator("#composer"), "Send").click()


def stored(repo):
    return [(each["from_line"], each["body"]) for each in queue(repo)]


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    ready(tab)
    return tab


def hold(page, route):
    held = []
    page.route(route, lambda each: held.append(each), times=1)
    return held


def never_say_what_was_stored(route):
    route.continue_(url=route.request.url.partition("&")[0])


@pytest.mark.slow
def test_a_key_is_used_again_only_for_the_same_words_in_the_same_place(shop, serve, visit):
    page, keys = visit(serve(shop), DESKTOP), []
    page.on(
        "request",
        lambda each: "/ui/comment" in each.url and keys.append(each.post_data_json["key"]),
    )
    page.route("**/ui/comment", lose_the_answer, times=3)
    page.route("**/ui/updates*", never_say_what_was_stored)

    def try_sending():
        send(page)
        expect(page.locator("#composer [role=alert]")).to_contain_text("try again")

    gutter(page, PAYMENT, 8).click()
    text_box(page).fill("First.")
    try_sending()
    shop.replace(PAYMENT, "import time\n", "import os\nimport time\n")
    expect(page.locator("#composer")).to_contain_text("on line 9")
    try_sending()
    gutter(page, PAYMENT, 3).click()
    text_box(page).fill("Second.")
    try_sending()
    reload(page)
    send(page)
    expect(text_box(page)).to_be_hidden()
    assert stored(shop) == [(9, "First."), (3, "Second.")]
    assert keys[0] == keys[1] != keys[2] == keys[3]


@pytest.mark.slow
def test_a_last_comment_is_stored_once_whichever_verdict_the_retry_gives(shop, serve, visit):
    page = visit(serve(shop))
    page.route("**/ui/updates*", lambda route: route.abort())
    page.route(
        "**/ui/finish*",
        lambda route: (
            lose_the_answer(route) if route.request.method == "POST" else route.continue_()
        ),
        times=3,
    )
    button(page, "Finish").tap()
    for text, verdict in (("One.", "Request changes"), ("Two.", "Request changes")):
        sheet(page).get_by_role("textbox").fill(text)
        button(sheet(page), verdict).tap()
        expect(sheet(page).get_by_role("alert")).to_contain_text("try again")
    button(sheet(page), "Approve").tap()
    expect(sheet(page)).to_be_hidden()
    assert stored(shop) == [(None, "One."), (None, "Two.")]


@pytest.mark.slow
def test_each_tab_keeps_its_own_draft_and_a_closed_tab_hands_its_draft_on(shop, serve, visit):
    first = visit(serve(shop))
    row(first, PAYMENT, 8).tap()
    text_box(first).fill("From the first.")
    second = another_tab(first)
    row(second, PAYMENT, 3).tap()
    expect(text_box(second)).to_have_value("")
    send_comment(second, "From the second.")
    reload(first)
    expect(text_box(first)).to_have_value("From the first.")

    first.close(run_before_unload=True)
    eventually(second, lambda: "From the first." in second.evaluate("JSON.stringify(localStorage)"))
    third = another_tab(second)
    assert_under(third.locator("#composer"), row(third, PAYMENT, 8))
    send(third)
    expect(text_box(third)).to_be_hidden()
    assert stored(shop) == [(3, "From the second."), (8, "From the first.")]


def test_a_draft_outlives_a_tab_that_a_phone_closes_while_it_is_hidden(shop, serve, visit):
    first = visit(serve(shop))
    row(first, PAYMENT, 8).tap()
    text_box(first).fill("Half a thought")
    first.evaluate("""() => {
      Object.defineProperty(document, "hidden", { value: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }""")
    second = another_tab(first)
    expect(text_box(second)).to_have_value("Half a thought")
    for tab in (second, first):
        send(tab)
        expect(text_box(tab)).to_be_hidden()
    assert stored(shop) == [(8, "Half a thought")]


def test_a_view_setting_does_not_undo_one_from_another_tab(shop, serve, visit):
    first = visit(serve(shop), DESKTOP)
    second = another_tab(first)
    first.keyboard.press("s")
    eventually(second, lambda: "split" in second.evaluate("document.cookie"))
    second.keyboard.press("w")
    reload(second)
    expect(second.locator("html")).to_have_attribute("data-view", "split nospace")


@pytest.mark.slow
def test_what_is_typed_during_a_slow_send_is_kept(shop, serve, visit):
    shop.json("comment", "--file", "-", stdin=comment(from_line=4))
    page = visit(serve(shop), DESKTOP)
    held = hold(page, "**/ui/comment")
    gutter(page, PAYMENT, 8).click()
    page.keyboard.type("First.")
    page.keyboard.press("Control+Enter")
    eventually(page, lambda: held)
    gutter(page, PAYMENT, 3).click()
    text_box(page).fill("Sec")
    held[0].continue_()
    expect(card(page, "c1")).to_be_visible()
    expect(page.locator(".htmx-request")).to_have_count(0)
    page.keyboard.type("ond.")
    expect(text_box(page)).to_have_value("Second.")
    send(page)
    expect(text_box(page)).to_be_hidden()
    assert stored(shop) == [(8, "First."), (3, "Second.")]

    held = hold(page, "**/ui/reply*")
    button(card(page, "a1"), "Reply").click()
    page.keyboard.type("Why?")
    page.keyboard.press("Control+Enter")
    eventually(page, lambda: held)
    page.keyboard.type(" And how?")
    held[0].continue_()
    expect(card(page, "a1").locator(".thread")).to_contain_text("Why?")
    message = card(page, "a1").get_by_label("Message to the agent")
    expect(message).to_have_value("And how?")
    assert_seen(message)


def select_attempts(page):
    row(page, PAYMENT, 8).locator("code").dblclick(position={"x": 20, "y": 10})
    button(page, "Comment on selection").click()
    text_box(page).fill("This name.")


@pytest.mark.slow
@pytest.mark.parametrize("restart", [False, True])
def test_selected_text_is_never_stored_as_current_on_other_code(shop, serve, visit, restart):
    server = serve(shop)
    page = visit(server, DESKTOP)
    select_attempts(page)
    if restart:
        server.stop()
    shop.replace(PAYMENT, "ATTEMPTS = 3", "DEADLINE = 30")
    if restart:
        server.restart()
    expect(row(page, PAYMENT, 8)).to_have_text("DEADLINE = 30")
    send(page)
    if restart:
        expect(page.locator("#composer [role=alert]")).to_contain_text("Pick the place again")
        expect(text_box(page)).to_have_value("This name.")
        assert queue(shop) == []
    else:
        expect(card(page, "c1")).to_have_attribute("data-freshness", "outdated")


@pytest.mark.slow
@pytest.mark.parametrize("restart", [False, True])
def test_a_marked_area_is_never_stored_as_current_on_another_image(repo, serve, visit, restart):
    repo.commit()
    repo.write("logo.svg", LOGO)
    server = serve(repo)
    page = visit(server, DESKTOP)
    button(page, "Mark an area").click()
    text_box(page).fill("This corner.")
    expect(page.locator(".htmx-request")).to_have_count(0)
    repo.write("logo.svg", LOGO.replace("h7", "h33"))
    if restart:
        server.restart()
    expect(row(page, "logo.svg", 1)).to_contain_text("h33")
    send(page)
    if restart:
        expect(page.locator("#composer [role=alert]")).to_contain_text("Mark the area again")
        button(page, "Mark an area").click()
        send(page)
    expect(card(page, "c1")).to_have_attribute(
        "data-freshness", "current" if restart else "outdated"
    )
    if not restart:
        repo.write("logo.svg", LOGO)
        expect(card(page, "c1")).to_have_attribute("data-freshness", "current")


@pytest.mark.slow
def test_the_composer_stays_in_view_when_its_file_leaves_the_change(repo, serve, visit):
    repo.commit()
    for name in "ab":
        repo.write(f"{name}.py", long_file(70, name))
    page = visit(serve(repo))
    scroll_to(row(page, "b.py", 5), 300)
    row(page, "b.py", 5).tap()
    text_box(page).tap()
    page.keyboard.type("Why")
    (repo.root / "b.py").unlink()
    expect(file(page, "b.py")).to_have_count(0)
    assert_seen(text_box(page))
    expect(page.locator("#composer")).to_contain_text("b.py has left the change")
    page.keyboard.type(" five?")
    send(page)
    expect(card(page, "c1")).to_contain_text("Why five?")
    expect(card(page, "c1")).to_contain_text("b_5 = 5")


@pytest.mark.slow
def test_a_selection_that_the_press_clears_is_still_commented_on(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    row(page, PAYMENT, 8).locator("code").dblclick(position={"x": 20, "y": 10})
    button(page, "Comment on selection").hover()
    page.mouse.down()
    page.evaluate("getSelection().removeAllRanges()")
    page.mouse.up()
    send_comment(page, "This word.")
    expect(row(page, PAYMENT, 8).locator(".quoted")).to_have_text("ATTEMPTS")


@pytest.mark.slow
def test_a_refusal_names_no_field(shop, serve, visit):
    page = visit(serve(shop))
    row(page, NOTES, 3).tap()
    text_box(page).fill("  ")
    send(page)
    expect(page.locator("#composer [role=alert]")).to_have_text("The text must not be blank.")


@pytest.mark.slow
def test_a_button_that_says_the_opposite_works_before_its_last_answer_came(shop, serve, visit):
    page = visit(serve(shop))
    row(page, PAYMENT, 8).tap()
    note = send_comment(page, "Why three?")
    held = hold(page, "**/ui/resolve*")
    button(note, "Resolve").tap()
    eventually(page, lambda: held)
    button(note, "Resolve").tap()
    answer = held[0].fetch()
    button(note, "Reopen").tap()
    assert stored(shop) == []
    held[0].fulfill(response=answer)
    eventually(page, lambda: stored(shop) == [(8, "Why three?")], "the tap was dropped")
    expect(button(note, "Resolve")).to_be_visible()
