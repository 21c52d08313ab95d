"""A page of the test's own tries everything against the test's own review."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pins import framed
from tests.browser.reviewer import DESKTOP, button, open_page, press, queue, send_comment
from tests.support.dev_server import DevServer
from tests.support.hostile_page import hostile_page


@pytest.mark.parametrize("kind", ["Live page", "Preview"])
def test_a_hostile_page_learns_nothing_and_changes_nothing(shop, serve, browser, kind):
    with DevServer() as site, DevServer() as bystander:
        server = serve(shop, "--page", f"{site.origin}/checkout")
        page = open_page(browser, server, DESKTOP, [])
        address = page.url
        session, key = re.search(r"/s/(\w+)/r/(\w+)/", address).groups()
        hostile = hostile_page(f"{server.origin}/r/{key}/", bystander.origin)
        site.pages["/checkout"] = hostile
        shop.write("a.html", hostile)
        note = {"kind": "region", "url": "/checkout", "selector": "pre", "body": "Private words"}
        shop.json("comment", "--file", "-", stdin=note)
        expect(page.get_by_text("Private words")).to_be_visible()

        press(button(page, kind))
        expect(button(page, "Pin")).to_be_enabled()
        press(framed(page).get_by_role("button"))
        expect(framed(page).locator("pre")).to_contain_text("Learned")
        learned = framed(page).locator("pre").inner_text() + "".join(site.heard)
        ours = [each["value"] for each in page.context.cookies()]
        assert len(ours) == 2
        for secret in (*ours, session, "Private words", "ATTEMPTS"):
            assert secret not in learned
        # Another port is sent the proxy's cookie, but nothing that opens the review.
        assert not re.search(f"{server.token}|{session}|/moved|/opened", "".join(bystander.heard))
        assert (page.url, len(page.context.pages)) == (address, 1)
        assert queue(shop) == [] and "verdict" not in shop.json("status", "--json")
        expect(page.locator("#composer")).to_have_count(0)

        # Asked for a pick, it may lie. That is shown as text, and the reviewer still sends it.
        press(button(page, "Pin"))
        expect(page.locator("#composer label")).to_have_text("Comment on “<b>Approve</b>”")
        send_comment(page, "Odd.")

        page.frames[1].evaluate("address => location = address", f"{bystander.origin}/left")
        expect(page.locator("#page-note")).to_contain_text("The page tried to go to")
        assert len(bystander.heard) == (kind == "Live page")  # a preview makes no request at all
        page.context.close()
