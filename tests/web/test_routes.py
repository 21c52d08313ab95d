import json
import os
import re
from html import unescape
from itertools import product

import pytest
from starlette.routing import Route
from starlette.testclient import TestClient

from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.web import preferences
from reviewtool.web.app import ReviewApp
from reviewtool.web.dom_ids import file_id
from reviewtool.web.live import Live
from tests.support.payments import NOTES, PAYMENT, REFERENCE, choice, suggestion, written
from tests.support.scene import MemoryReview, Scene

PNG = b"\x89PNG\r\n\x1a\n\0"
BOX = {"x": 0.1, "y": 0.1, "w": 0.5, "h": 0.5}
LONG = "".join(f"line {number}\n" for number in range(1, 301))
LATIN_NAME = os.fsdecode(b"caf\xe9.txt")


class Page(Scene):
    """The routes of a review, with no server, no watcher and no colours."""

    def __init__(self, review):
        super().__init__(review)
        self.app = ReviewApp(Live(review))
        self.live = self.app.state.live
        self.live.highlighter.lines = lambda *_: {}
        self.client = TestClient(self.app)

    def get(self, route, **fields):
        reply = self.client.get(route, params=fields)
        assert reply.status_code == 200, reply.text
        return reply

    def post(self, route, **fields):
        reply = self.client.post(route, data=fields)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def whole_file(self, path):
        return self.get("/ui/file", file=file_id(path), part=[*range(10)], unfolded=1).text

    def version(self, path):
        return self.live.board().change.by_path[path].version


def card_ids(html):
    return sorted(
        unescape(id) for id in re.findall(r'data-card="\w+"[^>]* data-id="([^"]*)"', html)
    )


@pytest.fixture
def page(tmp_path):
    return Page(MemoryReview(tmp_path))


@pytest.fixture
def busy(page):
    page.quiz(choice(), written())
    page.answer("z1:q2", "It may pass.")
    page.comment()
    submit_suggestions(page.review, [suggestion()])
    return page


FILE = file_id(PAYMENT)
ANCHOR = {"file": PAYMENT, "from_line": 8}
ATTEMPT = {"revision": "1", "attempt": "1"}
NO_NUMBER = ["", "x", "-1", "1.5", "9" * 30]
NO_ID = ["", "nothing", "\0", "é" * 500]
NO_SWITCH = ["0", "false"]
NO_PROSE = ["", " \r\n", "x" * 50_001]
NO_FILE = ["f0000000000", PAYMENT, "../../etc/passwd"]
NO_ANCHOR = ["", "{", "[]", "7", "null", '"text"', "{}", "[" * 5_000]
NO_ANCHOR += [
    json.dumps({**ANCHOR, **fields})
    for fields in (
        {"from_line": 0},
        {"from_line": 999},
        {"to_line": 2},
        {"file": "../outside"},
        {"file": "\ud800"},
        {"side": "both"},
        {"kind": "area"},
        {"kind": "area", "area": BOX},
        {"kind": "text", "from_col": 500, "to_col": 400},
        {"questions": [1]},
    )
]

# Each route with fields that it takes, and the values of each field that it must refuse.
ROUTES = {
    "GET /ui/file": (
        {"file": FILE, "side": "new", "line": "8"},
        {"file": ["", *NO_FILE], "side": ["", "both"], "line": NO_NUMBER[1:], "part": NO_NUMBER}
        | {"from": NO_NUMBER, "keep": NO_NUMBER},
    ),
    "GET /ui/file-menu": ({"file": FILE}, {"file": ["", *NO_FILE]}),
    "GET /ui/prompts": ({"need": "quiz"}, {"need": ["", "grade"], "file": NO_FILE}),
    "GET /ui/annotations": ({}, {"show": ["Nothing"]}),
    "GET /ui/aftermath": ({"id": "c1"}, {"id": NO_ID}),
    "POST /ui/request": (
        {"need": "quiz"},
        {"need": ["", "grade"], "file": NO_FILE, "prompt": ["../default"]},
    ),
    "POST /ui/rewrite": (
        {"id": "z1:q1", "how": "harder"},
        {"id": [*NO_ID, "c1"], "how": ["", "x"]},
    ),
    "POST /ui/focus": ({"file": FILE}, {"file": ["", *NO_FILE]}),
    "POST /ui/lead": (None, {"file": NO_FILE, "summary": ["nothing"]}),
    "POST /ui/missed": (None, {"id": [""]}),
    "POST /ui/answer": (
        {"id": "z1:q1", **ATTEMPT, "position": "0"},
        {"id": [*NO_ID, "z1", "z1:q2"], "position": [*NO_NUMBER, "3"], "confidence": ["very"]}
        | {"revision": [*NO_NUMBER, "2"], "attempt": [*NO_NUMBER, "0", "2"]},
    ),
    "POST /ui/self-grade": (
        {"id": "z1:q2", **ATTEMPT, "met": "0"},
        {"id": [*NO_ID, "z1:q1"], "met": [*NO_NUMBER, "2"], "attempt": ["2"], "revision": ["2"]},
    ),
    "POST /ui/retake": ({"id": "z1:q1"}, {"id": [*NO_ID[1:], "c1"]}),
    "POST /ui/exam": ({"on": "1"}, {"on": NO_SWITCH}),
    "POST /ui/put-away": ({"id": "z1", "on": "1"}, {"id": [*NO_ID, "z1:q1"], "on": NO_SWITCH}),
    "POST /ui/undrawable": ({"id": "z1:q1"}, {"id": [*NO_ID, "c1"]}),
    "POST /ui/publish": (None, {"shown": ["", "Full marks"]}),
    "POST /ui/job": (None, {"id": NO_ID, "do": ["x"]}),
    "POST /ui/comment": (
        {"anchor": json.dumps(ANCHOR), "body": "Why?"},
        {"anchor": NO_ANCHOR, "body": NO_PROSE},
    ),
    "POST /ui/edit": ({"id": "c1", "body": "Why?"}, {"id": [*NO_ID, "s1"], "body": NO_PROSE}),
    "POST /ui/reply": ({"id": "c1", "body": "Why?"}, {"id": [*NO_ID, "z1"], "body": NO_PROSE}),
    "POST /ui/resolve": ({"id": "c1", "on": "1"}, {"id": [*NO_ID, "s1"], "on": NO_SWITCH}),
    "POST /ui/delete": ({"id": "c1", "on": "1"}, {"id": [*NO_ID, "s1"], "on": NO_SWITCH}),
    "POST /ui/decide": (
        {"id": "s1", "revision": "1", "verdict": "accepted"},
        {"id": [*NO_ID, "c1"], "revision": [*NO_NUMBER, "2"], "verdict": ["approved"]},
    ),
    "POST /ui/viewed": (
        {"file": FILE},
        {"file": ["", *NO_FILE], "on": [*NO_SWITCH, "1"]},  # "1" lacks the version that was seen
    ),
    "POST /ui/pause": ({"on": "1"}, {"on": NO_SWITCH}),
    "POST /ui/finish": ({"verdict": "approved"}, {"verdict": ["accepted"]}),
}
# These take any text, or no field at all.
SHEETS = ["/", "/ui/updates", "/ui/actions", "/ui/next", "/ui/tree", "/ui/files", "/ui/menu"]
SHEETS += ["/ui/agent", "/ui/overview", "/ui/search", "/ui/finish", "/ui/export", "/ui/publish"]
SHEETS += ["/ui/shortcuts"]


def test_every_route_is_tried_here_or_has_tests_of_its_own(page):
    routes = {
        f"{method} {route.path}"
        for route in page.app.routes
        if isinstance(route, Route) and not route.path.startswith("/ui/feedback")
        for method in route.methods - {"HEAD"}
    }
    elsewhere = {"GET /events", "GET /image", "POST /ui/hand-in"}
    assert routes == {*ROUTES, *(f"GET {path}" for path in SHEETS), *elsewhere}


@pytest.mark.parametrize("route", ROUTES)
def test_a_bad_field_is_refused_in_words_and_nothing_is_written(busy, route):
    (method, path), (good, bad) = route.split(), ROUTES[route]

    def send(fields):
        return busy.client.request(
            method, path, **{"data" if method == "POST" else "params": fields}
        )

    before = busy.files_on_disk()
    for name, values in bad.items():
        for value in values:
            reply = send({**(good or {}), name: value})
            assert reply.status_code == 400, (name, value[:80], reply.text)
            assert 10 < len(reply.text) < 400, (name, value[:80], reply.text)
    assert busy.files_on_disk() == before
    assert good is None or send(good).status_code == 200


def test_a_body_that_is_no_form_is_refused(busy):
    before = busy.files_on_disk()
    for body in (
        {"files": {"body": ("a.txt", b"Why?")}, "data": {"id": "c1"}},
        {"content": b"\xff", "headers": {"content-type": "multipart/form-data; boundary=x"}},
        {"content": b"\xff", "headers": {"content-type": "multipart/form-data"}},
        {"json": {"id": "c1", "body": "Why?"}},
    ):
        assert busy.client.post("/ui/reply", **body).status_code == 400
    assert busy.files_on_disk() == before


def test_no_route_sends_the_reference(page):
    page.quiz(written(type="code", reference=REFERENCE, why=f"Like this:\n\n{REFERENCE}"))
    page.answer("z1:q1", "key = 1")
    replies.grade(page.review, "z1:q1", {"met": [False, False], "feedback": REFERENCE})
    replies.reply(page.review, "z1:q1", f"Try:\n\n{REFERENCE}")
    for path in [*SHEETS, "/ui/annotations"]:
        assert "send(card, cents" not in page.get(path).text, path


def test_before_a_verdict_no_route_depends_on_the_key(tmp_path):
    def everything(answer):
        page = Page(MemoryReview(tmp_path / str(answer)))
        page.quiz(*(choice(answer=answer, why=f"It is {answer}.") for _ in range(2)))
        since = page.live.board().version
        page.post("/ui/exam", on=1)
        page.post("/ui/answer", id="z1:q1", **ATTEMPT, position=0, confidence="certain")
        sent = "".join(page.get(path, since=since).text for path in [*SHEETS, "/ui/annotations"])
        return re.sub(r"\b[0-9a-f]{12}\b", "", sent)  # the board's version and the drafts' key

    assert everything(0) == everything(1) == everything(2)


def test_an_ungrounded_question_is_neither_counted_nor_missed_in_the_overview(page):
    page.quiz(choice(), choice(to_line=900))
    page.answer("z1:q1", 1)
    page.answer("z1:q2", 0)
    overview = page.get("/ui/overview").text
    assert "z1 · 1 question<" in overview
    assert "/ui/missed" not in overview
    assert page.client.post("/ui/missed").text == "You have missed nothing so far."


@pytest.fixture
def odd(repo, tmp_path):
    """A change with every kind of file."""
    (tmp_path / "secret.png").write_bytes(PNG + b"secret")
    (repo.root / "link").symlink_to("spaces.py")
    repo.commit(
        {
            "long.txt": LONG,
            "spaces.py": "if a:\n  b()\n",
            "crlf.txt": "a\r\nb\r\n",
            "emptied.txt": "a\n",
            "deleted.py": "gone = 1\n",
            "before.txt": LONG.upper(),
            "mode.sh": "true\n",
            "data.bin": b"\0\1",
            "logo.png": PNG + b"old",
            "same.png": PNG + b"same",
            "turned.png": PNG + b"file",
            "logo.svg": "<svg>\n</svg>\n",
            "package-lock.json": "{}\n",
        }
    )
    for path, content in {
        "long.txt": LONG.replace("line 5\n", "").replace("line 1", "row 1"),
        "spaces.py": "if a:\n    b()\n",
        "crlf.txt": "a\nb",
        "emptied.txt": "",
        "empty.txt": "",
        "latin.txt": b"caf\xe9\n",
        LATIN_NAME: "x\n",
        'q"<t> é\t.txt': "<script>\n",
        "data.bin": b"\0\2",
        "logo.png": PNG + b"new",
        "logo.svg": "<svg>\n<script/>\n</svg>\n",
        "package-lock.json": "{ }\n",
    }.items():
        repo.write(path, content)
    for path in ("deleted.py", "link", "turned.png"):
        (repo.root / path).unlink()
    repo.write("link", "now a file\n")
    for path in ("turned.png", "pointer.png"):
        (repo.root / path).symlink_to(tmp_path / "secret.png")
    (repo.root / "before.txt").rename(repo.root / "after.txt")
    (repo.root / "mode.sh").chmod(0o755)
    (repo.root / "module").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    return Page(open_review(repo.root, TargetOptions()).review)


def annotate_everything(page):
    """Whether these are grounded depends on the file, and each has to show either way."""
    anchors = [{"kind": "file"}, {"kind": "text", "from_line": 1, "from_col": 0, "to_col": 1}]
    for side in ("old", "new"):
        anchors.append({"side": side, "kind": "area", "area": BOX})
        anchors += [{"side": side, "from_line": line} for line in (1, 2)]
        anchors += [{"side": side, "quote": f"line {line}"} for line in (60, 250, 300)]
    paths = [file.path for file in page.review.change().files if file.path != LATIN_NAME]
    comments = [{"file": path, "body": "Why?", **each} for path in paths for each in anchors]
    submit_comments(page.review, comments)


def assert_each_card_shows_once(page):
    placement = page.live.board().placement
    settings = product(*(("", name) for name in ("split", "nospace", "latest")))
    for index, names in enumerate(settings):
        page.client.cookies.set(preferences.COOKIE, ".".join([*names, "nowrap" * (index % 2)]))
        for file in placement.change.files:
            wanted = sorted(card.item.id for card in placement.by_file.get(file.path, ()))
            assert card_ids(page.whole_file(file.path)) == wanted, (file.path, names)
    for path in SHEETS:
        page.get(path, q="a")


def test_every_kind_of_file_shows_each_of_its_cards_once_in_every_view(odd, repo):
    odd.post("/ui/viewed", file=file_id("long.txt"), version=odd.version("long.txt"), on=1)
    repo.replace("long.txt", "line 200\n", "")
    page = Page(odd.review)
    annotate_everything(page)
    assert len(page.live.board().change.files) == 19
    assert_each_card_shows_once(page)


def test_a_patch_with_gaps_shows_each_of_its_cards_once_in_every_view(repo, tmp_path):
    repo.commit({"long.txt": LONG, "data.bin": b"\0"})
    edited = LONG.replace("line 60\n", " line 60\n").replace("line 250\n", "")
    repo.commit({"long.txt": edited, "data.bin": b"\0\1", "logo.png": PNG})
    (tmp_path / "elsewhere").mkdir()
    patch = TargetOptions(patch=f"{repo.git('show')}\n".encode())
    page = Page(open_review(tmp_path / "elsewhere", patch).review)
    annotate_everything(page)
    assert_each_card_shows_once(page)


def test_every_kind_of_file_can_be_viewed_commented_on_and_asked_about(odd):
    files = odd.live.board().change.files
    for file in files:
        id = file_id(file.path)
        shown = unescape(re.search(r'data-file="([^"]*)"', odd.whole_file(file.path))[1])
        anchor = json.dumps({"kind": "file", "file": shown})
        odd.post("/ui/comment", anchor=anchor, version=file.version, body="Why?")
        odd.post("/ui/viewed", file=id, version=file.version, on=1)
        odd.post("/ui/request", need="quiz", file=id)
        odd.post("/ui/focus", file=id)
    board = odd.live.board()
    assert board.viewed_count == len(files)
    assert [len(board.placement.by_file[file.path]) for file in files] == [3] * len(files)


def test_only_the_images_of_the_change_are_served_and_never_through_a_link(odd, repo, tmp_path):
    def image(path, side="new"):
        return odd.client.get("/image", params={"file": file_id(path), "side": side})

    assert [image("logo.png", side).content for side in ("old", "new")] == [
        PNG + b"old",
        PNG + b"new",
    ]
    drawing = image("logo.svg")
    assert drawing.headers["content-type"] == "image/svg+xml"
    assert drawing.headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    refused = ["same.png", "pointer.png", "turned.png", "data.bin", "long.txt", "../secret.png"]
    assert [image(path).status_code for path in refused] == [400] * len(refused)
    assert image("logo.png", "both").status_code == 400

    (repo.root / "logo.png").unlink()
    (repo.root / "logo.png").symlink_to(tmp_path / "secret.png")
    assert b"secret" not in image("logo.png").content


def test_an_update_brings_only_the_card_or_the_file_that_changed(busy):
    since = busy.live.board().version
    replies.reply(busy.review, "c1", "It is a guess.")
    update = busy.get("/ui/updates", since=since).json()
    assert (card_ids(update["swaps"]), update["stale"]) == (["c1"], [])
    submit_comments(busy.review, [{"file": NOTES, "from_line": 3, "body": "See here."}])
    update = busy.get("/ui/updates", since=update["version"]).json()
    assert (card_ids(update["swaps"]), update["stale"]) == ([], [file_id(NOTES)])


def test_an_update_redraws_an_image_whose_question_has_a_new_number(page):
    page.review.files["z.png"] = (None, PNG)
    page.quiz(choice(file="z.png", kind="area", area=BOX))
    since = page.live.board().version
    page.quiz()
    assert set(page.get("/ui/updates", since=since).json()["stale"]) == {FILE, file_id("z.png")}
    assert "<span>Question 2</span>" in page.whole_file("z.png")
