from tests.browser.reviewer import button
from tests.browser.views import sheet_view
from tests.support.repo import Repo


def views(page, scene):
    Repo(scene.review.root).git("remote", "add", "origin", "../remote")
    yield from sheet_view(page, "publish", page.locator("#progress"), "Publish to the pull request")
    yield from sheet_view(page, "finish", button(page, "Finish"))
    yield from sheet_view(page, "menu", button(page, "Menu"))
    names = "Comments", "Search the change", "Copy as Markdown", "View settings", "Report a problem"
    for name in names:
        yield from sheet_view(page, name, button(page, "Menu"), name)
    if page.viewport_size["width"] >= 900:
        yield from sheet_view(page, "shortcuts", button(page, "Menu"), "Keyboard shortcuts")
