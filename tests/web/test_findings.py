"""Moved code, leads and the brief, as the server draws them."""

import re

import pytest

from reviewtool.review.agent.submissions import submit_comments
from reviewtool.sources.targets.target import Target
from reviewtool.web import findings, preferences
from tests.web.page import Page, card_ids

BLOCK = [f"total_{n} = compute(items[{n}], rate)\n" for n in range(1, 41)]


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


@pytest.fixture
def moved(page):
    arrived = "if ready:\n" + "".join(f"    {line}" for line in BLOCK).replace("[20]", "[21]")
    page.review.files = {"a.py": ("x = 1\n" + "".join(BLOCK), "x = 1\n"), "b.py": (None, arrived)}
    return page


@pytest.mark.parametrize("view", ["", "split", "nospace", "unfolded"])
def test_a_card_opens_its_lines_at_either_end_of_a_move(moved, view):
    places = [{"file": "a.py", "side": "old"}, {"file": "b.py"}]
    submit_comments(moved.review, [{**each, "from_line": 10, "body": "?"} for each in places])
    moved.client.cookies.set(preferences.COOKIE, view)
    for path, side in (("a.py", "old"), ("b.py", "new")):
        html = moved.whole_file(path)
        assert len(card_ids(html[html.index(f'data-{side}="10"') :])) == 1
        assert ("data-moved" in html) == (f'data-{side}="35"' not in html) == (view != "unfolded")


def test_both_ends_name_the_other_and_the_indentation(moved):
    left, arrived = (words(moved.whole_file(path)) for path in ("a.py", "b.py"))
    assert "40 lines moved to b.py:2 , indented by 4 spaces, with 1 edit" in left
    assert "17 lines moved from a.py:2 , indented by 4 spaces" in arrived


def test_a_dismissed_lead_leaves_its_row_and_every_count_until_it_is_restored(moved):
    def counts():
        pages = (moved.get(route).text for route in ("/", "/ui/leads"))
        told = {int(re.search(r"(\d+) to check|$", html)[1] or 0) for html in pages}
        in_tree = sum(map(int, re.findall(r"(\d+) to check", moved.get("/ui/tree").text)))
        return {*told, in_tree, moved.get("/").text.count("data-lead=")}

    (before,) = counts()
    address = re.search(r"(ui/dismiss-lead\?key=edited-move[^&]*)", moved.whole_file("b.py"))[1]
    undo = moved.post(address, on=1)["undo"]
    assert counts() == {before - 1}
    moved.post(undo)
    assert counts() == {before}
    assert moved.client.post("/ui/dismiss-lead", data={"key": "none", "on": 1}).status_code == 400


def test_a_large_change_gets_its_moves_before_its_leads_and_keeps_both_through_a_save(
    moved, monkeypatch
):
    for limit in ("QUICK_MOVES", "QUICK_LEADS", "QUICK_AGAIN"):
        monkeypatch.setattr(findings, limit, 0)

    def save(path, old, new):
        moved.review.files[path] = old, new
        moved.live._adopt(moved.review.change())

    def shown():
        html = "".join(map(moved.whole_file, ("b.py", "c.py")))
        return [mark for mark in ("data-moved", "edited-move", "1 → 2", "1 → 3") if mark in html]

    def step():
        return moved.get("/ui/findings").json()["complete"], shown()

    save("c.py", "LIMIT = 1\n", "LIMIT = 2\n")
    assert shown() == []
    assert step() == (False, ["data-moved"])
    assert step() == (True, ["data-moved", "edited-move", "1 → 2"])

    save("c.py", "LIMIT = 1\n", "LIMIT = 3\n")
    assert shown() == ["data-moved", "edited-move"]
    assert [step(), step()][-1] == (True, ["data-moved", "edited-move", "1 → 3"])

    save("a.py", "".join(BLOCK), "\n" + "".join(BLOCK))
    assert shown() == ["1 → 3"]


def test_the_brief_of_a_pull_request_has_its_title_and_description_as_text(page):
    target = Target("pr", label="#7 <i>Retry</i>", description="Cards **fail**. <script>")
    page.review.latest_target = lambda: target
    page = Page(page.review)
    assert "#7 &lt;i&gt;Retry&lt;/i&gt; Cards fail. &lt;script&gt;" in words(page.get("/").text)
    assert "<strong>fail</strong>. &lt;script&gt;" in page.get("/ui/about").text
