import json
import re

import pytest
from playwright.sync_api import expect

from reviewtool.base.user_folder import data_folder
from reviewtool.review.agent import replies
from reviewtool.review.reviewer.verdicts import finish
from tests.browser.menus import from_more
from tests.browser.reviewer import (
    DESKTOP,
    PHONE,
    answer,
    assert_seen,
    button,
    card,
    eventually,
    file,
    from_menu,
    lose_the_answer,
    press,
    ready,
    row,
    scroll_to,
    send_comment,
    sheet,
)
from tests.browser.test_accessibility import _SIDEWAYS, _SMALL_CONTROLS, _VIOLATIONS, AXE
from tests.support import payments
from tests.support.command import SERVER_CONSTANTS
from tests.support.receiver import SECRET, Receiver
from tests.support.scene import Scene
from tests.support.server import end_server, server_folder


@pytest.fixture
def phone():
    with Receiver() as receiver:
        yield receiver


def listed(page, repository):
    return page.locator("[data-review]", has_text=repository)


def is_seen(kind):
    """Whether the server has noted that a wait of that kind was on screen."""
    known = data_folder() / "announced.json"
    reviews = json.loads(known.read_text()).values() if known.exists() else ()
    return any(kind in review["seen"] for review in reviews)


def give_verdict(page, verdict, comment=""):
    press(page.locator("#finish"))
    sheet(page).locator("textarea").fill(comment)
    press(button(sheet(page), verdict))
    assert_seen(page.locator("#onward"))


def follow(page, name):
    with page.expect_navigation():
        press(page.get_by_role("link", name=name))
    ready(page)


@pytest.mark.slow
def test_a_day_with_three_repositories_is_played_from_notifications_alone(desk, visit, phone):
    assert desk.run("inbox", "--notify", phone.url).returncode == 0
    page = visit(desk, at_once=True)
    assert_seen(page.get_by_text("No reviews yet"))
    titles = ["reviewtool"]

    def put_away():
        page.goto("about:blank")

    def tap_notification(title):
        titles.append(title)
        eventually(page, lambda: len(phone.messages) >= len(titles), f"{title} never came")
        assert phone.titles == titles
        link = phone.messages[-1]["message"].splitlines()[-1]
        assert re.fullmatch(rf"{desk.origin}/(r/\w+/)?", link)
        page.goto(link, wait_until="commit")
        ready(page)

    put_away()
    shop = desk.serve("shop")
    tap_notification("shop: New review")
    assert_seen(page.locator("[data-file] .row").first)
    give_verdict(page, "Request changes", "Try five times.")
    put_away()

    notes = desk.serve("notes")
    tap_notification("notes: New review")
    from_more(page, "Comment on the whole change")
    send_comment(page, "Why retry at all?")
    put_away()
    (asked,) = notes.json("watch")["queue"]
    notes.json("reply", asked["id"], "--body", "The gateway times out.")
    tap_notification("notes: A reply")
    assert_seen(card(page, asked["id"]).get_by_text("The gateway times out."))
    give_verdict(page, "Approve")
    expect(page.locator("#onward")).to_contain_text("Nothing else waits for you.")
    put_away()

    ledger = desk.serve("ledger")
    tap_notification("ledger: New review")
    page.keyboard.press("j")
    ledger.json("suggest", "--file", "-", stdin=[payments.suggestion()])
    expect(card(page, "s1")).to_be_attached()  # on screen, so no message names it
    eventually(page, lambda: is_seen("suggestion"))
    put_away()
    ledger.json("quiz", "--file", "-", stdin=payments.quiz())
    tap_notification("ledger: A quiz of 1 question")
    answer(card(page, "z1:q1"), payments.choice()["options"][0])
    put_away()

    end_server()  # the next command brings it back, and nothing is announced again
    scene = Scene.of(shop)
    (asked,) = scene.watch()["queue"]
    shop.replace(payments.PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 5")
    replies.done(scene.review, [asked["id"]], "It is five now.")
    replies.ready(scene.review, "Five tries.")
    shop.json("status", "--json")
    tap_notification("shop: Round 2 is ready, 1 comment done")
    assert_seen(row(page, payments.PAYMENT, 8))
    assert_seen(page.get_by_role("link", name="Inbox: 1 other review waits"))
    give_verdict(page, "Approve")
    follow(page, "Next review")
    expect(page.locator(".repository")).to_have_text("ledger")
    give_verdict(page, "Approve")
    put_away()

    notes.write("late.py", "x = 1\n")
    tap_notification("notes: Changed since you approved")
    give_verdict(page, "Approve")
    press(page.locator("#onward a"))
    assert_seen(page.get_by_text("Nothing waits for you."))
    assert_seen(page.get_by_text("Done · 3"))
    for repo in (shop, notes, ledger):
        status = repo.json("status", "--json")
        assert status["verdict"] == "approved" and "changed_since_verdict" not in status
    assert phone.titles == titles


@pytest.mark.slow
def test_a_tab_that_nobody_uses_stays_live_and_holds_back_no_notification(desk, visit, phone):
    assert desk.run("inbox", "--notify", phone.url).returncode == 0
    shop = desk.serve("shop")
    page = visit(desk, DESKTOP, at_once=True)
    page.clock.install()
    page.goto(shop.link, wait_until="commit")
    ready(page)
    eventually(page, lambda: "shop: New review" in phone.titles)

    with page.expect_request("**/events?in_use=1"):
        from_more(page, "Comment on the whole change")
    comment = send_comment(page, "Why retry at all?")
    scroll_to(comment, 150)
    with page.expect_request("**/events"):
        page.clock.fast_forward("02:01")
    shop.json("reply", "c1", "--body", "The gateway times out.")
    assert_seen(comment.get_by_text("The gateway times out."))
    eventually(page, lambda: "shop: A reply" in phone.titles)

    with page.expect_request("**/events?in_use=1"):
        page.mouse.move(700, 500, steps=2)
    expect(page.locator("[data-unread]")).to_have_count(0)
    desk.run("stop", "--all")
    assert "ERROR" not in (server_folder() / "server.log").read_text()


@pytest.mark.slow
def test_a_phone_that_drops_off_the_network_with_the_review_open_is_told(desk, visit, phone):
    shop = desk.serve("shop")
    page = visit(desk, at_once=True)
    with page.expect_request("**/events?in_use=1"):
        press(listed(page, "shop"))
    ready(page)
    eventually(page, lambda: is_seen("review"))
    assert desk.run("inbox", "--notify", phone.url).returncode == 0
    # As with a lost signal, the server sees the stream stay open, and hears nothing more.
    page.route("**/*", lambda route: None)
    shop.json("quiz", "--file", "-", stdin=payments.quiz())
    eventually(page, lambda: "shop: A quiz of 1 question" in phone.titles)
    page.unroute_all(behavior="ignoreErrors")


@pytest.mark.slow
def test_a_verdict_whose_answer_is_lost_still_leads_on(desk, visit):
    desk.serve("shop")
    page = visit(desk, at_once=True)
    follow(page, "shop")
    press(page.locator("#finish"))
    assert_seen(button(sheet(page), "Approve"))
    page.route("**/ui/finish*", lose_the_answer, times=1)
    press(button(sheet(page), "Approve"))
    assert_seen(sheet(page).get_by_role("heading", name="Approved"))
    press(button(sheet(page), "Close"))
    assert_seen(page.locator("#onward"))


@pytest.mark.slow
def test_a_page_whose_review_fresh_replaced_leads_to_the_new_one(desk, visit):
    shop = desk.serve("shop")
    page = visit(desk, at_once=True)
    follow(page, "shop")
    old, notice = page.url, page.get_by_text("A new review replaced this one.")
    assert shop.run("serve", "--background", "--no-open", "--fresh").returncode == 0
    assert_seen(notice)
    press(button(page, "Stay here"))
    press(page.locator("#finish"))
    assert_seen(button(sheet(page), "Approve"))
    expect(notice).to_be_hidden()
    page.goto(old)
    follow(page, "Open it")
    assert page.url != old
    expect(page.locator("#onward")).to_be_hidden()


@pytest.mark.slow
def test_an_open_inbox_notices_that_an_edit_after_approval_was_undone(desk, visit):
    shop = desk.serve("shop")
    finish(Scene.of(shop).review, "approved", then="commit")
    page = visit(desk, at_once=True)
    for old, new, whom in ((3, 4, "reviewer"), (4, 3, "agent")):
        shop.replace(payments.PAYMENT, f"ATTEMPTS = {old}", f"ATTEMPTS = {new}")
        expect(listed(page, "shop")).to_have_attribute("data-waiting-for", whom)


@pytest.mark.slow
def test_an_open_inbox_keeps_a_rows_counts_and_tests_current(desk, visit, monkeypatch):
    waits = {
        "reviewtool.inbox.live._HEARTBEAT_SECONDS": 0.3,
        "reviewtool.inbox.edits._FRESH_SECONDS": 0,
    }
    monkeypatch.setenv(SERVER_CONSTANTS, json.dumps(waits))
    desk.run("stop", "--all")
    desk.url = desk.pairing_link()
    shop = desk.serve("shop")
    page = visit(desk, at_once=True)
    assert_seen(listed(page, "shop").get_by_text("+14 −2"))
    shop.write("more.py", "x = 1\n")  # neither this nor a run is in the review's logs
    assert_seen(listed(page, "shop").get_by_text("+15 −2"))
    report = shop.root.parent / "report.xml"
    script = f"echo '<testsuite><testcase name=\"a\"/></testsuite>' > {report}"
    shop.run("run", "--junit", str(report), "--", "sh", "-c", script)
    assert_seen(listed(page, "shop").get_by_text("1 test passed"))


@pytest.mark.slow
def test_the_list_is_live_in_every_tab_and_keeps_what_is_typed_or_unfolded(desk, visit):
    shop = desk.serve("shop")
    page = visit(desk, DESKTOP, at_once=True)
    expect(page).to_have_title("(1) Reviews")
    review = page.context.new_page()
    review.goto(shop.link, wait_until="commit")
    ready(review)
    give_verdict(review, "Approve")
    expect(page).to_have_title("Reviews")
    press(page.get_by_text("Done · 1"))

    desk.serve("notes")
    assert_seen(listed(page, "notes").get_by_text("New review"))
    assert_seen(listed(page, "shop"))
    expect(page.locator("link[rel=icon]")).to_have_attribute("href", re.compile("%3E1%3C"))
    expect(review.locator("#back")).to_contain_text("1")
    review.close()  # it held the stream

    page.keyboard.press("/")
    page.keyboard.type("ledg")
    assert_seen(page.get_by_text("No review matches"))
    desk.serve("ledger")
    assert_seen(listed(page, "ledger"))
    expect(page.locator("[data-review]")).to_have_count(1)
    expect(page.locator("#search")).to_be_focused()
    page.locator("#search").fill("shop")
    assert_seen(listed(page, "shop"))


@pytest.mark.slow
def test_a_review_leads_back_and_can_be_deleted_and_a_link_alone_sees_no_inbox(desk, visit):
    shop, notes = desk.serve("shop"), desk.serve("notes")
    page = visit(desk, at_once=True)
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")  # for a home screen
    assert manifest["errors"] == [] and manifest["manifest"]["startUrl"] == page.url
    assert page.request.get(manifest["manifest"]["icons"][0]["url"]).body().startswith(b"\x89PNG")
    expect(page.locator(".dot")).to_have_count(2)
    follow(page, "shop")
    page.keyboard.press("j")
    eventually(page, lambda: is_seen("review"))
    follow(page, "Inbox: 1 other review waits")
    expect(page.locator(".dot")).to_have_count(1)

    expect(page.locator("#list").get_by_role("button")).to_have_count(0)
    from_menu(page, "Delete reviews")
    press(page.locator("li", has_text="shop").get_by_role("button"))
    press(button(sheet(page), "Delete"))
    expect(sheet(page)).to_be_hidden()
    expect(page.locator("[data-review]")).to_have_count(1)
    assert shop.json("list", "--json")["reviews"] == []
    press(button(page, "Done"))
    expect(page.locator("#list").get_by_role("button")).to_have_count(0)

    desk.url = notes.link
    linked = visit(desk, at_once=True)
    assert linked.locator("#back, #onward, [href*='inbox/']").count() == 0


@pytest.mark.slow
def test_the_inbox_and_an_open_review_carry_on_after_the_server_restarts(desk, visit):
    shop = desk.serve("shop")
    inbox = visit(desk, at_once=True)
    review = inbox.context.new_page()
    review.goto(shop.link, wait_until="commit")
    ready(review)
    end_server()
    for page in (inbox, review):
        assert_seen(page.get_by_text("Connection lost"))
    assert_seen(review.locator("#back"))

    desk.serve("notes")
    assert_seen(listed(inbox, "notes"))
    assert_seen(review.get_by_role("link", name="Inbox: 1 other review waits"))
    shop.write("late.py", "x = 1\n")
    expect(file(review, "late.py")).to_be_attached()
    for page in (inbox, review):
        expect(page.locator("#offline")).to_be_hidden()


@pytest.mark.slow
def test_notifications_are_set_up_on_the_page_and_a_desktop_tab_notifies(desk, visit, phone):
    page = visit(desk, DESKTOP, at_once=True)
    page.evaluate("""() => {
      window.shown = [];
      window.Notification = class {
        static permission = "default";
        static async requestPermission() { this.permission = "granted"; }
        constructor(title) { shown.push(title); }
      };
    }""")
    from_menu(page, "Notifications")
    for url, outcome in (("nonsense", "not one Apprise URL"), (phone.url, "test message was sent")):
        sheet(page).get_by_label("Apprise URL").fill(url)
        press(button(sheet(page), "Save and send a test"))
        assert_seen(sheet(page).get_by_text(outcome))
    press(switch := sheet(page).get_by_role("switch"))
    expect(switch).to_be_checked()
    press(button(sheet(page), "Close"))

    phone.status = 401
    desk.serve("shop")
    assert_seen(page.get_by_text("A notification failed. JSON refused the message"))
    assert page.evaluate("shown") == ["shop: New review"]
    assert SECRET not in page.content()


@pytest.mark.slow
def test_the_inbox_and_its_sheets_are_accessible(desk, visit):
    tour = {"title": "Retry" * 20, "summary": "Three times."}
    desk.serve("shop").json("tour", "--file", "-", stdin=tour)
    page = visit(desk, PHONE, at_once=True)
    page.evaluate(AXE)
    page.set_viewport_size({"width": 320, "height": 640})
    for name in (None, "Notifications", "Paired browsers", "Pair a phone"):
        if name:
            from_menu(page, name)
            assert_seen(sheet(page).get_by_role("heading", name=name))
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            assert page.evaluate(_VIOLATIONS, None) == []
        assert page.evaluate(_SIDEWAYS, 320) + page.evaluate(_SMALL_CONTROLS) == []
        page.keyboard.press("Escape")
