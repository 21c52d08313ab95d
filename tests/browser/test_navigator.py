import re

import pytest
from playwright.sync_api import expect

from tests.browser.menus import from_more
from tests.browser.reviewer import (
    DESKTOP,
    answer,
    assert_seen,
    badges,
    both_sizes,
    button,
    card,
    file,
    from_menu,
    long_file,
    press,
    reload,
    row,
    scroll_to,
    sheet,
)
from tests.support.payments import choice, comment, quiz


def at(path, line):
    return choice(file=path, from_line=line - 2, to_line=line, prompt=f"About {path} {line}?")


def current(page):
    return page.locator('nav[aria-label="Questions"] [aria-current="true"]')


@pytest.fixture
def long_change(repo):
    repo.commit()
    for name in "abcdef":
        repo.write(f"{name}.py", long_file(900 if name == "f" else 90))
    questions = [at("f.py", 900), at("a.py", 80), at("a.py", 10), at("a.py", 11), at("f.py", 450)]
    repo.json("quiz", "--file", "-", stdin=quiz(*questions, file=None))
    return repo


@pytest.mark.slow
@both_sizes
def test_a_tap_loads_the_file_and_lands_on_the_question_and_its_code(
    long_change, serve, visit, size
):
    page = visit(serve(long_change), size)
    expect(card(page, "z1:q1")).to_have_count(0)
    places = [("a.py", 10), ("a.py", 11), ("a.py", 80), ("f.py", 450), ("f.py", 900)]
    for index in (4, 0, 3, 1, 2):
        path, line = places[index]
        press(badges(page).nth(index))
        assert_seen(page.get_by_text(f"About {path} {line}?"))
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        expect(page.locator("[data-lazy][data-ui-near]")).to_have_count(0)  # its neighbours
        assert_seen(page.get_by_text(f"About {path} {line}?"))
        assert_seen(row(page, path, line))
        expect(current(page)).to_have_text(str(index + 1))


@pytest.mark.slow
def test_the_current_badge_follows_the_scroll_with_no_request(long_change, serve, visit):
    page = visit(serve(long_change), DESKTOP)
    badges(page).nth(1).click()
    expect(current(page)).to_have_text("2")
    requests = []
    page.on("request", lambda each: requests.append(each.url))
    scroll_to(card(page, "z1:q2"), 900 * 1.1)
    expect(current(page)).to_have_text("2")
    scroll_to(card(page, "z1:q2"), 900 * 0.8)
    expect(current(page)).to_have_text("3")
    page.evaluate("scrollTo(0, 0)")
    expect(current(page)).to_have_text("1")
    assert [url for url in requests if not re.search("/ui/(file|looked|tree|findings)", url)] == []

    badges(page).nth(4).click()
    expect(current(page)).to_have_text("5")
    for _ in range(2):
        scroll_to(card(page, "z1:q1"), 900 * 0.6)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    assert current(page).inner_text() == "5"
    page.evaluate("scrollBy(0, -600)")
    expect(current(page)).to_have_text("4")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(current(page)).to_have_text("5")


@pytest.mark.slow
def test_folds_survive_a_reload_and_a_tap_opens_them(shop, serve, visit):
    head = choice(kind="file", from_line=None, to_line=None)
    shop.json("quiz", "--file", "-", stdin=quiz(choice(), choice(), head))
    page = visit(serve(shop))
    path = "src/payment.py"
    head_badge = (
        file(page, path).locator("[data-head]").get_by_role("button", name="Show 1 comment")
    )
    head_badge.tap()
    assert_seen(head_badge)
    button(row(page, path, 14), "Show 2 comments").tap()
    reload(page)
    expect(page.locator("[data-card]:visible")).to_have_count(0)
    file(page, path).locator("[data-fold-file]").tap()
    expect(row(page, path, 14)).to_be_hidden()
    badges(page).nth(2).tap()
    assert_seen(card(page, "z1:q2").locator(".prompt"))
    expect(card(page, "z1:q3")).to_be_hidden()


@pytest.mark.slow
def test_the_navigator_stays_away_until_it_is_asked_for_or_a_new_quiz_comes(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    page = visit(serve(shop))
    from_more(page, "Put the questions away")
    reload(page)
    expect(badges(page)).to_be_hidden()
    button(page, "Show the questions").tap()
    assert_seen(badges(page))
    from_more(page, "Put the questions away")
    shop.json("quiz", "--file", "-", stdin=quiz())
    assert_seen(badges(page).nth(1))


@pytest.mark.slow
def test_badges_tell_results_apart_by_shape_and_by_name(shop, serve, visit):
    questions = [choice(), choice(), choice(), choice(from_line=300, to_line=300)]
    shop.json("quiz", "--file", "-", stdin=quiz(*questions))
    page = visit(serve(shop))
    answer(card(page, "z1:q1"), "The card pays twice")
    answer(card(page, "z1:q2"), "The retry is ignored")
    names = [each.get_attribute("aria-label").split(": ")[1] for each in badges(page).all()]
    assert names == ["ungrounded", "right", "wrong", "unanswered"]
    shape = (
        "a => ['borderRadius', 'borderStyle'].map(n => getComputedStyle(a.children[0])[n]).join()"
    )
    assert len({each.evaluate(shape) for each in badges(page).all()}) == 4


@pytest.mark.slow
def test_next_walks_through_what_still_needs_the_reviewer(long_change, serve, visit):
    long_change.json(
        "comment", "--file", "-", stdin={"file": "c.py", "from_line": 5, "body": "Look"}
    )
    page = visit(serve(long_change))
    answer(card(page, "z1:q4"), "The card pays twice")
    expect(page.locator("#announcer")).to_contain_text("Right")
    page.evaluate("scrollTo(0, 0)")
    for id in ("z1:q3", "z1:q2", "a1", "z1:q5", "z1:q1", "z1:q3"):
        from_menu(page, "Next")
        expect(card(page, id)).to_be_focused()
        assert_seen(card(page, id).locator(".card-head"))


@pytest.mark.slow
def test_a_note_and_a_lead_within_its_lines_make_way_for_a_question_and_come_back(
    repo, serve, visit
):
    lines = long_file(60).replace("value_23 = 23", "MAX_RETRIES = 3")
    repo.commit({"a.py": lines})
    repo.write("a.py", lines.replace("RETRIES = 3", "RETRIES = 5000") + long_file(60, "more"))
    words = "This is how it was decided. " * 9
    notes = [{"file": "a.py", "from_line": line, "body": f"{line}: {words}"} for line in (22, 26)]
    chapter = {"title": "All", "files": ["a.py"], "notes": notes}
    repo.json("tour", "--file", "-", stdin={"summary": "Retries.", "chapters": [chapter]})
    question = choice(file="a.py", from_line=20, to_line=26, prompt="How often?")
    repo.json("quiz", "--file", "-", stdin=quiz(question, file=None))
    page = visit(serve(repo))
    note, lead = page.get_by_text("22: This is how"), file(page, "a.py").locator("[data-lead]").last
    show = button(card(page, "z1:q1"), "Show 2 comments and 1 to check on these lines")
    badge = row(page, "a.py", 22).locator(".fold")
    for come_back in (show.tap, badge.tap, lambda: page.evaluate("scrollTo(0, 1e6)")):
        expect(lead).to_be_visible()
        badges(page).first.tap()
        for each in (row(page, "a.py", 20), row(page, "a.py", 26), page.get_by_text("How often?")):
            assert_seen(each)
        expect(note).to_be_hidden()
        come_back()
        expect(note).to_be_visible()
        expect(show).to_have_count(0)

    badges(page).first.tap()
    repo.json("comment", "--file", "-", stdin=comment(file="a.py", from_line=24))
    expect(card(page, "a1")).to_be_visible()
    expect(note).to_be_hidden()
    assert_seen(show)


@pytest.mark.slow
def test_a_landing_quotes_a_first_line_that_is_off_the_screen(long_change, serve, visit):
    wide = choice(file="b.py", from_line=10, to_line=60)
    long_change.json("quiz", "--file", "-", stdin=quiz(wide, file=None))
    page = visit(serve(long_change))
    badges(page).nth(3).tap()
    sign = card(page, "z2:q1").get_by_role("link", name="Line 10")
    assert_seen(sign)
    expect(sign).to_contain_text("value_10 = 10")
    sign.tap()
    assert_seen(row(page, "b.py", 10))
    badges(page).nth(2).tap()
    assert_seen(row(page, "a.py", 78))
    expect(page.locator(".sign")).to_have_count(0)


@pytest.mark.slow
def test_a_button_on_a_card_leads_on_to_the_score_and_retake_to_the_start(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz(choice(from_line=3, to_line=3), choice()))
    shop.json("comment", "--file", "-", stdin=comment())
    page = visit(serve(shop))

    def lead_on(id):
        answer(card(page, id), "The card pays twice")
        add = """card => card.insertAdjacentHTML("beforeend", "<button data-next>On</button>")"""
        card(page, id).evaluate(add)
        button(card(page, id), "On").tap()

    lead_on("z1:q1")
    expect(card(page, "z1:q2")).to_be_focused()
    lead_on("z1:q2")
    expect(sheet(page)).to_contain_text("2/2 answered · 2 right")
    button(sheet(page), "Retake").tap()
    expect(card(page, "z1:q1")).to_be_focused()
    assert_seen(card(page, "z1:q1").locator(".prompt"))
