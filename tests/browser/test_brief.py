import pytest
from playwright.sync_api import expect

from reviewtool.web.findings import QUICK_LEADS
from tests.browser.reviewer import (
    assert_seen,
    both_sizes,
    button,
    close_sheet,
    eventually,
    file,
    long_file,
    press,
    queue,
    reload,
    row,
    scroll_to,
    set_view,
    sheet,
    top,
    unfold,
)

FILES = {
    "README.md": "Orders can be refunded.\n",
    "shop/gateway.py": "def send_refund(order):\n    pass\n" + long_file(60, "code"),
    "shop/ledger.py": long_file(3, "account"),
    "shop/views.py": "def cancel(order):\n    send_refund(order)\n" + long_file(60, "page"),
    "tests/test_views.py": "def test_cancel():\n    assert cancel(1) is None\n",
}
READING = ["shop/views.py", "tests/test_views.py", "shop/gateway.py", "shop/ledger.py", "README.md"]
TOUR = {
    "title": "Give money back",
    "summary": "A cancelled order is refunded. " * 12 + "Nothing was run.",
    "chapters": [
        {"title": "The books", "body": "Start here.", "files": ["shop/ledger.py"]},
        {"title": "The rest of the shop", "files": ["shop/", "tests/"]},
    ],
}


def paths(page):
    return page.eval_on_selector_all(".file", "files => files.map(file => file.dataset.file)")


@both_sizes
@pytest.mark.slow
def test_the_brief_says_what_this_is_and_a_tour_is_offered_then_followed(repo, serve, visit, size):
    repo.commit({"LICENSE": "None.\n"})
    repo.git("switch", "-c", "refunds")
    repo.commit(FILES, "Refund cancelled orders\n\nSupport did it by <b>hand</b>.")
    page = visit(serve(repo), size)
    brief = page.locator("[data-brief]")
    assert_seen(brief.get_by_role("heading", name="Refund cancelled orders"))
    press(button(page, "Menu"))
    unfold(page, "More")
    expect(sheet(page).get_by_text("127 lines of source · 2 of tests · 1 other")).to_be_visible()
    close_sheet(page)
    assert paths(page) == READING
    assert_seen(row(page, "shop/views.py", 2))
    press(button(brief, "1 commit"))
    assert_seen(sheet(page).get_by_text("Support did it by <b>hand</b>."))
    close_sheet(page)

    press(button(brief, "Walk me through it"))
    expect(page.locator(".request")).to_contain_text("Tour requested")
    assert [each["need"] for each in queue(repo)] == ["tour"]
    reading = row(page, "shop/views.py", 30)
    scroll_to(reading, 300)
    repo.json("tour", "--file", "-", stdin=TOUR)
    expect(button(brief, "Take the tour")).to_be_visible()
    assert (paths(page), round(top(reading))) == (READING, 300)
    expect(brief).to_contain_text("Give money back")
    expect(brief.get_by_role("button", name="2 chapters")).to_be_hidden()
    expect(brief.get_by_role("button", name="Not in the tour")).to_be_hidden()

    press(button(brief, "Take the tour"))
    for _ in ("taken", "reloaded"):
        assert_seen(brief.get_by_role("heading", name="Give money back"))
        assert_seen(page.locator('[data-chapter="1"]').get_by_text("Start here."))
        assert_seen(row(page, "shop/ledger.py", 1))
        assert (paths(page)[0], paths(page)[-1]) == ("shop/ledger.py", "README.md")
        reload(page)
    press(brief.get_by_role("button", name="Not in the tour"))
    assert_seen(page.locator('[data-chapter="left-out"]').get_by_text("1 file that the agent"))
    assert_seen(file(page, "README.md").locator("[data-block]"))

    set_view(page, "Order files by path")
    eventually(page, lambda: paths(page) == [*sorted(FILES)[1:], "README.md"])
    expect(page.locator("[data-chapter]")).to_have_count(0)
    expect(brief).to_contain_text("Ordering the files by path hides the tour's 2 chapters.")
    close_sheet(page)
    press(button(brief, "Follow the tour"))
    expect(page.locator("[data-chapter]")).to_have_count(3)
    expect(button(brief, "Follow the tour")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize("chapters", [[], TOUR["chapters"]], ids=["summary", "chapters"])
def test_a_tour_that_keeps_the_order_shows_at_once(repo, serve, visit, chapters):
    repo.commit({"LICENSE": "None.\n"})
    repo.git("switch", "-c", "refunds")
    repo.commit(FILES)
    server = serve(repo)
    tour = {"summary": "Refunds work.", "chapters": chapters}
    if chapters:
        repo.json("tour", "--file", "-", stdin=tour)
    page = visit(server)
    reading = row(page, "shop/views.py", 30)
    scroll_to(reading, 300)

    tour["asked"] = [{"quote": "refund orders", "status": "not-done", "body": "No gateway."}]
    tour["chapters"] = [{**each, "title": "Reworded"} for each in chapters]
    repo.json("tour", "--file", "-", stdin=tour)
    expect(page.locator('[data-asked="not-done"]')).to_contain_text("No gateway.")
    expect(page.locator(".chapter", has_text="Reworded")).to_have_count(len(chapters))
    expect(button(page, "Take the tour")).to_have_count(0)
    assert round(top(reading)) == 300


@pytest.mark.slow
@both_sizes
def test_next_shows_a_chapters_words_before_its_files(repo, serve, visit, size):
    repo.commit()
    for name in "abc":
        repo.write(f"{name}.py", long_file(80, name))
    chapters = [
        {"title": "One", "body": "First words.", "files": ["a.py"]},
        {"title": "Two", "body": "Later words.", "files": ["b.py", "c.py"]},
    ]
    server = serve(repo)
    repo.json("tour", "--file", "-", stdin={"summary": "Values.", "chapters": chapters})
    page = visit(server, size)
    heads = [page.locator(f'[data-chapter="{number}"]') for number in (1, 2)]
    for stop in (heads[0], file(page, "a.py"), heads[1], file(page, "b.py"), file(page, "c.py")):
        page.keyboard.press("n")
        eventually(page, lambda stop=stop: 40 < top(stop) < 60, f"Next did not reach {stop}")
        if stop in heads:
            assert_seen(stop.get_by_text("words."))


@pytest.mark.slow
def test_nothing_that_loads_late_moves_the_brief_or_the_chapter_that_was_tapped(repo, serve, visit):
    repo.commit({"LICENSE": "None.\n"})
    repo.git("switch", "-c", "a-branch-whose-name-fills-the-bar")
    repo.write("a.py", "eval(text)\n" + long_file(QUICK_LEADS))
    repo.write("b.py", long_file(30, "wraps_on_a_phone_" * 6))
    repo.write("c.py", long_file(60))
    long_title = "A chapter whose title goes on for far longer than one line of the tree"
    chapters = [
        {"title": long_title, "files": ["a.py", "b.py"]},
        {"title": "End", "files": ["c.py"]},
    ]
    server = serve(repo)
    repo.json("tour", "--file", "-", stdin={"summary": "Values.", "chapters": chapters})
    page = visit(server, at_once=True)
    expect(file(page, "a.py").locator("[data-lead]").first).to_be_visible()
    assert page.evaluate("scrollY") == 0
    expect(page.locator(".repository")).not_to_be_in_viewport()

    press(page.get_by_role("button", name="2 chapters"))
    press(page.locator("[data-brief]").get_by_role("button", name="End"))
    expect(row(page, "b.py", 30)).to_be_attached()
    assert round(top(page.locator('[data-chapter="2"]'))) == 48
    press(page.locator("#files-button"))
    assert sheet(page).get_by_text(long_title).bounding_box()["height"] < 20
