"""Files that are drawn before the browser asks must be those that its request would draw."""

from reviewtool.web import findings, preferences
from reviewtool.web.views import first_files
from reviewtool.web.views.first_files import draw_ahead
from tests.web.page import card_ids


def test_the_first_request_draws_no_file_again_and_gets_the_same_page(busy, calls):
    draw_ahead(busy.live.current())
    drawn = calls(first_files, "file_view")
    first = busy.get("/").text
    assert drawn == []
    assert busy.get("/").text == first
    assert len(drawn) == 2


def test_a_comment_that_came_in_between_is_on_the_page(page):
    draw_ahead(page.live.current())
    page.comment()
    assert card_ids(page.get("/").text) == ["c1"]


def test_a_browser_with_other_settings_gets_its_own_view(page):
    unified = page.get("/").text
    page.client.cookies.set(preferences.COOKIE, "split")
    split = page.get("/").text
    draw_ahead(page.live.current())
    assert page.get("/").text == split != unified


def test_a_search_that_ended_in_between_is_on_the_page(page):
    now = page.live.current()
    findings.put_off_leads(now)
    assert "data-unsearched" in page.get("/").text
    draw_ahead(now)
    findings.find_quick_leads(now)
    assert "data-unsearched" not in page.get("/").text
