"""A file that was split, as the page tells of it."""

from playwright.sync_api import expect

from tests.browser.reviewer import assert_seen, press, row
from tests.support.moved_code import function


def module(*names):
    return "".join("\n".join((*function(name), "", "")) for name in names)


def test_the_brief_says_what_arrived_and_links_to_what_did_not(repo, serve, visit):
    repo.commit({"views.py": module("cart", "pay", "void") + "@login_required\n" + module(*"abc")})
    (repo.root / "views.py").unlink()
    repo.write("orders.py", module("cart", "pay"))
    repo.write("staff.py", module("c", "a", "b")[: -len(module("b"))])
    repo.write("users.py", module("b"))
    page = visit(serve(repo))
    brief = page.locator("[data-brief]")
    assert_seen(brief.get_by_role("heading", name="4 of 6 functions are unchanged"))

    press(brief.get_by_role("link", name="void"))
    assert_seen(page.get_by_text("def void(order, gateway):"))
    press(brief.get_by_role("link", name="a", exact=True))
    assert_seen(row(page, "staff.py", 12))
    assert_seen(page.locator(".row.removed", has_text="@login_required"))
    assert_seen(page.locator('[data-file="staff.py"] [data-lead="edited-move"]'))

    repo.write("staff.py", module("c") + "@login_required\n" + module("a", "void"))
    expect(brief.get_by_role("heading")).to_have_text("All 6 functions are unchanged")
    expect(brief.get_by_role("link")).to_have_count(0)
