from playwright.sync_api import expect

from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_suggestions
from tests.browser.reviewer import card, file, scroll_to
from tests.browser.views import sheet_view
from tests.support.notebooks import NOTEBOOK, study, written
from tests.support.payments import suggestion
from tests.support.plans import PLAN, SECOND_DRAFT


def views(page, scene):
    """The plan is new here. docs/notes.md is the edited document in every other view."""
    path = scene.review.root / PLAN
    path.write_text(SECOND_DRAFT)
    plan = file(page, PLAN)
    scroll_to(plan, 60)
    expect(plan.locator("table")).to_be_visible()
    yield "document", page
    at = {"file": PLAN, "from_line": 1, "to_line": 1}
    edit = suggestion(**at, original="# Retries", proposed="# Retrying a charge")
    id = submit_suggestions(scene.review, [edit])["suggestions"][0]["id"]
    expect(card(page, id)).to_be_visible()
    yield "a suggestion in a document", page
    replies.withdraw(scene.review, [id])
    yield from sheet_view(page, "outline", plan.get_by_role("button", name="Outline"))
    path.unlink()
    expect(plan).to_have_count(0)

    path = scene.review.root / NOTEBOOK
    path.write_text(written(study(plots=1)))
    notebook = file(page, NOTEBOOK)
    scroll_to(notebook, 60)
    notebook.get_by_role("button", name="1 picture").click()
    expect(notebook.locator("img")).to_be_visible()
    yield "notebook", page
    path.unlink()
    expect(notebook).to_have_count(0)
