import pytest
from playwright.sync_api import expect

from reviewtool.web.findings import QUICK_MOVES
from tests.browser.reviewer import (
    assert_seen,
    button,
    close_sheet,
    file,
    keep_toasts,
    long_file,
    reload,
    row,
    set_view,
    sheet,
)

BLOCK = "".join(f"total_{n} = compute(items[{n}], rate)\n" for n in range(1, 401))


@pytest.mark.slow
def test_one_token_edited_in_a_long_move_shows_with_nothing_opened(repo, serve, visit):
    repo.commit({"api.py": "import os\n" + BLOCK})
    repo.write("api.py", "import os\n")
    repo.write("client.py", BLOCK.replace("items[200]", "items[200:]"))
    page = visit(serve(repo))
    keep_toasts(page)
    edited, lead = row(page, "client.py", 200), page.locator('[data-lead="edited-move"]')
    assert_seen(edited.locator(".word"))
    assert_seen(lead)
    assert page.locator(".row").count() < 10
    expect(file(page, "client.py").locator(".counts")).to_contain_text("+1 ⇄399")
    button(page, "Menu").tap()
    expect(sheet(page)).to_contain_text("798 only moved")
    close_sheet(page)

    button(lead, "Dismiss").tap()
    expect(lead).to_have_count(0)
    button(page, "Undo").tap()
    button(lead, "Add to quiz").tap()
    expect(button(lead, "Quiz asked")).to_be_visible()

    below = file(page, "client.py").locator("[data-moved]").last
    expect(below).to_contain_text("198 lines moved from api.py:204")
    below.get_by_role("link").tap()
    assert_seen(row(page, "api.py", 204, "old"))
    button(below, "Show").tap()
    expect(row(page, "client.py", 400)).to_be_visible()
    reload(page)
    expect(row(page, "client.py", 400)).to_be_visible()

    set_view(page, "Fold moved code")
    expect(page.locator("[data-moved]")).to_have_count(0)
    expect(sheet(page).get_by_role("switch", name="Fold moved code")).not_to_be_checked()
    close_sheet(page)


@pytest.mark.slow
@pytest.mark.parametrize("past", [100, -40], ids=["above the screen", "behind the top bar"])
def test_moves_that_are_found_late_are_folded_only_off_the_screen(repo, serve, visit, past):
    repo.commit({"b.py": "import os\n" + BLOCK})
    repo.write("a.py", BLOCK)
    repo.write("b.py", "import os\n")
    repo.write("notes.txt", long_file(QUICK_MOVES))
    page = visit(serve(repo), at_once=True)
    expect(file(page, "a.py").locator(".counts")).to_contain_text("⇄400")
    assert_seen(row(page, "a.py", 10))
    assert page.evaluate("scrollY") == 0
    file(page, "b.py").evaluate("(file, past) => scrollBy(0, file.offsetTop + past)", past)
    expect(file(page, "a.py").locator("[data-moved]")).to_have_count(1)
