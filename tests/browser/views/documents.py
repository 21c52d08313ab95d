from playwright.sync_api import expect

from tests.browser.reviewer import file
from tests.browser.views import sheet_view
from tests.support.plans import PLAN, SECOND_DRAFT


def views(page, scene):
    """The plan is new here. docs/notes.md is the edited document in every other view."""
    path = scene.review.root / PLAN
    path.write_text(SECOND_DRAFT)
    plan = file(page, PLAN)
    plan.locator("table").scroll_into_view_if_needed()
    yield "document", page
    yield from sheet_view(page, "outline", plan.get_by_role("button", name="Outline"))
    path.unlink()
    expect(plan).to_have_count(0)
