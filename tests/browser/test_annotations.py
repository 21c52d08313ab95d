"""Comments, suggestions and images, by touch and by mouse."""

import pytest
from playwright.sync_api import expect

from tests.browser.menus import from_more
from tests.browser.reviewer import (
    DESKTOP,
    assert_seen,
    assert_under,
    both_sizes,
    button,
    card,
    close_sheet,
    file,
    from_menu,
    gutter,
    keep_toasts,
    press,
    queue,
    reply,
    row,
    scroll_to,
    send_comment,
    sheet,
)
from tests.support.payments import NOTES, PAYMENT, choice, comment, quiz, suggestion


def logo(colour):
    shape = f'<path fill="{colour}" d="M0 0h200v100H0z"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">{shape}</svg>\n'


def cited(entry):
    return entry["kind"], entry["side"], entry["from_line"], entry["to_line"]


def drag(page, start, end):
    if page.viewport_size["width"] >= 900:
        page.mouse.move(*start), page.mouse.down(), page.mouse.move(*end, steps=5), page.mouse.up()
        return
    touch = page.context.new_cdp_session(page)
    for step in range(6):
        x, y = (a + (b - a) * step / 5 for a, b in zip(start, end, strict=True))
        event = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        touch.send("Input.dispatchTouchEvent", event)
        page.wait_for_timeout(30)
    page.wait_for_timeout(150)  # a finger that is still moving would fling
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@both_sizes
@pytest.mark.slow
def test_a_comment_follows_an_edit_gets_a_reply_and_is_resolved(shop, serve, visit, size):
    page = visit(serve(shop), size)
    press(gutter(page, PAYMENT, 8))
    note = send_comment(page, "Why three?")
    assert_under(note, row(page, PAYMENT, 8))
    expect(note).to_contain_text("Queued")
    expect(page.locator("#unattended")).to_have_count(0)
    assert shop.json("watch")["queue"][0]["code"] == "ATTEMPTS = 3"

    shop.replace(PAYMENT, "ATTEMPTS = 3", "# The gateway's advice.\nATTEMPTS = 3")
    expect(note).to_have_attribute("data-freshness", "moved")
    assert_under(note, row(page, PAYMENT, 9))
    shop.json("reply", "c1", "--body", "The gateway advises it.")
    expect(note.locator(".thread")).to_contain_text("The gateway advises it.")
    expect(note).to_contain_text("Replied")

    shop.replace(PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 5")
    expect(note).to_have_attribute("data-freshness", "outdated")
    expect(note.locator(".snippet")).to_have_text("ATTEMPTS = 3")
    assert_under(note, row(page, PAYMENT, 9))
    shop.replace(PAYMENT, "ATTEMPTS = 5", "ATTEMPTS = 3")
    assert_under(note, row(page, PAYMENT, 9))

    press(button(note, "Resolve"))
    expect(note).to_contain_text("Resolved")
    press(button(note, "Reopen"))
    expect(note).to_contain_text("Replied")
    reply(note, "Link it, please.")
    assert [each["id"] for each in queue(shop)] == ["c1"]


@both_sizes
@pytest.mark.slow
def test_a_suggestion_is_accepted_applied_undone_and_reverted(shop, serve, visit, size):
    page = visit(serve(shop), size)
    from_more(page, "Ask for suggestions")
    assert [each["need"] for each in shop.json("watch")["queue"]] == ["suggest"]
    shop.json("suggest", "--file", "-", stdin=[suggestion(), suggestion(proposed="")])
    edit, rival = card(page, "s1"), card(page, "s2")
    expect(edit.locator(".row")).to_have_text(["    return None", "    raise Timeout(card)"])
    expect(rival.locator(".row.removed")).to_have_count(1)
    expect(rival.locator(".row.added")).to_have_count(0)

    press(button(edit, "Accept"))
    expect(rival).to_contain_text("Rejected")
    press(button(page, "Finish"))
    expect(sheet(page)).to_contain_text("1 suggestion for the agent to apply or undo")
    close_sheet(page)
    assert [each["need"] for each in shop.json("watch")["queue"]] == ["apply"]
    assert shop.run("applied", "s1").returncode == 2
    shop.replace(PAYMENT, "    return None", "    raise Timeout(card)")
    shop.json("applied", "s1")
    expect(edit).to_have_attribute("data-status", "applied")
    assert_under(edit, row(page, PAYMENT, 17))

    press(button(edit, "Undo"))
    assert [each["need"] for each in shop.json("watch")["queue"]] == ["revert"]
    shop.replace(PAYMENT, "    raise Timeout(card)", "    return None")
    shop.json("reverted", "s1")
    expect(button(edit, "Accept")).to_be_visible()
    press(button(rival, "Reject"))
    expect(rival).to_have_attribute("data-status", "rejected")
    assert queue(shop) == []


@both_sizes
@pytest.mark.slow
def test_dragging_a_box_on_an_image_makes_an_area_comment(repo, serve, visit, size):
    repo.commit({"logo.svg": logo("red")})
    repo.write("logo.svg", logo("blue"))
    page = visit(serve(repo), size)
    expect(page.get_by_role("img", name="Before: logo.svg")).to_be_visible()
    image = page.get_by_role("img", name="After: logo.svg")
    expect(image.locator("..")).to_have_css("aspect-ratio", "2 / 1")
    scroll_to(image, 250)
    x, y, width, height = image.bounding_box().values()
    drag(page, (x + width * 0.1, y + height * 0.2), (x + width * 0.6, y + height * 0.7))
    note = send_comment(page, "Too dark.")
    expect(note).to_have_attribute("data-grounding", "ok")
    assert queue(repo)[0]["area"] == pytest.approx(
        {"x": 0.1, "y": 0.2, "w": 0.5, "h": 0.5}, abs=0.02
    )
    box = page.locator(".area[data-for]").bounding_box()
    assert box["width"] == pytest.approx(width / 2, abs=8)

    asked = choice(
        kind="area", from_line=None, to_line=None, area={"x": 0, "y": 0, "w": 1, "h": 0.2}
    )
    repo.json("quiz", "--file", "-", stdin=quiz(asked, file="logo.svg"))
    expect(page.locator('.image[data-side="new"] [data-card="question"]')).to_be_visible()
    expect(page.locator(".area[data-for]")).to_have_count(2)


@pytest.mark.slow
def test_two_taps_make_a_range_and_a_removed_line_is_on_the_old_side(shop, serve, visit):
    page = visit(serve(shop))
    row(page, PAYMENT, 12).tap()
    row(page, PAYMENT, 14).tap()
    expect(page.locator("[data-ui-picked]")).to_have_count(3)
    send_comment(page, "A range.")
    row(page, PAYMENT, 7, "old").tap()
    assert_under(send_comment(page, "Gone."), row(page, PAYMENT, 7, "old"))
    row(page, PAYMENT, 8).tap()
    row(page, PAYMENT, 8).tap()
    expect(page.locator("#composer")).to_have_count(0)
    assert [cited(each) for each in queue(shop)] == [("line", "new", 12, 14), ("line", "old", 7, 7)]


@pytest.mark.slow
def test_a_mouse_drags_shift_clicks_and_selects_text(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    gutter(page, PAYMENT, 3).drag_to(gutter(page, PAYMENT, 4))
    send_comment(page, "Dragged.")
    gutter(page, PAYMENT, 15).click()
    gutter(page, PAYMENT, 13).click(modifiers=["Shift"])
    send_comment(page, "Shifted.")
    row(page, PAYMENT, 8).locator("code").dblclick(position={"x": 20, "y": 10})
    button(page, "Comment on selection").click()
    send_comment(page, "This word.")
    expect(row(page, PAYMENT, 8).locator(".quoted")).to_have_text("ATTEMPTS")
    entries = queue(shop)
    assert [cited(each) for each in entries] == [
        ("line", "new", 3, 4),
        ("line", "new", 13, 15),
        ("text", "new", 8, 8),
    ]
    assert (entries[2]["from_col"], entries[2]["to_col"]) == (0, 8)


@pytest.mark.slow
def test_unfolded_context_a_file_and_the_whole_change_take_comments(shop, serve, visit):
    page = visit(serve(shop))
    file(page, PAYMENT).get_by_role("button", name="unchanged lines").tap()
    row(page, PAYMENT, 33).tap()
    assert_under(send_comment(page, "Far away."), row(page, PAYMENT, 33))
    button(page, "More for notes.md").tap()
    button(sheet(page), "Comment on this file").tap()
    send_comment(page, "This file.")
    from_more(page, "Comment on the whole change")
    assert_seen(send_comment(page, "All of it.").locator(".prose"))
    assert [(each["kind"], each["file"]) for each in queue(shop)] == [
        ("line", PAYMENT),
        ("file", NOTES),
        ("file", None),
    ]


@pytest.mark.slow
def test_a_comment_is_edited_deleted_and_brought_back(shop, serve, visit):
    page = visit(serve(shop))
    keep_toasts(page)
    row(page, NOTES, 3).tap()
    send_comment(page, "Frist")
    note = card(page, "c1")
    button(note, "Edit").tap()
    note.get_by_label("Your comment").fill("First")
    button(note, "Save").tap()
    expect(note.locator("> .prose")).to_have_text("First")
    button(note, "Delete").tap()
    expect(note).to_have_count(0)
    assert queue(shop) == []
    button(page.locator("#toast"), "Undo").tap()
    expect(note).to_be_visible()
    assert [each["body"] for each in queue(shop)] == ["First"]


@pytest.mark.slow
def test_a_paused_queue_sends_its_comments_together(shop, serve, visit):
    page = visit(serve(shop))
    from_more(page, "Hold my comments", role="switch")
    close_sheet(page)
    for line in (3, 8):
        row(page, PAYMENT, line).tap()
        expect(send_comment(page, f"Line {line}")).to_contain_text("Held")
    assert queue(shop) == []
    expect(page.locator("#paused")).to_contain_text("2 comments held")
    button(page, "Stop holding").tap()
    assert len(shop.json("watch")["queue"]) == 2


@pytest.mark.slow
def test_the_list_filters_and_jumps_and_the_review_copies_as_markdown(shop, serve, visit):
    shop.json("comment", "--file", "-", stdin=comment())
    shop.json("suggest", "--file", "-", stdin=suggestion())
    shop.json("quiz", "--file", "-", stdin=quiz())
    page = visit(serve(shop), permissions=["clipboard-read", "clipboard-write"])
    keep_toasts(page)
    from_menu(page, "Comments and questions 3")
    expect(sheet(page).get_by_role("link")).to_have_count(3)
    button(sheet(page), "Suggestions 1").tap()
    expect(sheet(page).get_by_role("link")).to_have_count(1)
    sheet(page).get_by_role("link").tap()
    assert_seen(card(page, "s1").get_by_text("None looks like success."))

    # As on a phone over plain HTTP.
    page.evaluate(
        "window.real = navigator.clipboard; Object.defineProperty(navigator, 'clipboard', {})"
    )
    from_more(page, "Copy as Markdown")
    button(sheet(page), "Copy").tap()
    expect(page.locator("#toast")).to_have_text("Copied")
    copied = page.evaluate("real.readText()")
    assert copied.strip() == shop.run("export").stdout.strip()
    assert "ATTEMPTS = 3" in copied


@pytest.mark.slow
def test_an_outdated_question_shows_its_code_and_offers_a_new_one(shop, serve, visit):
    shop.json(
        "quiz",
        "--file",
        "-",
        stdin=quiz(choice(kind="text", from_line=None, to_line=None, quote="uuid4()")),
    )
    page = visit(serve(shop))
    expect(row(page, PAYMENT, 14).locator(".quoted")).not_to_have_count(0)
    shop.replace(PAYMENT, "key=uuid4()", "key=KEY")
    question = card(page, "z1:q1")
    expect(question.locator(".snippet")).to_contain_text("key=uuid4()")
    expect(question).to_have_attribute("data-grounding", "ok")
    button(question, "Ask for a new one").tap()
    assert shop.json("watch")["queue"][0]["steer"] == "replace"
