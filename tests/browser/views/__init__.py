"""Walks through every view of the page, with a card of every kind and state on it.

Each module of this folder has `views(page, scene)`, which gets the furnished review, yields a
name and the page for each view that it shows, and leaves no sheet open.
"""

from importlib import import_module
from pkgutil import iter_modules

from playwright.sync_api import expect

from reviewtool.review.agent import replies
from reviewtool.review.reviewer import answers, comments, verdicts
from tests.browser.reviewer import button, card, file, gutter, press, ready, sheet
from tests.support import payments
from tests.support.payments import NOTES, PAYMENT, choice, comment, quiz, suggestion, written
from tests.support.plans import FIRST_DRAFT
from tests.support.repo import Repo
from tests.support.scene import Scene

LONG_PATH = "src/shop/a_folder_with_a_long_name/and_another/a_very_long_file_name_indeed.svg"
_IMAGE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 4">'
    '<path fill="teal" d="M1 1h7v2H1z"/></svg>\n'
)
_NO_LINES = {"from_line": None, "to_line": None}
_DIAGRAMS = ["flowchart LR\n  Pay --> Retry", "flowchart LR\n  Pay --> Refund"]


def furnish(repo):
    area = {"x": 0.1, "y": 0.3, "w": 0.4, "h": 0.5}
    questions = [
        choice(),
        choice(),
        written(),
        written(type="code", language="python", hints=["Move the key."]),
        choice(type="diagram", options=_DIAGRAMS, answer=0),
        choice(kind="file", **_NO_LINES, probe="decision"),
        choice(from_line=210, to_line=214),
        choice(file=NOTES, from_line=3, to_line=3),
        choice(kind="area", file=LONG_PATH, **_NO_LINES, area=area),
    ]
    repo.json("quiz", "--file", "-", stdin=quiz(*questions))
    repo.json("suggest", "--file", "-", stdin=[suggestion(), suggestion(proposed="")])
    repo.json("comment", "--file", "-", stdin=comment(body="See [why](https://example.invalid)."))
    scene = Scene.of(repo)
    scene.answer("z1:q1", 0, "certain")
    scene.answer("z1:q2", 1)
    scene.answer("z1:q3", "Time-outs pass.")
    replies.grade(scene.review, "z1:q3", {"met": [True, False], "feedback": "And declines?"})
    scene.say("z1:q1", "Then that is a bug, not a quiz answer.")
    replies.reply(scene.review, "z1:q1", "Agreed. I suggested a fix in `charge`.")
    scene.decide("s1", "accepted")
    comments.set_resolved(scene.review, scene.comment(), True)
    repo.replace(NOTES, "are retried", "are tried again")
    return scene


def every_view(repo, serve, visit):
    """Yields a name and the page, which then shows that view."""
    payments.write_change(repo)
    repo.git("stash", "-q")
    server = serve(repo)
    page = visit(server)
    expect(page.get_by_text("No changes")).to_be_visible()
    yield "empty", page

    repo.git("stash", "pop", "-q")
    expect(gutter(page, PAYMENT, 8)).to_be_visible()
    press(button(page, "Quiz me"))
    expect(page.locator("#unattended")).to_be_visible()
    yield "waiting", page
    yield from sheet_view(page, "agent", page.locator("#agent"))

    # Drawn first, since the cards above will push it too far away to be loaded.
    repo.write(LONG_PATH, _IMAGE)
    file(page, LONG_PATH).scroll_into_view_if_needed()
    expect(file(page, LONG_PATH).locator("img")).to_be_attached()
    page.evaluate("scrollTo(0, 0)")
    scene = furnish(repo)
    expect(page.locator("[data-card]")).to_have_count(13)
    expect(card(page, "z1:q8")).to_have_attribute("data-freshness", "outdated")
    expect(page.locator(".diagram img")).to_have_count(2)
    for each in iter_modules(__path__):
        yield from import_module(f"{__name__}.{each.name}").views(page, scene)

    answers.set_exam(scene.review, True)
    scene.answer("z1:q5", 0)
    expect(page.locator("#exam")).to_be_visible()
    press(gutter(page, PAYMENT, 4))
    yield "commenting in an exam", page
    press(button(page.locator("#composer"), "Cancel"))

    press(button(page, "Finish"))
    press(button(sheet(page), "Request changes"))
    expect(page.locator("#finished")).to_be_visible()
    yield "finished", page

    press(button(page.locator("#finished"), "Reopen"))
    expect(page.locator("#finished")).to_be_hidden()
    yield from later_rounds(page, repo, scene)
    server.kill()
    expect(page.locator("#offline")).to_be_visible()
    yield "offline", page

    server.restart()
    page.context.clear_cookies()
    page.goto(server.origin)
    yield "signed out", page

    folder = Repo(repo.root.parent / "notes")
    folder.write("plan.md", FIRST_DRAFT)
    yield "a plan outside any repository", visit(serve(folder, "--plain", "plan.md"))


def later_rounds(page, repo, scene):
    verdicts.finish(scene.review, "changes-requested")
    mine = scene.comment()
    repo.replace(PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 2")
    replies.done(scene.review, [mine], "It is two now.")
    expect(page.locator("[data-drift]")).to_be_visible()
    yield "changed since the verdict", page
    with page.expect_navigation():
        replies.ready(scene.review, "One attempt fewer. " * 12)
    ready(page)
    yield "round two", page
    yield from sheet_view(page, "what changed", button(card(page, mine), "What changed"))
    yield from sheet_view(page, "rounds", button(page, "Menu"), "Rounds and commits")

    chapters = [{"title": "The retry loop", "body": "Start here.", "files": [PAYMENT]}]
    repo.write("src/moved.py", "\n".join(repo.read(PAYMENT).split("\n")[-25:]))
    repo.write(PAYMENT, "\n".join([*repo.read(PAYMENT).split("\n")[:-25], ""]))
    repo.json("tour", "--file", "-", stdin={"summary": "It retries.", "chapters": chapters})
    page.goto(f"{page.url.split('#')[0]}?span=whole")
    ready(page)
    page.locator('[data-file="src/moved.py"]').scroll_into_view_if_needed()
    expect(page.locator("[data-moved]").first).to_be_attached()
    yield "a tour, and moved code", page


def sheet_view(page, name, opener, then=None):
    press(opener)
    title = sheet(page).locator("h2")
    expect(title).to_be_visible()
    if then:
        before = title.text_content()
        press(sheet(page).get_by_role("button", name=then))
        expect(title).not_to_have_text(before)
    if name.startswith("Search"):
        sheet(page).get_by_role("searchbox").fill("card")
        expect(sheet(page).get_by_role("link").first).to_be_visible()
    yield name, page
    press(button(sheet(page), "Close"))
