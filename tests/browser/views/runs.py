from playwright.sync_api import expect

from tests.browser.reviewer import button, press, sheet
from tests.support.payments import PAYMENT
from tests.support.repo import Repo
from tests.support.runs import PASSED, run_tests


def views(page, scene):
    repo = Repo(scene.review.root)
    failed = f"<testcase name='test_it'><failure message='No'>{PAYMENT}:8:</failure></testcase>"
    for _ in range(2):
        run_tests(repo, PASSED, failed, lcov=f"SF:{PAYMENT}\nDA:12,0\nend_of_record\n")
    expect(page.locator("[data-not-run]")).to_have_count(1)
    yield "recorded runs", page
    for name, row in (("a run", "#runs-r2-open"), ("lines that never ran", "#runs-not-run-open")):
        press(page.locator(row))
        expect(sheet(page).get_by_role("link")).not_to_have_count(0)
        yield name, page
        press(button(sheet(page), "Close"))
    scene.review.runs.remove(scene.review.runs.read())
    expect(page.locator("[data-not-run]")).to_have_count(0)
