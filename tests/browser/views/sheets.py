from tests.browser.reviewer import button
from tests.browser.views import sheet_view


def views(page, scene):
    yield from sheet_view(page, "publish", page.locator("#progress"), "Publish to the pull request")
    yield from sheet_view(page, "finish", button(page, "Finish"))
    yield from sheet_view(page, "menu", button(page, "Menu"))
    for name in ("All annotations", "Search the change", "Copy as Markdown", "Report a problem"):
        yield from sheet_view(page, name, button(page, "Menu"), name)
    if page.viewport_size["width"] >= 900:
        yield from sheet_view(page, "shortcuts", button(page, "Menu"), "Keyboard shortcuts")
