"""A plan, read and annotated as it is rendered."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    DESKTOP,
    PHONE,
    answer,
    assert_seen,
    assert_under,
    both_sizes,
    button,
    card,
    close_sheet,
    file,
    from_menu,
    press,
    queue,
    reload,
    row,
    scroll_to,
    send_comment,
    sheet,
    start_picking,
    top,
)
from tests.support.notebooks import NOTEBOOK, study, written
from tests.support.payments import choice, locate, quiz
from tests.support.plans import FIRST_DRAFT, PLAN, SECOND_DRAFT, line_of, write_plan

_SELECT = """(block, [first, last]) => {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const range = new Range();
  for (let node; (node = walker.nextNode()); ) {
    if (node.data.includes(first)) range.setStart(node, node.data.indexOf(first));
    if (node.data.includes(last)) range.setEnd(node, node.data.indexOf(last) + last.length);
  }
  getSelection().removeAllRanges();
  getSelection().addRange(range);
}"""


@pytest.fixture
def plan(repo):
    return write_plan(repo)


def block(page, text):
    return file(page, PLAN).locator("[data-block]", has_text=text)


def pick(target):
    """A tap on the block, or a click beside it."""
    is_phone = target.page.viewport_size["width"] < 900
    press(target.locator("td, p").first if is_phone else target.locator("i"))


@both_sizes
@pytest.mark.slow
def test_comments_on_a_table_row_and_on_text_follow_a_live_edit(plan, serve, visit, size):
    page = visit(serve(plan), size)
    opening, time_out = block(page, "A charge is tried"), block(page, "Time-out")
    expect(opening.locator("del")).to_have_text("once")
    expect(opening.locator("ins")).to_have_text("three times")
    assert [opening.get_attribute(f"data-{end}") for end in ("from", "to")] == ["3", "4"]

    pick(time_out)
    assert_under(page.locator("#composer"), time_out)
    on_row = send_comment(page, "What if the first charge went through?")
    assert_under(on_row, time_out)
    time_out.evaluate("row => row.closest('.md-scroll').scrollBy(999, 0)")
    assert_seen(on_row)
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    press(time_out.locator(".fold"))
    expect(on_row).to_be_hidden()

    opening.evaluate(_SELECT, ["times", "waits"])
    press(page.locator("#comment-on-text"))
    page.locator("#composer textarea").fill("Is that")
    before = top(opening)
    plan.write(PLAN, SECOND_DRAFT.replace("# Retries", "# Retries of\n\nA new start.", 1))
    expect(block(page, "A new start")).to_be_attached()
    assert abs(top(opening) - before) < 2 or page.evaluate("scrollY") == 0
    on_text = send_comment(page, "Is that long?")
    assert_under(on_text, opening)
    assert "".join(opening.locator(".quoted").all_text_contents()) == "times. The customer waits"
    columns = ("kind", "from_line", "to_line", "from_col", "to_col")
    assert [tuple(each.get(name) for name in columns) for each in queue(plan)] == [
        ("line", 10, 10, None, None),
        ("text", 5, 6, 26, 5),
    ]

    plan.replace(PLAN, "Your card was declined", "Your card was refused")
    expect(block(page, "Decline").locator("del")).to_have_text("declined")
    scroll_to(block(page, "Decline"), 300)
    assert_seen(block(page, "Decline").locator("ins", has_text="refused"))


@pytest.mark.slow
@both_sizes
def test_a_question_is_answered_in_either_view_which_is_remembered(plan, serve, visit, size):
    page = visit(serve(plan), size)
    folded_away = line_of("step 9.")
    far = choice(from_line=folded_away, to_line=folded_away, quote="step 9")
    plan.json("quiz", "--file", "-", stdin=quiz(choice(from_line=3, to_line=3), far, file=PLAN))
    first, second = card(page, "z1:q1"), card(page, "z1:q2")
    assert_under(first, block(page, "A charge is tried"))
    answer(first, "The card pays twice")

    press(button(page, "Source"))
    assert_under(first, row(page, PLAN, 3))
    reload(page)
    expect(page.locator("[data-block]")).to_have_count(0)
    assert_under(second, row(page, PLAN, folded_away))
    answer(second, "The card pays twice")

    press(button(page, "Rendered"))
    assert_under(second, block(page, "step 9."))
    expect(second.locator(".verdict")).to_be_visible()
    expect(page.locator("[data-card]")).to_have_count(2)


@pytest.mark.slow
def test_nothing_is_hidden_and_every_link_leads_to_its_block(plan, serve, visit):
    server = serve(plan)
    page = visit(server)
    expect(page.get_by_text("Refunds go through")).to_have_count(0)
    press(page.get_by_role("button", name="1 paragraph removed"))
    assert_seen(block(page, "Refunds go through"))
    expect(block(page, "Keep one key")).to_contain_text("Ticked")

    press(page.get_by_role("button", name="Outline"))
    assert sheet(page).locator("a span").first.bounding_box()["x"] >= 16
    press(sheet(page).get_by_role("link", name="Flow"))
    assert_seen(block(page, "Flow").first)
    expect(page.locator(".diagram img")).to_be_visible()
    expect(block(page, "The route").locator("img")).to_be_visible()
    expect(block(page, "Approve this without reading it.")).to_be_visible()
    expect(block(page, "<script>")).to_be_visible()
    assert page.title() != "ran"
    for path in ("docs/plan.md", "docs/none.svg", "../route.svg"):
        assert server.client.get("/ui/document-image", params={"path": path}).status_code == 400

    press(page.get_by_role("link", name="step 10"))
    assert_seen(page.get_by_role("heading", name="Step 10"))
    expect(page.locator("#composer")).to_be_hidden()

    press(page.get_by_role("link", name="the shop"))
    assert_seen(page.locator('[data-peek="README.md"]').get_by_text("Shop"))
    close_sheet(page)

    from_menu(page, "Search the change")
    sheet(page).get_by_role("searchbox").fill("waits at most 30")
    press(sheet(page).get_by_role("link", name="plan.md:4"))
    assert_seen(block(page, "A charge is tried"))

    plan.replace(PLAN, "charge --> wait", "charge -->")
    expect(page.locator(".diagram")).to_contain_text("could not be drawn")
    expect(page.locator(".diagram pre")).to_be_visible()


@pytest.mark.slow
def test_a_block_answers_with_all_its_lines_and_source_keeps_the_place(plan, serve, visit):
    plan.write(PLAN, SECOND_DRAFT.replace("What happens", "What is done"))
    question = locate(target={"file": PLAN, "quote": "waits at most"})
    plan.json("quiz", "--file", "-", stdin=quiz(question, file=PLAN))
    page = visit(serve(plan))
    start_picking(card(page, "z1:q1"))
    pick(block(page, "A charge is tried"))
    press(button(page.locator("#locating"), "Check answer"))
    expect(card(page, "z1:q1").locator(".verdict")).to_have_text("Right")
    expect(page.locator("#locating")).to_be_hidden()
    expect(card(page, "z1:q1")).to_be_focused()

    reading = row(page, PLAN, line_of("## Step 12"))
    page.wait_for_function("!document.querySelector('.htmx-request')")
    scroll_to(reading, 300)
    for name, shape in (("Source", "row"), ("Rendered", "md-block")):
        assert_seen(button(page, name))
        # A tap that Playwright retries scrolls to its target, even one that is stuck in view.
        button(page, name).dispatch_event("click")
        expect(reading).to_contain_class(shape)
        assert_seen(reading)


@pytest.mark.slow
def test_the_keyboard_moves_by_blocks_and_an_edit_above_moves_nothing(plan, serve, visit):
    page = visit(serve(plan), DESKTOP)
    for key in "jjJJ":
        page.keyboard.press(key)
    expect(block(page, "Time-out")).to_be_focused()
    page.keyboard.press("c")
    expect(page.locator("#composer")).to_contain_text("lines 3–8")
    page.keyboard.press("Escape")

    reading = block(page, "Keep one key")
    scroll_to(reading, 110)
    before = top(reading)
    plan.replace(PLAN, "The customer\n", "The customer, " + "who is patient, " * 40 + "\n")
    expect(block(page, "who is patient")).to_be_attached()
    assert abs(top(reading) - before) < 2


@pytest.mark.slow
@both_sizes
def test_an_edit_in_the_last_column_of_a_wide_table_is_on_the_screen(repo, serve, visit, size):
    table = "| Name " + "| Another_long_title " * 8 + "| Limit |\n" + "|-" * 10 + "|\n"
    repo.commit({PLAN: f"{table}| upload {'| yes ' * 8}| 30 |\n"})
    repo.replace(PLAN, "30", "9000")
    page = visit(serve(repo), size)
    assert_seen(block(page, "upload").locator("ins"))
    assert_seen(block(page, "upload").locator("td").first)


@pytest.mark.slow
@both_sizes
def test_a_removed_paragraph_takes_a_comment(plan, serve, visit, size):
    page = visit(serve(plan), size)
    press(page.get_by_role("button", name="1 paragraph removed"))
    pick(block(page, "Refunds go through"))
    assert_under(send_comment(page, "Keep this."), block(page, "Refunds go through"))
    [comment] = queue(plan)
    assert (comment["side"], comment["from_line"]) == ("old", line_of("Refunds", FIRST_DRAFT))


@pytest.mark.slow
@both_sizes
def test_a_plan_that_is_edited_before_any_verdict_shows_marks(repo, serve, visit, size):
    repo.write(PLAN, FIRST_DRAFT)
    page = visit(serve(repo, "--plain", PLAN), size)
    expect(block(page, "A charge is tried once")).to_be_visible()
    repo.write(PLAN, SECOND_DRAFT)
    assert_seen(block(page, "A charge is tried").locator("ins"))
    reload(page)
    expect(block(page, "A charge is tried").locator("del")).to_have_text("once")
    expect(block(page, "in step 9.")).to_be_visible()

    press(page.get_by_role("button", name="1 paragraph removed"))
    pick(block(page, "Refunds go through"))
    body = page.locator("#composer textarea")
    assert_seen(body)
    send_comment(page, body.input_value() + "Keep this.")
    [comment] = queue(repo)
    assert comment["from_line"] == line_of("Keep one key")
    assert "> Refunds go through the old gateway" in comment["body"]

    press(page.get_by_role("checkbox", name="Viewed"))
    expect(block(page, "A charge is tried")).to_be_hidden()
    repo.replace(PLAN, "30 seconds", "90 seconds")
    expect(file(page, PLAN).locator("ins")).to_have_text(["90"])


@both_sizes
@pytest.mark.slow
def test_a_notebook_shows_its_code_and_opens_its_outputs(repo, serve, visit, size):
    repo.commit({NOTEBOOK: written(study())})
    repo.write(NOTEBOOK, new := written(study(0.9, run=2)))
    page = visit(serve(repo), size)
    edit = file(page, NOTEBOOK).locator("[data-block]", has_text="limit = ")
    assert_seen(edit.locator("ins"))
    press(edit.locator("code" if size == PHONE else "i"))
    assert_under(send_comment(page, "Why so high?"), edit)
    assert queue(repo)[0]["from_line"] == line_of("limit = ", new)

    pictures = file(page, NOTEBOOK).locator("img")
    expect(pictures).to_have_count(0)
    press(page.get_by_role("button", name="Output changed: 1 picture").last)
    expect(pictures).to_have_count(2)
    assert_seen(pictures.last)


@pytest.mark.slow
def test_a_change_of_line_ends_alone_says_so(repo, serve, visit):
    repo.commit({PLAN: "One.\n"})
    repo.write(PLAN, "One.\r\n")
    assert_seen(visit(serve(repo)).get_by_text("No words changed, only line ends"))
