"""What the reviewer does with a lead, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import assert_seen, button, card, lose_the_answer, queue


def raise_the_limit(repo):
    repo.commit({"net.py": "MAX_RETRIES = 3\n"})
    repo.write("net.py", "MAX_RETRIES = 6\n")


def test_fix_this_shows_its_comment_though_the_reply_is_lost(repo, serve, visit):
    raise_the_limit(repo)
    page = visit(serve(repo))
    lead = page.locator("[data-lead]")
    expect(lead).to_contain_text("Raised 2-fold")
    expect(lead).not_to_contain_text("MAX_RETRIES")
    page.route("**/ui/fix-lead*", lose_the_answer, times=1)
    button(lead, "Fix this").tap()
    expect(button(lead, "Fix asked")).to_be_disabled()
    assert_seen(card(page, "c1"))
    assert len(queue(repo)) == 1


@pytest.mark.slow
def test_a_long_path_wraps_at_a_slash_and_keeps_its_line_number_whole(repo, serve, visit):
    path = "src/client/hooks/use_lazy_diff_rendering.py"
    repo.commit({path: "\n" * 144 + "MAX_RETRIES = 3\n"})
    repo.replace(path, "3", "6")
    page = visit(serve(repo))
    page.locator("#brief-leads").tap()
    lines_of_the_name = """place => {
      const range = new Range();
      range.selectNode(place.lastChild);
      return [range.toString(), range.getClientRects().length];
    }"""
    place = page.locator("[data-lead-stamp] small")
    assert place.evaluate(lines_of_the_name) == ["use_lazy_diff_rendering.py:145", 1]
