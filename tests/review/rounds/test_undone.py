"""A commit that the work tree hides could still be pushed under an approval."""

import re

import pytest

from reviewtool.review.reviewer import verdicts
from tests.support.driven import until
from tests.support.scene import Scene
from tests.support.server import Server

LINES = "".join(f"line {n}\n" for n in range(1, 31))
APPROVED = LINES.replace("line 5\n", "five\n").replace("line 25\n", "twenty-five\n")


@pytest.fixture
def repo(repo):
    repo.commit({"a": LINES, "b": LINES, "data.bin": b"\0one"}, "Base")
    repo.git("checkout", "-qb", "feature")
    repo.write("a", APPROVED)
    verdicts.finish(Scene.of(repo).review, "approved")
    return repo


def changed(repo):
    return repo.json("status", "--json").get("changed_since_verdict", [])


@pytest.mark.parametrize(
    ("path", "committed"),
    [
        ("a", f"{APPROVED}slipped in\n"),
        ("b", LINES.replace("line 9\n", "")),
        ("b", LINES.replace("line 1\nline 2\n", "line 2\nline 1\n")),
        ("data.bin", b"\0two"),
        ("new", "new\n"),
    ],
    ids=["added line", "removed line", "swapped lines", "binary", "new file"],
)
def test_it_counts_until_the_undoing_is_committed_too(repo, path, committed):
    repo.git("commit", "-qam", "The approved work")
    repo.commit({path: committed})
    repo.git("revert", "--no-commit", "HEAD")
    assert changed(repo) == [path]
    repo.git("commit", "-qm", "Undo it")
    assert changed(repo) == []


def test_committing_the_approved_work_a_hunk_at_a_time_is_no_edit(repo):
    repo.commit({"a": LINES.replace("line 5\n", "five\n")})
    repo.write("a", APPROVED)
    assert changed(repo) == []


def test_a_rebase_beneath_uncommitted_work_is_no_edit(repo):
    repo.git("stash", "-q")
    repo.git("checkout", "-q", "main")
    repo.commit({"a": LINES.replace("line 15\n", "fifteen\n")})
    repo.git("checkout", "-q", "feature")
    repo.git("rebase", "-q", "main")
    repo.git("stash", "pop", "-q")
    assert changed(repo) == []


def test_the_page_leads_to_the_commit_and_a_new_approval_covers_it(repo):
    with Server(repo) as server:

        def approve():
            server.client.post("/ui/finish", data={"verdict": "approved"}).raise_for_status()

        def link():
            return re.search(r'(?s)data-drift>.*?button" href="(.*?)"', server.client.get("/").text)

        approve()
        commit = repo.commit({"b": f"{LINES}slipped\n"})
        repo.write("b", LINES)
        until(lambda: (found := link()) and found[1] == f"?span=commit-{commit}")
        assert "slipped" in server.client.get(f"/?span=commit-{commit}").text
        approve()
        assert not link()
