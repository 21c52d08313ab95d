from playwright.sync_api import expect

from tests.browser.reviewer import file, scroll_to
from tests.browser.views import sheet_view
from tests.support.plans import PLAN, SECOND_DRAFT


def views(page, scene):
    """The plan is new here. docs/notes.md is the edited document in every other view."""
    path = scene.review.root / PLAN
    path.write_text(SECOND_DRAFT)
    plan = file(page, PLAN)
    scroll_to(plan, 60)
    expect(plan.locator("table")).to_be_visible()
    yield "document", page
    yield from sheet_view(page, "outline", plan.get_by_role("button", name="Outline"))
    path.unlink()
    expect(plan).to_have_count(0)
