import pytest
from playwright.sync_api import expect

from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.review.agent import replies
from tests.browser.reviewer import (
    DESKTOP,
    PHONE,
    assert_seen,
    assert_under,
    both_sizes,
    button,
    card,
    close_sheet,
    eventually,
    from_menu,
    gutter,
    keep_toasts,
    long_file,
    press,
    queue,
    reload,
    row,
    scroll_to,
    sheet,
    top,
)
from tests.support.payments import PAYMENT, write_change
from tests.support.scene import Scene

GATEWAY = "src/gateway.py"
SOURCE = f"{long_file(600)}def post(card, cents, key=None):\n    return send(card, value_7)\n"


@pytest.fixture
def shop(repo):
    repo.commit({GATEWAY: SOURCE, "jobs/refunds.py": "post(card, -cents)\n"})
    return write_change(repo)


def peeked(page, number):
    return page.locator(f'[data-peek="{GATEWAY}"] [data-new="{number}"]')


def title(page):
    return sheet(page).locator("h2")


def assert_at(target, y):
    expect(target).to_be_visible()
    eventually(target.page, lambda: abs(top(target) - y) < 2, f"{target} is not back at {y}")


@both_sizes
@pytest.mark.slow
def test_from_a_name_to_its_definition_a_comment_there_and_back(shop, serve, visit, size):
    page = visit(serve(shop), size)
    call = row(page, PAYMENT, 14)
    scroll_to(call, 300)
    if size == PHONE:
        press(call)
        expect(page.locator("#composer .names button")).to_have_text(
            ["post", "card", "cents", "key", "uuid4"]
        )
    began_at = top(call)
    if size == PHONE:
        press(button(page.locator("#composer"), "post"))
    else:
        call.get_by_text("post").click(modifiers=["ControlOrMeta"])
    assert_seen(peeked(page, 601))
    assert_seen(sheet(page).get_by_text("Used in 3 places, matched by name"))

    press(sheet(page).get_by_role("link", name="Open file"))
    expect(title(page)).to_contain_text("gateway.py")
    assert_seen(peeked(page, 601))
    expect(peeked(page, 7)).to_have_count(0)
    press(peeked(page, 602).locator("i"))
    form = sheet(page).locator("#composer")
    form.locator("textarea").fill("Is the key dropped?")
    assert_seen(peeked(page, 602))
    left_at = top(peeked(page, 602))

    press(button(form, "value_7"))
    expect(title(page)).to_contain_text("value_7")
    assert_seen(peeked(page, 7))
    press(button(sheet(page), "Back"))
    assert_at(peeked(page, 602), left_at)
    expect(form.locator("textarea")).to_have_value("Is the key dropped?")
    press(button(form, "Send"))
    expect(form).to_be_hidden()
    replies.reply(Scene.of(shop).review, "c1", "It is.")
    assert_seen(sheet(page).get_by_text("Agent: It is."))
    [sent] = Scene.of(shop).review.state().items.values()
    assert (sent.record.file, sent.record.from_line) == (GATEWAY, 602)

    sheet(page).evaluate("element => element.scrollTo(0, 0)")
    assert_seen(peeked(page, 7))
    page.go_back()
    expect(title(page)).to_contain_text("post")
    press(sheet(page).get_by_role("link", name=f"{PAYMENT}:6"))
    assert_seen(row(page, PAYMENT, 6))
    page.go_back()
    assert_seen(peeked(page, 601))
    page.go_back()
    expect(sheet(page)).to_be_hidden()
    assert_at(call, began_at)


@pytest.mark.slow
def test_explain_this_keeps_the_draft_and_its_answer_links_to_a_peek(shop, serve, visit):
    page = visit(serve(shop))
    keep_toasts(page)
    composer = page.locator("#composer")
    press(gutter(page, PAYMENT, 8))
    composer.locator("textarea").fill("Half a thought")

    page.route("**/ui/comment", lambda route: (route.fetch(), route.abort()), times=1)
    press(button(composer, "Explain this"))
    expect(page.locator("#toast")).to_contain_text("did not answer")
    with page.expect_response("**/ui/comment"):
        press(button(composer, "Explain this"))
    expect(page.locator("[data-card] > .prose")).to_have_text([EXPLAIN_THIS])
    expect(composer.locator("textarea")).to_have_value("Half a thought")
    press(button(composer, "Cancel"))

    replies.reply(Scene.of(shop).review, "c1", "See `gateway.py:300`.")
    press(card(page, "c1").get_by_role("link", name="gateway.py:300"))
    assert_seen(peeked(page, 300))
    reload(page)
    assert_seen(peeked(page, 300))
    press(peeked(page, 300))
    press(button(sheet(page), "Explain this"))
    assert_seen(sheet(page).get_by_role("link", name=EXPLAIN_THIS))
    expect(composer).to_be_hidden()
    close_sheet(page)
    eventually(page, lambda: not page.evaluate("history.state?.peek"))

    from_menu(page, "Search the change")
    page.get_by_role("searchbox").fill("-cents")
    press(sheet(page).get_by_role("button", name="Search all of the repository"))
    assert_seen(sheet(page).get_by_role("link", name="jobs/refunds.py:1"))
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("-cents")


@pytest.mark.slow
def test_a_comment_in_a_peek_leaves_the_one_being_written_in_the_diff_alone(shop, serve, visit):
    page = visit(serve(shop))
    composer = page.locator("#composer")
    press(row(page, PAYMENT, 14))
    composer.locator("textarea").fill("In the diff.")
    press(button(composer, "post"))
    press(sheet(page).get_by_role("link", name="Open file"))
    expect(title(page)).to_contain_text("gateway.py")
    press(peeked(page, 601))
    expect(composer.locator("textarea")).to_have_value("")
    composer.locator("textarea").fill("In the peek.")
    shop.write(GATEWAY, f"import os\n{SOURCE}")
    expect(composer).to_contain_text("on line 602")
    reload(page)
    assert_under(composer, peeked(page, 602))
    press(button(composer, "Send"))
    assert_seen(sheet(page).get_by_role("link", name="In the peek."))

    close_sheet(page)
    assert_under(composer, row(page, PAYMENT, 14))
    press(button(composer, "Send"))
    expect(composer).to_be_hidden()
    assert [(each["file"], each["from_line"], each["body"]) for each in queue(shop)] == [
        (GATEWAY, 602, "In the peek."),
        (PAYMENT, 14, "In the diff."),
    ]


@pytest.mark.slow
def test_the_keyboard_alone_reaches_a_definition_and_comments_on_it(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    row(page, PAYMENT, 14).evaluate("row => { row.tabIndex = -1; row.focus(); }")
    page.keyboard.press("d")
    page.keyboard.press("Enter")
    sheet(page).get_by_role("link", name="Open file").press("Enter")
    expect(title(page)).to_contain_text("gateway.py")
    for key in "Jc":
        page.keyboard.press(key)
    page.keyboard.type("jk")
    page.keyboard.press("Control+Enter")
    assert_seen(sheet(page).get_by_role("link", name="jk"))
    record = Scene.of(shop).item("c1").record
    assert (record.from_line, record.to_line) == (601, 602)
    page.keyboard.press("Escape")
    expect(sheet(page)).to_be_hidden()


@pytest.mark.slow
def test_a_ruby_method_is_looked_up_with_its_final_mark(repo, serve, visit):
    repo.commit({"order.rb": "def charge\n  try_it\nend\n\ndef charge!\n  insist\nend\n"})
    repo.write("job.rb", "order.charge! if total!=0\n")
    page = visit(serve(repo))
    press(row(page, "job.rb", 1))
    expect(page.locator(".names button")).to_have_text(["order", "charge!", "total"])
    press(button(page, "charge!"))
    assert_seen(sheet(page).get_by_text("insist"))
