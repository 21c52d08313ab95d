"""Pairing a browser, and the addresses with no secret that then lead to its session."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import DESKTOP, assert_seen, button, from_menu, press, ready, sheet
from tests.support.waiting import until


def at(server, url):
    return SimpleNamespace(origin=server.origin, url=url)


def go(page, url):
    page.goto(url, wait_until="commit")
    return page


def public_address(repo):
    reviews = repo.json("list", "--all", "--json")["reviews"]
    return next(each["url"] for each in reviews if each["repository"] == str(repo.root))


@pytest.mark.slow
def test_a_desktop_pairs_a_phone_once_and_removes_it_at_once(desk, visit):
    address = public_address(desk.serve("shop"))
    page = visit(desk, DESKTOP, at_once=True)
    from_menu(page, "Pair a phone")
    assert_seen(sheet(page).get_by_text("reviewtool inbox --phone"))
    press(button(sheet(page), "Close"))

    desk.pairing_link("--allow-host", "desk.example")
    from_menu(page, "Pair a phone")
    assert_seen(sheet(page).get_by_role("img", name="QR code"))
    link = sheet(page).locator(".link").inner_text().replace("https://desk.example", desk.origin)
    phone = visit(at(desk, link), at_once=True)
    assert_seen(sheet(page).get_by_role("heading", name="Paired browsers"))
    review = go(phone.context.new_page(), address)
    ready(review)

    press(button(sheet(page).locator(".item", has_text="Last seen"), "Remove"))
    expect(button(sheet(page), "Remove")).to_have_count(1)
    assert_seen(phone.get_by_text("This browser is not signed in"))
    assert_seen(review.get_by_text("This browser is no longer paired"))
    assert_seen(go(phone, link).get_by_text("This link has been used"))
    assert_seen(go(phone, address).get_by_text("This browser is not signed in"))


@pytest.mark.slow
def test_a_removed_browser_keeps_no_link_that_it_opened_while_paired(desk, visit):
    shop = desk.serve("shop")
    desktop = visit(desk, DESKTOP, at_once=True)
    phones = [visit(at(desk, desk.pairing_link()), at_once=True) for _ in range(2)]
    ready(go(phones[0], shop.link))
    go(phones[1], "about:blank")
    from_menu(desktop, "Paired browsers")
    for left in (2, 1):
        press(button(sheet(desktop).locator(".item", has_text="Last seen").first, "Remove"))
        expect(button(sheet(desktop), "Remove")).to_have_count(left)
    phones[0].reload(wait_until="commit")
    assert_seen(phones[0].get_by_text("This browser is not signed in"))
    ready(go(phones[1], shop.link))  # it learns of its removal only now, and the link still works
    ready(go(phones[1], public_address(shop)))


@pytest.mark.slow
def test_public_addresses_lead_each_browser_to_what_it_may_see(desk, visit):
    shop, notes = desk.serve("shop"), desk.serve("notes")
    paired = visit(desk, at_once=True)
    assert_seen(go(paired, desk.origin).get_by_text("Waiting for you · 2"))
    notes.run("stop")
    ready(go(paired, f"{public_address(notes)}?span=whole#main"))
    expect(paired.locator(".repository")).to_have_text("notes")
    expect(paired).to_have_url(re.compile(r"/s/\w+/r/\w+/\?span=whole#main$"))
    assert notes.run("forget", "--review", "retry", "--yes").stdout == "Deleted retry.\n"
    assert_seen(paired.get_by_text("This review was deleted."))
    paired.reload()
    press(paired.get_by_role("link", name="Go to the inbox"))
    assert_seen(paired.get_by_text("Waiting for you · 1"))

    linked = visit(at(desk, shop.link), at_once=True)
    ready(linked)
    assert_seen(go(linked, f"{desk.origin}/?token=cut").get_by_text("does not open a review"))
    ready(go(linked, f"{desk.origin}/?span=whole"))
    expect(linked).to_have_url(re.compile(r"/s/\w+/r/\w+/\?span=whole$"))
    ready(go(linked, public_address(shop)))
    expect(linked.locator("#back")).to_have_count(0)
    shop.run("stop")
    assert_seen(linked.get_by_text("This review was closed."))
    shop.run("serve", "--background", "--no-open")
    expect(linked.locator("#offline")).to_be_hidden()


@pytest.mark.slow
def test_finish_says_how_to_pair_and_open_tabs_follow_each_pairing(desk, visit):
    shop = desk.serve("shop")
    visit(desk, at_once=True)
    page = visit(at(desk, shop.link), at_once=True)
    press(page.locator("#finish"))
    assert_seen(sheet(page).locator("#how-to-pair"))
    expect(button(sheet(page), "Approve")).to_have_count(0)
    preview = page.evaluate("fetch('ui/publish/preview').then((reply) => reply.text())")
    assert "Only a paired browser" in preview

    inbox = page.context.new_page()
    for _ in range(2):
        with page.expect_event("load"):
            ready(go(inbox, desk.pairing_link()))
    ready(page)
    press(page.locator("#finish"))
    press(button(sheet(page), "Approve"))
    assert_seen(page.locator("#onward"))
    from_menu(inbox, "Paired browsers")
    expect(button(sheet(inbox), "Remove")).to_have_count(2)


@pytest.mark.slow
def test_the_demo_shows_an_inbox_and_leaves_no_browser_paired(shop, serve, visit):
    own, demo = serve(shop), serve(shop, "demo")
    link = until(lambda: re.search(r"The inbox.*: (\S+)", demo.stderr))[1]
    page = visit(at(demo, link), at_once=True)
    for text in ("corner-shop", "make 1 choice", "Changed since you approved"):
        assert_seen(page.locator("[data-review]", has_text=text))
    press(page.get_by_text("Plan: offline drafts"))
    ready(page)
    press(button(page, "On every edit"))
    expect(page.get_by_text("I am only a script")).to_be_visible()

    demo.stop()
    ready(go(page, own.url))
    press(page.locator("#finish"))
    assert_seen(button(sheet(page), "Approve"))
    assert len(shop.json("list", "--all", "--json")["reviews"]) == 1
