"""A commit that the work tree hides could still be pushed under an approval."""

import re

import pytest

from reviewtool.review.reviewer import verdicts
from tests.sources.changes import opened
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


@pytest.mark.parametrize(
    "script",
    [
        "git commit -qam Work && git rm -q --cached b && git commit -qm Slip",
        "git commit -qam Work && git mv b c && git commit -qm Slip && git mv c b",
        "git commit -qam Work && chmod +x b && git commit -qam Slip && chmod -x b",
    ],
    ids=["deletion", "rename", "mode"],
)
def test_an_edit_without_lines_counts(repo, script):
    repo.shell(script)
    assert changed(repo) == ["b"]


def test_a_commit_that_drops_the_approved_work_counts(repo):
    repo.commit()
    verdicts.finish(Scene.of(repo).review, None)
    verdicts.finish(Scene.of(repo).review, "approved")
    repo.commit({"a": LINES})
    repo.write("a", APPROVED)
    assert changed(repo) == ["a"]


ON_MAIN = "git stash -q; git checkout -q main; {}; git commit -qam Main; git checkout -q feature; "
REBASE = ON_MAIN + "git rebase -q main; git stash pop -q"
REVISED = "git commit -qam Draft; sed -i.old s/five/5/ a; rm a.old"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (REVISED, "git commit -q --amend -m Reworded"),
        (REVISED, "git reset -q --soft main; git commit -qm Squashed"),
        (REVISED, REBASE.format("sed -i.old 's/line 15/15/' a; rm a.old")),
        ("chmod +x data.bin", REBASE.format("printf '\\0two' > data.bin")),
        ("echo more >> b", REBASE.format("chmod +x a")),
        ("echo more >> b", REBASE.format("git mv a c")),
        ("git mv b c; echo more >> c", "git commit -qm Renamed"),
        ("mv b c", "git commit -qam 'Without the new name'"),
        ("chmod +x b; git add b; echo more >> b", "git commit -qm Mode"),
        (
            "(echo line 30; head -n 29 b) > c; mv c b; git add b; echo more >> b",
            "git commit -qm Moved",
        ),
        (
            "git init -q sub; git -C sub commit -q --allow-empty -m One; git add sub; touch sub/x",
            "git commit -qm Submodule",
        ),
    ],
    ids=[
        *("amend", "squash", "rebase", "main edits a binary", "main changes a mode"),
        *("main renames", "rename", "half a rename", "mode", "moved line", "dirty submodule"),
    ],
)
def test_rearranging_the_commits_beneath_approved_work_is_no_edit(repo, before, after):
    repo.shell(before)
    verdicts.finish(Scene.of(repo).review, "approved")
    repo.shell(after)
    assert changed(repo) == []


def test_a_conflict_in_an_approved_review_of_the_index_is_an_edit(repo):
    repo.git("add", "a")
    verdicts.finish(review := opened(repo, staged=True), "approved")
    repo.shell("git commit -qm Work; git checkout -q main")
    repo.commit({"a": LINES.replace("line 5", "5")})
    repo.git("checkout", "-q", "feature")
    repo.git("merge", "main", check=False)
    assert Scene(review).status()["changed_since_verdict"] == ["a"]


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
