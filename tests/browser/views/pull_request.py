from msgspec.structs import replace
from playwright.sync_api import expect

from reviewtool.review.pull_request.saved import Fetched, PendingReply, editing
from reviewtool.sources.github.gh import PullRequest
from reviewtool.sources.github.reading import Check, Discussion, Post, Thread
from tests.browser.views import sheet_view
from tests.support.payments import PAYMENT

URL = "https://example.invalid/acme/shop/pull/7"


def views(page, scene):
    post = Post("P", URL, "ana", False, "Why three?", "2030-01-01T00:00:00Z")
    thread = Thread("T1", (post, post), PAYMENT, can_reply=True, can_resolve=True)
    threads = Discussion("PR", False, (thread, replace(thread, id="T2", is_resolved=True)))
    checks = Check("tests", "failed", URL), Check("lint", "passed", URL)
    with editing(scene.review.store) as kept:
        kept.fetched = Fetched(PullRequest(7, URL, head="1" * 40), threads, "", {}, {}, 0, checks)
        kept.replies["T1"] = PendingReply("key", "The gateway allows no more.")
    expect(page.locator("[data-remote]")).to_have_count(2)
    yield "threads of a pull request", page
    yield from sheet_view(page, "checks", page.locator("#runs-checks-open"))
    with editing(scene.review.store) as kept:
        kept.fetched = None
    expect(page.locator("[data-remote]")).to_have_count(0)
