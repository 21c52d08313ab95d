import pytest
from playwright.sync_api import expect

from tests.browser.pins import assert_pinned, framed, pin, start_pinning
from tests.browser.reviewer import DESKTOP, assert_seen, assert_under, button, press, queue, row
from tests.support.pictures import png

PAGE = """<!doctype html>
<link rel="stylesheet" href="/style.css">
<h1>Report</h1>
<img src="dot.png" alt="A dot"><img src="secrets/.env" alt="">
<button disabled
  >{}</button>
<div id="chart"></div>
<script type="module" src="chart.js"></script>
"""
CHART = (
    "localStorage.setItem('a', 'Drawn'); chart.innerHTML = `<p>${localStorage.getItem('a')}</p>`"
)


@pytest.fixture
def site(repo):
    files = {"site/style.css": "h1 { color: red }", "site/chart.js": CHART, "site/dot.png": png()}
    repo.commit({**files, "site/a.html": PAGE.format("Save"), "site/secrets/.env": "KEY=1"})
    repo.write("site/a.html", PAGE.format("Sned"))
    repo.write("site/style.css", "h1 { color: blue }")
    return repo


@pytest.mark.slow
def test_a_preview_has_both_sides_and_a_pin_is_a_comment_on_source_lines(site, serve, visit):
    page = visit(serve(site))
    press(button(page, "Preview"))
    heading, save = framed(page).get_by_role("heading"), framed(page).get_by_role("button")
    expect(heading).to_have_css("color", "rgb(0, 0, 255)")
    expect(framed(page).get_by_alt_text("A dot")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#page-note")).to_have_text("Not loaded: site/secrets/.env")

    start_pinning(page)
    press(save, force=True)
    assert_seen(page.locator("#composer"))
    expect(page.locator("#composer").get_by_role("button")).to_have_text(["", "Cancel", "Send"])
    page.locator("#composer textarea").fill("A typo.")
    press(button(page.locator("#composer"), "Send"))
    expect(button(page.locator("footer"), "Comment at pin 1")).to_be_visible()
    assert_pinned(page, save)
    pin(page, framed(page).get_by_text("Drawn"), "By a script.")

    press(button(page, "Before"))
    expect(heading).to_have_css("color", "rgb(255, 0, 0)")
    pin(page, heading, "It was red.")
    places = [(e["kind"], e["file"], e["side"], e["from_line"], e["to_line"]) for e in queue(site)]
    assert places == [
        ("line", "site/a.html", *each) for each in [("new", 5, 6), ("new", 7, 7), ("old", 3, 3)]
    ]


def test_a_pin_outlines_the_outermost_of_the_elements_on_its_line(repo, serve, visit):
    repo.write("menu.html", '<ul>\n<li><a href="#">Home</a></li>\n</ul>\n')
    page = visit(serve(repo, "--plain", "menu.html"), DESKTOP)
    press(button(page, "Preview"))
    pin(page, framed(page).get_by_role("link"), "Why?")
    assert_pinned(page, framed(page).get_by_role("listitem"))


@pytest.mark.slow
def test_a_plain_file_is_previewed_beside_its_source_and_follows_edits(repo, serve, visit):
    repo.write("report.html", "<h1>Report</h1>\n<p>First</p>\n")
    page = visit(serve(repo, "--plain", "report.html"), DESKTOP)
    press(button(page, "Preview"))
    expect(button(page, "Before")).to_be_hidden()
    comment = pin(page, framed(page).get_by_text("First"), "Why?")
    assert_under(comment, row(page, "report.html", 2))
    repo.replace("report.html", "<p>", "<p>Added</p>\n<p>")
    expect(framed(page).get_by_text("Added")).to_be_visible()
    assert_pinned(page, framed(page).get_by_text("First"))


@pytest.mark.slow
def test_a_pin_stays_on_its_mended_element_and_moves_to_no_other(repo, serve, visit):
    repo.write("a.html", "<h1>Form</h1>\n<button>Sned</button>\n<button>Cancel</button>\n")
    page = visit(serve(repo, "--plain", "a.html"))
    press(button(page, "Preview"))
    comment = pin(page, button(framed(page), "Sned"), "A typo.")
    repo.replace("a.html", "<button>Sned", "<p>Ready?</p>\n<button class=main>Send")
    assert_pinned(page, button(framed(page), "Send"))

    repo.replace("a.html", "<button class=main>Send</button>\n", "")
    expect(button(framed(page), "Send")).to_have_count(0)
    press(button(page.locator("footer"), "Comment at pin 1"))
    expect(comment).to_contain_text("Outdated")
    expect(page.locator("#page-marks > *")).to_have_count(0)


@pytest.mark.slow
def test_pins_on_pages_that_link_to_each_other(repo, serve, visit):
    repo.commit({"c.html": "<h1>Unchanged</h1>\n"})
    repo.write("a.html", '<a href="b.html">Next</a>\n')
    repo.write("b.html", '<b>One</b> <b>Two</b>\n<p><a href="c.html">Last</a></p>\n')
    page = visit(serve(repo))
    press(button(page, "Preview").first)
    press(framed(page).get_by_text("Next"))
    expect(page.locator("#page-path")).to_have_text("b.html")
    pin(page, framed(page).get_by_text("Last"), "Why?")
    assert_pinned(page, framed(page).get_by_role("paragraph"))

    start_pinning(page)
    press(framed(page).get_by_text("Two"))  # its line alone would not tell the agent which
    expect(page.locator("#composer textarea")).to_have_value("> Two\n\n")
    press(button(page.locator("#composer"), "Cancel"))

    framed(page).get_by_text("Last").evaluate("link => (location = link.href)")
    expect(page.locator("#page-path")).to_have_text("c.html")
    press(button(page.locator("footer"), "Comment at pin 1"))
    assert_pinned(page, framed(page).get_by_role("paragraph"))


@pytest.mark.slow
def test_a_preview_can_be_left_while_the_server_is_away(site, serve, visit):
    server = serve(site)
    page = visit(server)
    press(button(page, "Preview"))
    expect(framed(page).get_by_role("heading")).to_be_visible()
    server.kill()
    assert_seen(page.locator("#offline"))
    banner, head = (page.locator(x).bounding_box() for x in ("#offline", "#page-panel > header"))
    assert (banner["y"], banner["height"]) == (head["y"], head["height"])
    press(page.locator("#page-close"))
    expect(page.locator("#page-panel")).to_be_hidden()
