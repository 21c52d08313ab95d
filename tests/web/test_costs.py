"""Holds the page's costs to counts, which a busy machine cannot upset. tests/bench has clocks."""

import gzip
import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from hashlib import sha256

import pytest
from starlette.testclient import TestClient

from reviewtool.diff.moves import finder as moves_finder
from reviewtool.diff.patch import hunks
from reviewtool.leads import finder as leads_finder
from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.lookup import open_review
from reviewtool.review.state import replay
from reviewtool.sources.git import Git
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.web import findings
from reviewtool.web.app import ReviewApp
from reviewtool.web.assets import asset_app
from reviewtool.web.dom_ids import file_id
from reviewtool.web.highlight.pool import LexerProcess
from reviewtool.web.live import LiveReview
from tests.support.payments import choice, comment
from tests.support.repo import Repo
from tests.support.scene import Scene
from tests.support.server import Server
from tests.support.waiting import until
from tests.web.page import admitted

FILES = 700
EDITED_LINE = 3


def code(name, functions, edited=()):
    """Four lines to a function, with names that compress no better than real ones."""
    words = (sha256(f"{name} {n}".encode()).hexdigest()[:10] for n in range(functions))
    return "".join(
        f"def f{word}(x):\n    y = x + {n}\n    return {'y - 1' if n in edited else 'y'}\n\n"
        for n, word in enumerate(words)
    )


def path_of(number):
    return f"package{number // 20:02}/module{number:03}.py"


def make_change(repo, files):
    repo.commit({path_of(n): code(n, 30) for n in range(files)})
    for n in range(files):
        repo.write(path_of(n), code(n, 30, edited=range(0, 30, 3)))
    return repo


class Page(Scene):
    def __init__(self, review, app, client):
        super().__init__(review)
        self.live, self.client = app.state.live, client
        self.version = self.live.current().version

    def get(self, route, **fields):
        reply = self.client.get(route, params=fields)
        assert reply.status_code == 200, reply.text
        return reply

    def file(self, path):
        return self.get("/ui/file", file=file_id(path), part=0)

    def update(self):
        reply = self.get("/ui/updates", since=self.version)
        self.version = reply.json()["version"]
        return reply

    def annotate(self, questions, comments):
        anchors = [
            {"file": path_of(n), "from_line": EDITED_LINE, "to_line": EDITED_LINE}
            for n in range(comments)
        ]
        self.quiz(*(choice(**anchor) for anchor in anchors[:questions]), file=None)
        submit_comments(self.review, [comment(**anchor) for anchor in anchors])
        self.update()


@contextmanager
def opened(repo):
    review = open_review(repo.root, TargetOptions()).review
    app = ReviewApp(live := LiveReview(review))
    live.start()
    with closing(live), admitted(app) as client:
        yield Page(review, app, client)
    review.source.close()


@pytest.fixture
def large(repo):
    with opened(make_change(repo, FILES)) as page:
        yield page


def lines_lexed(requests):
    return sum(stop - start for _, (*_, start, stop) in requests)


@pytest.mark.slow
def test_the_first_page_of_a_large_change_is_small_and_reads_few_files(large, calls):
    parsed, gits, lexed = calls(hunks, "_parse"), calls(Git, "start"), calls(LexerProcess, "ask")
    page = large.get("/")
    assert page.text.count("data-file=") == FILES
    assert 40 <= page.text.count('<div class="row') <= 300
    assert 1 <= len(parsed) <= 3
    assert 0 < lines_lexed(lexed) <= 900  # three files, each with two sides
    assert [args[1] for args in gits] == ["cat-file"]

    assets = set(re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text))
    assert assets and not any("mermaid" in asset for asset in assets)
    static = TestClient(asset_app())
    responses = [page, large.file(path_of(3)), *map(static.get, assets)]
    # A phone may be sent 120 KB. Headers, findings and a real change's rows need the rest.
    assert sum(each.num_bytes_downloaded for each in responses) < 90_000


@pytest.mark.slow
def test_a_reply_or_an_answer_redoes_and_sends_one_card_among_many(large, calls):
    large.annotate(questions=50, comments=500)
    large.get("/")
    gits, lexed = calls(Git, "start"), calls(LexerProcess, "ask")
    folded = calls(replay, "_remark")
    a_comment = next(id for id in large.review.state().items if ":" not in id)
    for act in (
        lambda: replies.reply(large.review, a_comment, "Because."),
        lambda: replies.reply(large.review, "z1:q7", "Because."),
        lambda: large.answer("z1:q9", 1),
    ):
        act()
        update = large.update()
        assert update.json()["swaps"].count("data-card=") == 1
        assert update.json()["stale"] == [] and "files" not in update.json()
        assert update.num_bytes_downloaded < 6_000
    assert (len(folded), gits, lexed) == (1, [], [])


@pytest.mark.slow
def test_only_a_saved_file_is_highlighted_and_sent_again(large, repo, calls):
    large.annotate(questions=5, comments=20)
    large.get("/")
    lexed = calls(LexerProcess, "ask")
    repo.replace(path_of(0), "y = x + 9", "y = saved")
    update = until(lambda: (each := large.update().json())["stale"] and each)
    assert update["stale"] == [file_id(path_of(0))] and "files" not in update
    assert "saved" in large.file(path_of(0)).text
    large.get("/")
    assert 0 < lines_lexed(lexed) <= 150


@pytest.mark.slow
def test_placing_cards_parses_no_hunks(large, calls):
    large.annotate(questions=5, comments=100)
    review = open_review(large.review.root, TargetOptions()).review
    parsed = calls(hunks, "_parse")
    change = review.change()
    for file in change.files[:100]:
        assert change.text(file, "new").lines[EDITED_LINE - 1] == "    return y - 1"
    assert len(Scene(review).placement().cards) == 105
    assert parsed == []


def test_reading_a_change_takes_as_many_git_processes_whatever_its_size(tmp_path, calls):
    gits, counts = calls(Git, "start"), []
    for files in (3, 300):
        repo = make_change(Repo.create(tmp_path / str(files)), files)
        review = open_review(repo.root, TargetOptions()).review
        gits.clear()
        assert len(review.change().files) == files
        counts.append(len(gits))
    assert counts[0] == counts[1] <= 10


@pytest.mark.parametrize("is_new", [True, False])
def test_a_file_of_20_000_lines_costs_only_what_is_shown_of_it(repo, calls, is_new):
    repo.commit({} if is_new else {"long.py": code("long", 5_000)})
    repo.write("long.py", code("long", 5_000, edited=(1, 4_990)))
    lexed, parsed = calls(LexerProcess, "ask"), calls(hunks, "_parse")
    with opened(repo) as page:
        html = page.get("/").text
    assert f'data-new="{7 if is_new else 19_963}"' in html
    assert 0 < lines_lexed(lexed) <= 1_000
    assert len(parsed) == (0 if is_new else 1)
    assert len(gzip.compress(html.encode())) < 25_000


def test_serve_imports_only_what_it_takes_to_call_the_server(repo, monkeypatch):
    make_change(repo, 1)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    with Server(repo) as server:
        until(lambda: "To stop" in server.stderr)
        imported = set(re.findall(r"\| +([\w.]+)", server.stderr))
    assert "click" in imported
    assert imported & {"pydantic", "msgspec", "starlette", "asyncio", "jinja2", "segno"} == set()


def test_templates_are_compiled_once_and_a_damaged_cache_does_no_harm(home):
    program = (
        "import jinja2; from reviewtool.web.templates import render\n"
        "real = jinja2.Environment.compile\n"
        "jinja2.Environment.compile = lambda *args: print('compiled') or real(*args)\n"
        "print('<svg' in render('partials/icons.html'))"
    )

    def run():
        return subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert [run(), run()] == [["compiled", "True"], ["True"]]
    (cached,) = (home / ".cache/reviewtool/templates").iterdir()
    os.truncate(cached, 20)
    assert run() == ["compiled", "True"]


@pytest.mark.parametrize("is_edited_meanwhile", [False, True])
@pytest.mark.slow
def test_a_very_large_change_is_searched_apart_with_the_same_findings(
    repo, monkeypatch, is_edited_meanwhile
):
    moved = code("moved", 10)
    repo.commit({"a.py": f"LIMIT = 1\n{moved}"})
    repo.write("a.py", f"LIMIT = {2 + is_edited_meanwhile}\n")
    repo.write("b.py", moved)
    monkeypatch.setattr(findings, "CHILD_PROCESS_LINES", 0)
    with closing(LiveReview(Scene.of(repo).review)) as live:
        live.review.store.admit_reviewer()
        state = live.current()
        if is_edited_meanwhile:
            repo.write("a.py", "LIMIT = 9\n")
        else:
            monkeypatch.setattr(leads_finder, "_line_leads", None)
            monkeypatch.setattr(moves_finder, "find_blocks", None)
        found = findings.all_findings(state)
    assert [(move.source.file, move.target.file) for move in found.moves] == [("a.py", "b.py")]
    assert [lead.summary[-5:] for lead in found.leads] == [f"1 → {2 + is_edited_meanwhile}"]
