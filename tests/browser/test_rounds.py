import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    PHONE,
    answer,
    assert_seen,
    both_sizes,
    button,
    card,
    close_sheet,
    file,
    from_menu,
    gutter,
    long_file,
    press,
    queue,
    ready,
    row,
    scroll_to,
    send_comment,
    sheet,
)
from tests.support.payments import choice, quiz
from tests.support.plans import FIRST_DRAFT
from tests.support.repo import Repo

PAY, TEST = "shop/pay.py", "tests/test_pay.py"
CHARGE = "def charge(order):\n    return send(order)\n"
SKIP = "@pytest.mark.skip\ndef test_pays"


def begin(repo):
    repo.commit({PAY: long_file(20) + CHARGE, "shop/ledger.py": long_file(20, "account")})
    repo.git("switch", "-qc", "retry")
    repo.replace(PAY, "send(order)", "retry(send, order)")
    repo.commit(
        {TEST: "def test_pays():\n    assert charge(1)\n"}, "Retry charges\n\nUp to thrice."
    )
    repo.commit({"shop/retry.py": long_file(9, "wait")}, "Add the loop")


def paths(page):
    return page.eval_on_selector_all(".file", "files => files.map(file => file.dataset.file)")


def comment(page, path, line, text):
    press(gutter(page, path, line))
    send_comment(page, text)


def give(page, verdict):
    press(page.locator("#finish"))
    press(button(sheet(page), verdict))
    expect(page.locator("#finished")).to_be_attached()


def follow(page, link):
    with page.expect_navigation():
        press(link)
    ready(page)


def next_round(page, repo, words, title="retry"):
    page.evaluate("addEventListener('beforeunload', () => scrollBy(0, 300))")  # as an update may
    with page.expect_navigation():
        told = repo.json("ready", "--body", words)
    ready(page)
    assert page.evaluate("scrollY") == 0
    banner = page.locator(f'[data-round="{told["round"]}"]')
    assert_seen(banner.get_by_text(words))
    expect(page).to_have_title(f"Round {told['round']} is ready · {title} · reviewtool")
    assert repo.json("watch", "--timeout", "0")["reason"] == "timeout"
    return banner


@pytest.mark.slow
def test_three_rounds_with_a_rebase_and_a_restart(repo, serve, visit):
    begin(repo)
    server = serve(repo)
    page = visit(server)
    press(gutter(page, PAY, 22, "old"))
    send_comment(page, "This can charge twice.")
    comment(page, "shop/retry.py", 2, "Why this wait?")
    give(page, "Request changes")
    watched = repo.json("watch")
    assert (watched["verdict"], len(watched["queue"])) == ("changes-requested", 2)
    repo.json("done", "c2")
    repo.replace(PAY, "retry(send, order)", "retry(send, order, key)")
    repo.json("done", "c1", "--body", "All attempts share one key.")
    repo.replace(TEST, "def test_pays", SKIP)
    banner = next_round(page, repo, "The key is made once.")

    expect(banner).to_contain_text("2 files changed, +2 −1 · 2 comments done")
    assert paths(page) == [PAY, TEST]
    assert_seen(card(page, "c1").get_by_text("All attempts share one key."))
    expect(file(page, TEST).locator("[data-lead]")).to_contain_text("New this round")
    expect(card(page, "c2")).to_contain_text("Nothing changed")
    press(card(page, "c1").get_by_role("link", name="old line 22"))
    expect(card(page, "c1")).to_be_focused()
    expect(page.locator(".sign")).to_have_count(0)  # its line is not in this round at all
    press(button(card(page, "c1"), "What changed"))
    assert_seen(sheet(page).get_by_text("retry(send, order, key)"))
    expect(sheet(page)).not_to_contain_text("skip")
    close_sheet(page)
    press(button(page, "Quiz me"))
    expect(page.locator("#quiz-me")).to_contain_text("Requested")
    assert "--since-verdict" in queue(repo)[0]["prompt"]
    repo.json("done", "c3")
    press(button(page, "More for test_pay.py"))
    press(button(sheet(page), "Put this file back as it was in round 1"))
    expect(card(page, "c4")).to_be_attached()
    follow(page, banner.get_by_role("link", name="Whole change"))
    assert len(paths(page)) == 3
    expect(banner).not_to_contain_text("files changed")
    # The next round depends on what has been on screen, which opening Finish reports at once.
    for path in (PAY, TEST):
        scroll_to(file(page, path), 100)
        press(page.locator("#finish"))
        close_sheet(page)
    give(page, "Request changes")

    restore = repo.json("watch")["queue"][0]["restore"]
    repo.write(restore["file"], restore["text"])
    repo.json("done", "c4")
    server.kill()
    repo.commit(message="Share the key")
    repo.git("switch", "-q", "main")
    repo.commit({PAY: "import theirs\n" + repo.read(PAY), "shop/ledger.py": "theirs = 1\n"})
    repo.git("rebase", "-q", "main", "retry")
    repo.shell("git reflog expire --expire=now --all; git gc -q --prune=now")
    server.restart()
    banner = next_round(page, repo, "The test runs again.")
    expect(banner).to_contain_text("1 file changed, +0 −1")
    assert paths(page) == [TEST]

    from_menu(page, "Rounds and commits")
    follow(page, sheet(page).get_by_role("link", name="As it was").first)
    expect(row(page, PAY, 22)).to_contain_text("retry(send, order)")
    comment(page, PAY, 21, "Name it pay.")
    assert [(each["from_line"], each["freshness"]) for each in queue(repo)] == [(22, "moved")]
    from_menu(page, "Rounds and commits")
    follow(page, sheet(page).get_by_role("link", name="Retry charges"))
    assert_seen(page.get_by_text("Up to thrice."))
    assert paths(page) == [PAY, TEST]
    expect(card(page, "c5")).to_be_attached()
    follow(page, page.get_by_role("link", name="Whole change"))
    give(page, "Approve")
    assert "changed_since_verdict" not in repo.json("watch")


@pytest.mark.slow
def test_an_approval_is_of_the_code_that_was_shown(repo, serve, visit):
    begin(repo)
    page = visit(serve(repo))
    press(button(page, "Finish"))
    sheet(page).get_by_role("textbox").fill("Good work.")
    repo.replace(PAY, "retry(", "retry_forever(")
    assert_seen(sheet(page).get_by_text(f"The code has changed since you opened this: {PAY}"))
    expect(button(sheet(page), "Approve")).to_have_count(0)
    press(button(sheet(page), "Go on anyway"))
    press(button(sheet(page), "Approve"))
    expect(page.locator("#agent")).to_have_text("Approved")
    assert queue(repo)[0]["body"] == "Good work."

    repo.commit()
    repo.replace(TEST, "def test_pays", SKIP)
    assert_seen(page.get_by_text(f"Changed since you approved: {TEST}"))
    expect(page.locator("#agent")).to_have_text("Code changed")
    follow(page, page.locator("[data-drift]").get_by_role("link", name="Show"))
    assert paths(page) == [TEST]
    give(page, "Approve")
    expect(page.locator("#agent")).to_have_text("Approved")
    expect(page.locator("[data-drift]")).to_have_count(0)


@pytest.mark.slow
def test_a_round_that_began_while_the_reviewer_was_away_opens_at_its_top(repo, serve, visit):
    repo.commit({"README.md": "Shop\n"})
    repo.write(PAY, long_file(120))
    page = visit(serve(repo))
    comment(page, PAY, 100, "Why?")
    give(page, "Request changes")
    address = page.url
    page.goto("about:blank")
    repo.write(PAY, long_file(120) + CHARGE)
    repo.json("ready", "--body", "It charges now.")
    page.goto(address)
    ready(page)
    assert page.evaluate("scrollY") == 0
    assert_seen(page.get_by_text("It charges now."))


@pytest.mark.slow
@both_sizes
def test_a_plan_outside_any_repository_gets_a_second_draft(tmp_path, serve, visit, size):
    folder = Repo(tmp_path / "notes")
    folder.write("plan.md", FIRST_DRAFT)
    page = visit(serve(folder, "--plain", "plan.md"), size)
    expect(button(page, "Split")).to_be_hidden()
    expect(page.locator("#summary")).not_to_contain_text("−0")
    time_out = page.locator("[data-block]", has_text="Time-out")
    press(time_out.locator("td").first if size == PHONE else time_out.locator("i"))
    assert_seen(button(page, "Explain this"))
    expect(button(page, "Show me")).to_have_count(0)
    send_comment(page, "Time-outs should be tried again.")
    press(button(page, "Quiz me"))
    expect(page.locator("#quiz-me")).to_contain_text("Requested")
    assert [each["from_line"] for each in queue(folder)] == [7, None]
    question = choice(from_line=3, to_line=3, quote="A charge is tried")
    folder.json("quiz", "--file", "-", stdin=quiz(question, file="plan.md"))
    answer(card(page, "z1:q1"), "The card pays twice")
    give(page, "Request changes")

    assert folder.json("watch")["verdict"] == "changes-requested"
    folder.write("draft", FIRST_DRAFT.replace("Time-out | No", "Time-out | Twice"))
    folder.shell("mv draft plan.md")
    assert folder.json("done", "c1")["outdated_questions"] == []
    next_round(page, folder, "Time-outs are tried again.", "plan.md")
    expect(page.locator("[data-block] del")).to_have_text(["No"])
    time_out.scroll_into_view_if_needed()
    assert_seen(time_out.locator("ins", has_text="Twice"))
    expect(page.get_by_text("What happens in step 12")).to_have_count(0)
