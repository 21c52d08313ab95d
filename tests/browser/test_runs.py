"""Recorded runs, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import assert_seen, button, card, gutter, row, sheet
from tests.support.runs import FAILED, LCOV, PASSED, probe, run_tests, write_change


@pytest.mark.slow
def test_the_first_screen_follows_runs_and_edits(repo, serve, visit):
    page = visit(serve(write_change(repo)))
    assert_seen(page.get_by_text("No run is recorded"))
    run_tests(repo, PASSED, FAILED)
    failed = page.locator('[data-run="r1"]')
    expect(failed).to_contain_text("1 failed, 1 passed")
    assert_seen(failed)
    failed.tap()
    sheet(page).get_by_role("link", name="shop.py:5").tap()
    expect(sheet(page)).to_be_hidden()
    assert_seen(row(page, "shop.py", 5))

    repo.replace("shop.py", "* 3", "* 4")
    expect(failed).to_have_attribute("data-freshness", "outdated")
    expect(failed).to_contain_text("shop.py changed since")
    button(failed, "Run again").tap()
    expect(button(failed, "Asked")).to_be_disabled()
    assert [entry["need"] for entry in repo.json("status", "--json")["queue"]] == ["run"]
    run_tests(repo, PASSED)
    expect(page.locator("[data-run]")).to_have_attribute("data-freshness", "current")
    button(page, "Finish").tap()
    assert_seen(sheet(page).get_by_text("1 test passed"))


@pytest.mark.slow
def test_an_edit_outside_a_narrowed_review_outdates_a_run_on_the_open_page(repo, serve, visit):
    run_tests(write_change(repo), PASSED)
    run = visit(serve(repo, "--", "shop.py")).locator('[data-run="r1"]')
    expect(run).to_have_attribute("data-freshness", "current")
    repo.write("other.py", "")
    expect(run).to_contain_text("Outdated: other.py changed since")
    repo.git("checkout", "other.py")
    expect(run).to_have_attribute("data-freshness", "current")


@pytest.mark.slow
def test_a_cited_run_does_not_push_a_failure_off_the_first_screen(repo, serve, visit):
    write_change(repo).run("run", "--on-base", "sh", "-c", "seq 99; grep -q ValueError shop.py")
    run_tests(repo, FAILED)
    server = serve(repo)
    tour = {"summary": "All tests pass: run:r1", "unasked": [{"body": "It counts: run:r1"}]}
    repo.json("tour", "--file", "-", stdin=tour)
    assert_seen(visit(server).locator('[data-run="r2"]'))


@pytest.mark.slow
def test_show_me_is_answered_with_a_real_run_that_an_edit_outdates(repo, serve, visit):
    page = visit(serve(write_change(repo)))
    gutter(page, "shop.py", 5).tap()
    page.locator("#composer textarea").fill("one item")
    button(page, "Show me").tap()
    expect(page.locator("#composer")).to_have_count(0)
    [entry] = repo.json("watch", "--timeout", "0")["queue"]
    assert (entry["need"], entry["from_line"]) == ("run", 5) and "one item" in entry["body"]
    probe(repo)
    repo.json("done", "c1", "--body", "It costs more. run:r1")
    shown = card(page, "c1").locator('[data-run="r1"]')
    expect(shown.locator(".printed")).to_have_text(
        ["Before the change<b> 2", "With the change<b> 3"]
    )
    shown.scroll_into_view_if_needed()
    assert_seen(shown.get_by_text("<b> 3"))
    repo.write("other.py", "")
    expect(shown).to_contain_text("Outdated: other.py changed since")


@pytest.mark.slow
def test_the_next_round_shows_them_too(repo, serve, visit):
    page = visit(serve(write_change(repo)))
    button(page, "Finish").tap()
    button(sheet(page), "Request changes").tap()
    expect(sheet(page)).to_be_hidden()
    repo.replace("shop.py", "negative", "below zero")
    run_tests(repo, PASSED, lcov=LCOV)
    repo.json("ready")
    page.get_by_role("link", name="Since round 1").tap()
    page.wait_for_selector('html[data-span="since-1"][data-ready]', state="attached")
    assert_seen(page.locator('[data-run="r1"]'))
    expect(page.locator("[data-not-run]")).to_have_count(2)
