import pytest
from playwright.sync_api import expect

from tests.browser.pins import assert_pinned, framed, pin, start_pinning
from tests.browser.reviewer import (
    DESKTOP,
    answer,
    assert_seen,
    badges,
    button,
    card,
    press,
    queue,
    reply,
    send_comment,
)
from tests.support.dev_server import ORDER, DevServer
from tests.support.payments import choice, quiz


@pytest.fixture
def site():
    with DevServer() as site:
        yield site


@pytest.fixture
def server(shop, serve, site):
    return serve(shop, "--page", f"{site.origin}/checkout")


@pytest.mark.slow
def test_a_pin_made_by_touch_reaches_the_agent_and_stays_on_the_mended_button(
    shop, site, server, visit
):
    page = visit(server, has_live_page=True)
    assert not page.evaluate("performance.getEntries().some(each => /pages\\//.test(each.name))")
    press(button(page, "Live page"))
    pay = framed(page).get_by_role("button")
    comment = pin(page, pay, "A typo.")
    assert page.frames[1].title() == "Shop"  # the tap did not reach the button
    assert_pinned(page, pay)

    (sent,) = queue(shop)
    assert (sent["kind"], sent["url"]) == ("region", f"{site.origin}/checkout")
    assert (sent["selector"], sent["text"], sent["viewport"]["width"]) == (
        "button.pay",
        "Pay nwo",
        390,
    )
    assert sent["area"]["x"] == pytest.approx(20 / 390, abs=0.001)

    page.frames[1].evaluate("scrollBy(0, 90)")
    assert_pinned(page, pay)
    page.set_viewport_size({"width": 600, "height": 700})
    assert_pinned(page, pay)
    press(pay)
    assert page.frames[1].title() == "paid"

    press(button(page, "Diff"))
    expect(comment).to_contain_text("“Pay nwo” on /checkout")
    press(button(page, "Finish"))
    press(button(page, "Request changes"))
    expect(page.locator("#finished")).to_be_visible()
    site.pages["/checkout"] = "<button>Back</button>" + ORDER.replace(sent["text"], "Pay now")
    shop.write("checkout.txt", "Pay now\n")
    shop.json("done", sent["id"], "--body", "Mended.")
    shop.json("ready")
    page.wait_for_selector("html[data-span=since-1][data-ready]", state="attached")
    press(comment.get_by_role("button", name="Pay nwo"))
    assert_pinned(page, button(framed(page), "Pay now"))
    assert_seen(comment)
    reply(comment, "Thanks.")

    site.pages["/checkout"] = "<h1>Sold out</h1><button class='pay'>Subscribe</button>"
    press(button(page, "Reload"))
    expect(comment).to_contain_text("Outdated")
    expect(comment).to_contain_text("Pay nwo")
    expect(page.locator("#page-marks > *")).to_have_count(0)


@pytest.mark.slow
def test_logging_in_a_dragged_box_and_a_dev_server_that_comes_back(shop, site, server, visit):
    page = visit(server, DESKTOP, has_live_page=True)
    site.stop()
    press(button(page, "Live page"))
    expect(framed(page).get_by_text("Nothing answers at")).to_be_visible()
    site.start()
    press(framed(page).get_by_role("link", name="Your account"))
    framed(page).get_by_label("Name").fill("Ann")
    press(button(framed(page), "Log in"))
    expect(page.locator("#page-path")).to_have_text("/account")
    press(button(page, "Phone"))
    expect(page.locator("iframe")).to_have_css("width", "390px")

    heading = framed(page).get_by_role("heading", name="Hello, Ann").bounding_box()
    press(button(page, "Pin"))
    expect(framed(page).locator("body")).to_have_css("cursor", "crosshair")
    page.mouse.move(heading["x"] + 10, heading["y"] + 5)
    page.mouse.down()
    page.mouse.move(heading["x"] + 110, heading["y"] + 25)
    page.mouse.up()
    page.locator("#composer textarea").fill("Too")
    page.reload()  # the page, the draft and its place all come back
    expect(page.locator("#composer")).to_contain_text("on a box in “Hello, Ann”")
    expect(page.locator("#page-path")).to_have_text("/account")
    send_comment(page, "Too large.")
    assert queue(shop)[0]["area"]["w"] == pytest.approx(100 / 390, abs=0.01)
    assert page.locator("#page-marks > *").bounding_box()["width"] == pytest.approx(100, abs=1)

    press(framed(page).get_by_role("link", name="Order"))
    expect(page.locator("#page-path")).to_have_text("/checkout")
    expect(page.locator("#page-marks > *")).to_have_count(0)
    page.frames[1].evaluate("history.back()")
    expect(page.locator("#page-path")).to_have_text("/account")
    press(framed(page).get_by_role("link", name="Order"))
    expect(page.locator("#page-path")).to_have_text("/checkout")
    press(button(page, "Comment at pin 1"))
    expect(page.locator("#page-path")).to_have_text("/account")
    start_pinning(page)
    page.keyboard.press("Escape")
    expect(button(page, "Pin")).to_have_attribute("aria-pressed", "false")


@pytest.mark.slow
def test_an_agents_question_on_a_region_is_in_the_navigator_and_is_seen_with_its_element(
    shop, server, visit
):
    nowhere = {"file": None, "from_line": None, "to_line": None, "quote": None}
    region = {"kind": "region", "url": "/checkout", "text": "Total", **nowhere}
    shop.json("quiz", "--file", "-", stdin=quiz(choice(**region), choice()))
    page = visit(server, has_live_page=True)
    press(badges(page).first)
    assert_pinned(page, framed(page).get_by_text("Total"))
    answer(card(page, "z1:q1"), "The card pays twice")
    press(card(page, "z1:q1").locator("[data-next]"))
    expect(page.locator("iframe")).to_have_count(0)
    expect(card(page, "z1:q2")).to_be_in_viewport()


@pytest.mark.slow
def test_a_comment_that_names_only_a_page_is_on_all_of_it(shop, site, server, visit):
    shop.json("comment", "--file", "-", stdin={"kind": "region", "url": "/checkout", "body": "New"})
    page = visit(server, has_live_page=True)
    press(button(page, "Live page"))
    expect(page.locator("#page-marks > *")).to_have_css("width", "390px")


@pytest.mark.slow
def test_allowing_an_address_a_port_that_is_not_reached_and_a_box_dragged_by_touch(
    shop, site, serve, visit
):
    server = serve(shop)
    (server.store / "page-request").write_text(f"{site.origin}/checkout")
    page = visit(server, has_live_page=True)
    page.route("**/__reviewtool/ready", lambda route: route.abort())  # as for a certificate
    assert site.heard == []
    press(button(page, "Allow"))
    expect(page.get_by_role("link", name="Open that port")).to_be_visible()
    page.unroute("**/__reviewtool/ready")
    press(button(page, "Reload"))

    start_pinning(page)
    finger = page.context.new_cdp_session(page)
    for kind, y in (("touchStart", 300), ("touchMove", 250), ("touchMove", 150), ("touchEnd", 0)):
        points = [{"x": y, "y": y}] if y else []
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    send_comment(page, "Too airy.")
    assert queue(shop)[0]["area"]["w"] == pytest.approx(150 / 390, abs=0.01)
