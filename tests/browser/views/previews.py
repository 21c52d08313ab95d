from playwright.sync_api import expect

from tests.browser.reviewer import button, file, press
from tests.support.repo import Repo


def views(page, scene):
    repo = Repo(scene.review.root)
    repo.write("a.html", '<html lang="en"><title>A</title><main><h1>A page</h1></main>\n')
    file(page, "a.html").scroll_into_view_if_needed()
    press(button(page, "Preview"))
    expect(button(page, "Pin")).to_be_enabled()
    yield "a preview", page
    press(button(page, "Diff"))
    (repo.root / "a.html").unlink()
    expect(file(page, "a.html")).to_have_count(0)
