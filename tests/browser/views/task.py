from tests.browser.views import sheet_view


def views(page, scene):
    scene.typed("Please retry failed charges, and log each attempt.")
    yield from sheet_view(page, "what you asked", page.locator("#task-all"))
