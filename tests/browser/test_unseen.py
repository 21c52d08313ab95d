"""Finish tells what was never on screen."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    DESKTOP,
    assert_seen,
    button,
    close_sheet,
    eventually,
    file,
    long_file,
    press,
    ready,
    reload,
    row,
    scroll_to,
    sheet,
)
from tests.support.scene import Scene

A, B, C, D = (f"src/{name}.py" for name in "abcd")


def names(page, group):
    return sheet(page).locator(f"#unseen-{group} a")


@pytest.mark.slow
def test_finish_names_what_a_jump_flew_past_on_any_device(repo, serve, visit):
    repo.write("README.md", "A shop.\n")
    repo.git("add", ".")
    repo.git("commit", "-qm", "Begin")
    for path in (A, B, C, D):
        repo.write(path, long_file(90, name=path[4]))
    repo.write(B, long_file(89, name="b") + "eval(text)\n")
    repo.write(D, long_file(9, name="d"))
    server = serve(repo)
    page = visit(server)
    assert_seen(row(page, A, 1))
    press(button(page, "Finish"))
    assert_seen(sheet(page).get_by_text("4 source files not seen in full"))
    close_sheet(page)
    reload(page)
    for line in (90, 65, 40):  # the tap on Finish spares the wait for the page's next look
        scroll_to(row(page, A, line), 600)
        press(button(page, "Finish"))
        assert_seen(sheet(page).get_by_text("source files not seen"))
        close_sheet(page)
    press(button(page, "Finish"))
    summary = sheet(page).get_by_text("3 source files not seen")
    assert_seen(summary)
    expect(button(sheet(page), "Approve")).to_be_enabled()
    press(summary)
    expect(names(page, "files")).to_have_text([B, C, D])
    press(names(page, "files").last)
    assert_seen(row(page, D, 1))

    # Resting there is enough, with no tap on Finish.
    looked = Scene.of(repo).review.store.places.data / "looked.json"
    eventually(page, lambda: D in looked.read_text())
    page.close()
    page = visit(server, size=DESKTOP)
    press(button(page, "Finish"))
    expect(names(page, "files")).to_have_text([B, C])
    press(sheet(page).locator("#unseen-leads summary"))
    press(names(page, "leads").filter(has_text="eval"))
    assert_seen(file(page, B).locator('[data-lead="security"]'))
    press(button(page, "Finish"))
    expect(sheet(page).locator("h2")).to_be_visible()
    expect(names(page, "files")).to_have_text([B, C])  # of B only the end, and of C the start
    expect(names(page, "leads").filter(has_text="eval")).to_have_count(0)

    repo.replace(D, "d_1 = 1", "d_1 = 2")
    press(sheet(page).get_by_role("link", name=f"last edits to {D}"))
    assert_seen(page.get_by_role("heading", name="Edits that you have not seen"))
    expect(page.locator(".row.added")).to_have_text(["d_1 = 2"])
    press(button(page, "Finish"))
    assert_seen(button(sheet(page), "Approve"))
    expect(sheet(page).locator("#edits-not-seen")).to_have_count(0)


def test_a_tab_that_nobody_is_at_sees_nothing(repo, serve, visit):
    repo.commit({"README.md": "A shop.\n"})
    repo.write(A, long_file(9, name="a"))
    server = serve(repo)
    page = visit(server, size=DESKTOP, at_once=True)
    page.clock.install()
    page.goto(server.url, wait_until="commit")
    ready(page)
    assert_seen(row(page, A, 1))
    with page.expect_request("**/ui/looked") as report:
        page.clock.run_for(5000)
        page.evaluate("dispatchEvent(new Event('pagehide'))")
    assert not report.value.post_data

    with page.expect_request("**/ui/looked") as report:
        page.mouse.move(700, 500, steps=2)
        page.clock.run_for(5000)
    assert report.value.post_data.startswith("file=")
