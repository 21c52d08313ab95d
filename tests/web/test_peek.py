import json
import re

import pytest

from reviewtool.review.agent import replies
from reviewtool.review.agent.tour import submit_tour
from reviewtool.web.dom_ids import line_id
from tests.sources.changes import opened
from tests.support.payments import PAYMENT, choice, write_change
from tests.web.page import LONG, Page

GATEWAY = "class Timeout(Exception):\n    pass\n\n\ndef post(card):\n    return '<b>'\n"
OTHERS = {
    "src/gateway.py": GATEWAY,
    "src/long.txt": LONG * 3,
    "src/util.py": "a = 1\n",
    "tests/util.py": "b = 1\n",
    "Makefile": "all:\n",
    ".env": "post=hunter2\n",
}


@pytest.fixture
def shop(repo):
    repo.commit(OTHERS)
    return Page(opened(write_change(repo)))


def words(html):
    return " ".join(re.sub(r"<[^>]*>", "", html).split())


def lines_in(html):
    return [int(number) for number in re.findall(r'data-new="(\d+)"', html)]


def test_a_name_shows_its_definition_and_uses_and_no_secret(shop):
    html = shop.get("/ui/peek-name", name="post", near=PAYMENT).text
    assert 'data-peek="src/gateway.py"' in html
    assert lines_in(html) == [5, 6]
    assert "post not changed" in words(html)
    assert "Used in 2 places, matched by name" in words(html)
    assert "&lt;b&gt;" in html
    assert "charge changed" in words(shop.get("/ui/peek-name", name="charge").text)
    assert "fee_1 not changed" in words(shop.get("/ui/peek-name", name="fee_1").text)
    assert "Found on 0 lines" in shop.get("/ui/peek-text", q="hunter2").text
    refusals = {shop.client.get("/ui/peek", params={"path": p}).text for p in (".env", "no.env")}
    assert len(refusals) == 1


def test_a_cut_list_says_so(shop):
    assert "The nearest 100 uses" in shop.get("/ui/peek-name", name="line").text
    assert "There are more" in shop.get("/ui/peek-text", q="line").text


def test_a_long_file_is_drawn_only_around_the_line(shop):
    def drawn(**fields):
        return lines_in(shop.get("/ui/peek", path="src/long.txt", **fields).text)

    assert drawn() == list(range(1, 101))
    assert drawn(line=480) == list(range(401, 601))
    assert drawn(line=480, part=[0]) == list(range(1, 101))
    assert drawn(line=5000) == list(range(801, 901))


def test_a_patch_shows_the_lines_that_it_has(repo):
    repo.commit({"long.txt": LONG})
    repo.replace("long.txt", "line 50\n", "fifty\n")
    page = Page(opened(repo, patch=repo.shell("git diff")))
    html = page.get("/ui/peek", path="long.txt").text
    assert (lines_in(html), "46 unchanged lines" in html) == (list(range(47, 54)), True)
    assert "No definition found in the change" in page.get("/ui/peek-name", name="fifty").text


def test_a_comment_lands_on_the_line_that_was_seen_and_is_linked_there(shop, repo):
    version = re.search(r'data-version="(\w+)"', shop.get("/ui/peek", path="src/gateway.py").text)
    anchor = json.dumps({"file": "src/gateway.py", "from_line": 5})
    sent = {"anchor": anchor, "version": version[1]}
    shop.post("/ui/comment", **sent, lines="as a browser spells it", body="Why?")
    replies.reply(shop.review, "c1", "Because.")
    html = shop.get("/ui/peek", path="src/gateway.py").text
    assert re.search(r"def post\(card\): ?Why\? .* Agent: Because\. ?return", words(html))
    assert 'id="card-' not in html

    repo.write("src/gateway.py", f"import os\n{GATEWAY}")
    shop.post("/ui/comment", **sent, lines="def post(card):", body="And?")
    assert shop.item("c2").record.from_line == 6


def test_places_in_prose_become_links_where_they_exist(shop, repo):
    linked = {
        f"{PAYMENT}:8": PAYMENT,
        "`payment.py:12-14`": PAYMENT,
        "(gateway.py:5)": "src/gateway.py",
        "./src/util.py:1:4": "src/util.py",
        f"{repo.root}/tests/util.py:1.": "tests/util.py",
        "**Makefile:1**": "Makefile",
    }
    plain = "util.py:1 gateway.py:7 gateway.py:0 way.py:1 .env:1 12:30 http://x.invalid/Makefile:1"
    forged = "<span data-cites>nowhere</span> [Makefile:1](#)\n\n```\nMakefile:1\n```"
    shop.comment(f"{' '.join(linked)} {plain} {forged}")
    shop.quiz(choice(options=["Makefile:1", "Makefile:2", "The money is refunded"]))
    html = shop.whole_file(PAYMENT)
    assert re.findall(r'<a href="#[^>]* title="([^"]*)">', html) == list(linked.values())
    assert 'href="#peek?path=src%2Fgateway.py&amp;line=5"' in html
    assert plain in html
    assert "<span data-cites" not in html


def targets(html):
    return re.findall(r'<a href="#([^"]*)"[^>]* title="[^"]*">', html)


def test_a_link_in_prose_follows_its_line_through_edits(shop, repo):
    def after_edit(path, old, new):
        version = shop.live.current().version
        repo.replace(path, old, new)
        shop.live._adopt(shop.review.change())
        return shop.get("/ui/updates", since=version).json()["swaps"]

    id, text = shop.comment(), "See gateway.py:5."
    replies.reply(shop.review, id, text)
    assert targets(shop.whole_file(PAYMENT)) == ["peek?path=src%2Fgateway.py&amp;line=5"]
    fifth, sixth, seventh = (line_id("src/gateway.py", "new", line) for line in (5, 6, 7))
    assert targets(after_edit("src/gateway.py", "class", "import os\nclass")) == [sixth]
    replies.reply(shop.review, id, text)
    assert targets(shop.whole_file(PAYMENT)) == [sixth, fifth]
    assert targets(after_edit("src/gateway.py", "class", "import re\nclass")) == [seventh, sixth]
    assert targets(after_edit("src/gateway.py", "def post(card)", "def send()")) == [seventh, sixth]
    (repo.root / "src/gateway.py").unlink()
    assert targets(after_edit("Makefile", "all", "any")) == []


def test_links_in_a_tour_and_a_quiz_follow_their_lines(shop, repo):
    chapter = {"title": "All", "files": ["src"], "body": "Then gateway.py:1."}
    submit_tour(shop.review, {"summary": "First `gateway.py:5`.", "chapters": [chapter]})
    shop.quiz(choice(prompt="What does gateway.py:6 send when the card times out?"))
    version = shop.live.current().version
    repo.write("src/gateway.py", f"import os\n{GATEWAY}")
    shop.live._adopt(shop.review.change())
    update = shop.get("/ui/updates", since=version).json()
    second, sixth, seventh = (line_id("src/gateway.py", "new", line) for line in (2, 6, 7))
    assert targets(update["swaps"]) == [seventh, sixth]
    assert targets(update["files"])[0] == second


@pytest.mark.parametrize(
    ("path", "before", "after", "state"),
    [
        ("a.py", "@login\n@post\ndef pay(): ...\n", "@post\ndef pay(): ...\n", "changed"),
        ("a.py", "@login(\n  1\n)\ndef pay(): ...\n", "def pay(): ...\n", "changed"),
        ("a.rs", "fn pay() {}\n", "#[cfg(unix)]\nfn pay() {}\n", "changed"),
        ("a.py", "def pay():\n  a()\n  b()\n", "def pay():\n  a()\n", "changed"),
        ("a.py", "a = 1\ndef pay(): ...\ndef b(): ...\n", "def pay(): ...\n", "not changed"),
    ],
)
def test_a_definition_is_changed_by_edits_to_its_own_lines_alone(repo, path, before, after, state):
    repo.commit({path: before})
    repo.write(path, after)
    assert f"pay {state}" in words(Page(opened(repo)).get("/ui/peek-name", name="pay").text)
