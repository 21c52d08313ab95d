import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    DESKTOP,
    assert_seen,
    assert_under,
    button,
    card,
    close_sheet,
    eventually,
    file,
    from_menu,
    gutter,
    keep_toasts,
    long_file,
    queue,
    ready,
    reload,
    row,
    send_comment,
    set_view,
    sheet,
)
from tests.support.payments import NOTES, PAYMENT, choice, comment, quiz


@pytest.mark.slow
def test_the_split_view_pairs_lines_and_takes_comments_on_either_side(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    expect(row(page, PAYMENT, 6).locator(".word").first).to_contain_text("Timeout")
    button(page, "Split").click()
    expect(page.locator(".pair").first).to_be_visible()
    reload(page)
    old, new = row(page, PAYMENT, 1, "old").bounding_box(), row(page, PAYMENT, 1).bounding_box()
    assert (old["y"], old["x"] + old["width"]) == (new["y"], new["x"])
    gutter(page, PAYMENT, 1, "old").click()
    send_comment(page, "Left.")
    assert [(each["side"], each["from_line"]) for each in queue(shop)] == [("old", 1)]
    button(page, "Unified").click()
    expect(page.locator(".pair")).to_have_count(0)
    assert_under(card(page, "c1"), row(page, PAYMENT, 1))


@pytest.mark.slow
def test_context_opens_a_little_at_a_time(repo, serve, visit):
    repo.commit({"a.py": long_file(200)})
    repo.replace("a.py", "value_100 =", "changed =")
    page = visit(serve(repo))
    button(page, "Show the 20 lines before").tap()
    expect(row(page, "a.py", 77)).to_have_text("value_77 = 77")
    expect(row(page, "a.py", 76)).to_have_count(0)
    button(page, "Show the next 20 lines").tap()
    expect(row(page, "a.py", 123)).to_be_visible()
    reload(page)
    expect(file(page, "a.py").locator(".row")).to_have_count(48)


@pytest.mark.slow
def test_white_space_can_be_ignored_and_cards_stay(repo, serve, visit):
    repo.commit({"a.py": "one\ntwo\n"})
    repo.write("a.py", "  one\n  two\n")
    repo.json("comment", "--file", "-", stdin=comment(file="a.py", from_line=2, side="old"))
    page = visit(serve(repo))
    set_view(page, "Ignore white space")
    expect(file(page, "a.py")).to_contain_text("Only white space changed, but it may matter here.")
    expect(page.locator(".row.added")).to_have_count(0)
    assert_under(card(page, "a1"), row(page, "a.py", 2))


@pytest.mark.slow
def test_a_file_that_was_only_reformatted_is_folded_until_more_changes(repo, serve, visit):
    repo.commit({"a.js": "f(1,2)\n"})
    repo.write("a.js", "f(1, 2)\n")
    page = visit(serve(repo))
    assert_seen(page.get_by_text("Only white space changed."))
    expect(row(page, "a.js", 1)).to_be_hidden()
    repo.write("a.js", "f(1, 3)\n")
    assert_seen(row(page, "a.js", 1))
    expect(file(page, "a.js")).not_to_contain_text("white space")


@pytest.mark.slow
def test_long_lines_wrap_or_scroll_within_their_file_and_copy_clean(repo, serve, visit):
    repo.commit()
    text = "if ready:\n\n    " + "call(first, second.third) + " * 8 + "end"
    repo.write("a.py", text + "\n")
    page = visit(serve(repo))
    assert row(page, "a.py", 3).bounding_box()["height"] > 60
    select = "parts => { getSelection().selectAllChildren(parts); return String(getSelection()); }"
    assert page.locator(".parts").evaluate(select).rstrip("\n") == text
    set_view(page, "Wrap long lines")
    close_sheet(page)
    assert row(page, "a.py", 3).bounding_box()["height"] == 20
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.slow
def test_the_tree_counts_filters_and_jumps(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    page = visit(serve(shop), DESKTOP)
    tree = page.get_by_role("complementary", name="Files")
    expect(tree.get_by_role("link", name="notes.md")).to_contain_text("+2 docs")
    expect(tree.get_by_role("link", name="payment.py")).to_contain_text("1 question")
    tree.get_by_label("Filter files").fill("src pay")
    shop.json("comment", "--file", "-", stdin=comment())
    expect(tree.get_by_role("link")).to_contain_text("1 question · 1 comment")
    tree.get_by_role("link").click()
    assert_seen(row(page, PAYMENT, 1))
    expect(tree.get_by_role("link")).to_have_attribute("aria-current", "location")


@pytest.mark.slow
def test_search_and_permalinks_reach_lines_that_are_not_loaded(repo, serve, visit):
    repo.commit()
    for name in "abcd":
        repo.write(f"{name}.py", long_file(500, name))
    page = visit(serve(repo), permissions=["clipboard-read", "clipboard-write"])
    keep_toasts(page)
    from_menu(page, "Search the change")
    sheet(page).get_by_role("searchbox").fill("d_444")
    sheet(page).get_by_role("link", name="d.py:444").tap()
    assert_seen(row(page, "d.py", 444))
    page.go_back()
    assert_seen(row(page, "a.py", 1))
    from_menu(page, "Search the change")
    expect(sheet(page).get_by_role("searchbox")).to_have_value("d_444")
    expect(sheet(page).get_by_role("link")).to_have_count(1)
    page.keyboard.press("Enter")
    assert_seen(row(page, "d.py", 444))
    row(page, "d.py", 445).tap()
    button(page, "More for d.py").tap()
    sheet(page).get_by_role("button", name="Copy link").tap()
    expect(page.locator("#toast")).to_have_text("Copied")
    tab = page.context.new_page()
    tab.goto(page.evaluate("navigator.clipboard.readText()"))
    ready(tab)
    assert_seen(row(tab, "d.py", 445))


def test_a_link_to_a_removed_line_names_the_diff_that_numbers_it(shop, serve, visit):
    page = visit(serve(shop), permissions=["clipboard-read", "clipboard-write"])
    keep_toasts(page)
    file(page, PAYMENT).locator(".row.removed").first.tap()
    button(page, f"More for {PAYMENT.rpartition('/')[2]}").tap()
    sheet(page).get_by_role("button", name="Copy link").tap()
    expect(page.locator("#toast")).to_have_text("Copied")
    assert "/?span=whole#" in page.evaluate("navigator.clipboard.readText()")


@pytest.mark.slow
def test_a_viewed_mark_folds_clears_on_an_edit_and_shows_only_what_is_new(shop, serve, visit):
    page = visit(serve(shop))
    viewed = file(page, PAYMENT).get_by_role("checkbox", name="Viewed")
    viewed.tap()
    expect(viewed).to_be_checked()
    expect(row(page, PAYMENT, 8)).to_be_hidden()
    shop.replace(PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 4")
    expect(viewed).not_to_be_checked()
    expect(row(page, PAYMENT, 8)).to_be_visible()
    button(page, "Show what is new").tap()
    changed = file(page, PAYMENT).locator(".row.added, .row.removed")
    expect(changed).to_have_text(["ATTEMPTS = 3", "ATTEMPTS = 4"])
    page.get_by_role("button", name="Files 2").tap()
    expect(sheet(page).get_by_role("link", name="payment.py")).to_contain_text("changed")


@pytest.mark.slow
def test_lock_generated_and_deleted_files_start_folded(repo, serve, visit):
    repo.commit({"gone.py": "old\n", ".gitattributes": "made.py linguist-generated\n"})
    (repo.root / "gone.py").unlink()
    for path in ("made.py", "package-lock.json", "written.py"):
        repo.write(path, "1\n")
    page = visit(serve(repo))
    expect(page.locator(".row:visible")).to_have_count(1)
    file(page, "gone.py").locator("[data-fold-file]").tap()
    assert_seen(row(page, "gone.py", 1, "old"))


def test_the_theme_switch_overrides_the_system_and_is_remembered(shop, serve, visit):
    page = visit(serve(shop), color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 23)")
    set_view(page, "Light", role="button")
    reload(page)
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.slow
def test_markup_in_any_text_stays_text(repo, serve, visit):
    markup = "<img src=x onerror=alert(1)>"
    path = f"{markup}'.svg"
    repo.commit()
    repo.write(
        path, f"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>\n{markup} \u202e1\n"
    )
    prose = f"{markup} ![x](http://example.invalid/x.png) [go](javascript:alert(1)) `<b>`"
    asked = choice(
        id='"><b>', from_line=2, to_line=2, prompt=prose, options=[prose, "no"], why=prose
    )
    repo.json("quiz", "--file", "-", stdin=quiz(asked, file=path))
    server = serve(repo)
    page = visit(server, DESKTOP)
    page.on("dialog", lambda dialog: dialog.page.evaluate("missing()"))
    question = page.locator("[data-card]")
    expect(question.locator(".prompt")).to_contain_text(markup)
    expect(page.locator('[data-new="2"]')).to_contain_text(markup)
    expect(page.locator('[data-new="2"] [data-note="U+202E"]')).to_be_attached()
    expect(page.locator('img[src="x"], [data-card] img, a[href^="javascript"]')).to_have_count(0)
    question.get_by_role("radio", name="no", exact=True).click()
    button(question, "Check answer").click()
    expect(question.locator(".verdict")).to_have_text("Right")
    image = server.client.get(page.locator(".canvas img").get_attribute("src"))
    assert image.headers["content-security-policy"].startswith("sandbox")


@pytest.mark.slow
def test_a_key_pressed_right_after_escape_keeps_its_effect(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    page.keyboard.press("?")
    expect(sheet(page)).to_contain_text("Extend the range")
    page.evaluate("""() => {
        document.getElementById("sheet").requestClose();
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "j", bubbles: true}));
    }""")
    expect(page.locator("#sheet-body")).to_be_empty()
    expect(row(page, PAYMENT, 1)).to_be_focused()


@pytest.mark.slow
def test_a_review_can_be_done_by_keyboard_alone(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    page = visit(serve(shop), DESKTOP)
    keys, question = page.keyboard, card(page, "z1:q1")
    keys.press("?")
    expect(sheet(page)).to_contain_text("Extend the range")
    keys.press("Escape")
    for key in "jjJc":
        keys.press(key)
    keys.type("By keys.")
    keys.press("Control+Enter")
    expect(card(page, "c1")).to_be_focused()
    assert [(each["file"], each["from_line"], each["to_line"]) for each in queue(shop)] == [
        (PAYMENT, 2, 3)
    ]
    keys.press("]")
    expect(file(page, NOTES).locator("[data-fold-file]")).to_be_focused()
    keys.press("v")
    expect(row(page, NOTES, 2)).to_be_hidden()
    keys.press("n")
    expect(question).to_be_focused()
    keys.press("Enter")
    expect(question.get_by_role("radio").first).to_be_focused()
    keys.press("2")
    keys.press("Enter")
    expect(question.locator(".verdict")).to_be_visible()
    expect(question).to_be_focused()
    keys.press("r")
    keys.type("Why?")
    keys.press("Control+Enter")
    expect(question.locator(".thread")).to_contain_text("Why?")
    expect(question).to_be_focused()
    keys.press("F")
    approve = button(sheet(page), "Approve")
    expect(approve).to_be_visible()
    # What stands before it depends on which rows have been on screen, and on the leads found.
    for _ in range(sheet(page).locator("button, summary, textarea").count()):
        if not approve.evaluate("button => button === document.activeElement"):
            keys.press("Tab")
    expect(approve).to_be_focused()
    keys.press("Enter")
    assert (
        shop.json("watch", "--since", shop.json("status", "--json")["cursor"])["verdict"]
        == "approved"
    )
    expect(button(page, "Finished")).to_be_visible()
    assert page.evaluate("document.activeElement !== document.body")


@pytest.mark.slow
def test_a_screenshot_is_large_can_be_enlarged_and_is_kept_for_a_comment(repo, serve, visit):
    def screenshot(colour):
        size = 'xmlns="http://www.w3.org/2000/svg" width="390" height="844"'
        return f'<svg {size}><rect width="390" height="844" fill="{colour}"/></svg>\n'

    repo.commit({"a.txt": "a\n"})
    repo.write("shot.svg", screenshot("teal"))
    area = {"x": 0.5, "y": 0.25, "w": 0.25, "h": 0.25}
    marked = {"file": "shot.svg", "kind": "area", "area": area, "body": "Cut off."}
    repo.json("comment", "--file", "-", stdin=marked)
    page = visit(serve(repo))
    image = page.get_by_alt_text("After: shot.svg")
    eventually(page, lambda: image.bounding_box()["height"] > 560)
    assert image.bounding_box()["width"] > 260
    button(page, "Enlarge").tap()
    eventually(page, lambda: image.bounding_box()["width"] > 700)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    button(page, "Enlarge").tap()

    repo.write("shot.svg", screenshot("plum"))
    former = page.get_by_alt_text("The image as it was")
    former.scroll_into_view_if_needed()
    eventually(page, lambda: former.bounding_box()["height"] > 400)
    whole, box = former.bounding_box(), page.locator(".area").bounding_box()
    assert round((box["x"] - whole["x"]) / whole["width"], 2) == 0.5
    assert round((box["y"] - whole["y"]) / whole["height"], 2) == 0.25


@pytest.mark.slow
@pytest.mark.parametrize("edited", [1, 300])
def test_a_link_to_the_last_line_of_a_file_opens_the_fold_that_holds_it(repo, serve, visit, edited):
    repo.commit({"a.py": long_file(50)})
    repo.write("a.py", long_file(edited, "added") + long_file(50))
    last = repo.read("a.py").count("\n")
    page = visit(serve(repo))
    for line in (last, last - 2):
        tab = page.context.new_page()
        tab.goto(f"{page.url}#{file(page, 'a.py').get_attribute('id')}-n{line}")
        assert_seen(row(tab, "a.py", line))
