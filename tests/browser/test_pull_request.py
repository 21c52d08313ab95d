"""A thread's way from GitHub to the agent and back, through the real server and the real gh."""

import os
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    assert_seen,
    assert_under,
    button,
    from_menu,
    keep_toasts,
    lose_the_answer,
    row,
    sheet,
)
from tests.support.github import serving
from tests.support.payments import PAYMENT
from tests.support.server import Server


@pytest.mark.skipif(not shutil.which("gh"), reason="gh is not installed")
@pytest.mark.slow
def test_a_thread_goes_to_the_agent_into_a_fix_and_back(shop, home, visit):
    shop.commit()
    with serving(shop) as github:
        line = shop.read(PAYMENT).split("\n").index("ATTEMPTS = 3") + 1
        thread = github.thread("Too few. ![a](http://127.0.0.1:9/a.png)", PAYMENT, line)
        github.is_own = True
        # Only the command that opens the review knows where gh's settings are.
        settings = (home / ".config" / "gh").rename(home / "gh")
        with Server(shop, env={**os.environ, "GH_CONFIG_DIR": str(settings)}) as server:
            page = visit(server)
            keep_toasts(page)
            remote, dialog = page.locator("[data-remote]"), sheet(page)
            expect(remote).to_contain_text("Too few.")
            assert_under(remote, row(page, PAYMENT, line))
            assert shop.json("status", "--json")["queue"] == []

            button(remote, "Send to agent").tap()
            expect(button(remote, "Sent")).to_be_disabled()
            (entry,) = shop.json("watch")["queue"]
            assert entry["remote"]["author"] == "ana"
            shop.replace(PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 5")
            shop.json("done", entry["id"], "--body", "It is five now.")
            github.push()
            github.outdate(thread)

            from_menu(page, "Publish to the pull request")
            expect(dialog).to_contain_text(github.head[:7])
            expect(dialog.locator("pre")).to_have_text("It is five now.")
            for part in ("reply", "resolve"):
                dialog.locator(f'[data-part="{part}"]').get_by_role("checkbox").check()
            with page.expect_response("**/publish/preview*"):
                button(dialog, "Refresh").tap()
            page.route("**/ui/publish", lose_the_answer, times=1)
            button(dialog, "Publish").tap()
            expect(dialog.get_by_role("alert")).to_contain_text("try again")
            button(dialog, "Publish").tap()
            expect(page.locator("#toast")).to_have_text("Published to the pull request")

            assert [each[-1] for each in github.published()] == ["It is five now."]
            assert thread["isResolved"] and len(github.reviews) == 1
            expect(remote).to_have_attribute("data-status", "resolved")
            remote.locator("summary").tap()
            remote.get_by_text("It is five now.").scroll_into_view_if_needed()
            assert_seen(remote.get_by_text("It is five now."))
