"""Approving can tell the agent what to do next."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import DESKTOP, assert_seen, button, press, sheet


def choice(page):
    press(button(page, "Finish"))
    assert_seen(picker := sheet(page).get_by_label("After approval"))
    return picker


@pytest.mark.slow
def test_the_choice_reaches_the_agent_and_is_remembered_on_another_device(shop, serve, visit):
    server = serve(shop)
    page = visit(server)
    picker = choice(page)
    expect(picker).to_have_value("")
    picker.select_option("commit")
    sheet(page).get_by_role("textbox").focus()
    shop.json("comment", "--file", "-", stdin={"kind": "file", "body": "Is this right?"})
    expect(sheet(page)).to_contain_text("1 comment for you")
    expect(picker).to_have_value("commit")
    press(button(sheet(page), "Approve"))
    expect(page.locator("#finished")).to_contain_text("The next agent will be told to commit.")
    assert shop.json("watch")["then"] == "commit"

    press(button(page.locator("#finished"), "Reopen"))
    expect(button(page, "Finish")).to_be_visible()
    desktop = visit(server, DESKTOP)
    expect(picker := choice(desktop)).to_have_value("commit")
    picker.select_option("")
    press(button(sheet(desktop), "Approve"))
    expect(desktop.locator("#finished")).to_contain_text("approved")
    assert shop.json("watch")["then"] is None


@pytest.mark.slow
def test_a_request_for_changes_orders_nothing_and_a_plan_offers_no_choice(shop, serve, visit):
    page = visit(serve(shop))
    choice(page).select_option("pull-request")
    press(button(sheet(page), "Request changes"))
    expect(page.locator("#finished")).to_contain_text("changes requested")
    assert "then" not in shop.json("watch")

    page = visit(serve(shop, "--plain", "README.md"))
    press(button(page, "Finish"))
    assert_seen(button(sheet(page), "Approve"))
    expect(sheet(page).get_by_label("After approval")).to_have_count(0)
