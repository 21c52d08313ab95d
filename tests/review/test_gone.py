"""A review whose code has gone still opens, read-only, with its diff as last seen."""

import json
import shutil

import pytest

from tests.support.driven import until
from tests.support.repo import Repo
from tests.support.server import Server

COMMENT = {"anchor": json.dumps({"file": "app.py", "from_line": 1}), "body": "Why doubled?"}


@pytest.fixture
def task(repo, tmp_path):
    repo.commit({"app.py": "size = 1\n"})
    repo.git("worktree", "add", "-qb", "work", str(tmp_path / "task"))
    task = Repo(tmp_path / "task")
    task.commit({"app.py": "size = 2\n"})
    return task


def two_rounds(task, server):
    server.client.post("/ui/comment", data=COMMENT).raise_for_status()
    server.client.post("/ui/finish", data={"verdict": "changes-requested"}).raise_for_status()
    task.commit({"app.py": "size = 2\nlimit = 9\n"})
    task.json("ready")
    server.client.post("/ui/finish", data={"verdict": "approved"}).raise_for_status()


def assert_readable(server):
    page = server.client.get("/").text
    assert "can only be read" in page and "Why doubled?" in page and "limit" in page
    assert "data-drift" not in page
    since = server.client.get("/?span=since-1")
    assert since.text.count('class="row added') == 1
    refused = server.client.post("/ui/comment", data=COMMENT)
    assert (refused.status_code, "can only be read" in refused.text) == (400, True)


def test_a_removed_worktrees_review_opens_from_the_repository(repo, task):
    with Server(task) as server:
        two_rounds(task, server)
    repo.git("worktree", "remove", str(task.root))
    (entry,) = repo.json("list", "--json")["reviews"]
    assert (entry["worktree_gone"], entry["repository"]) == (True, str(repo.root))
    assert "Why doubled?" in repo.run("export", "--review", "work").stdout
    with Server(repo, "--review", "work") as server:
        assert_readable(server)
    assert not task.root.exists()

    repo.git("worktree", "add", "-q", str(task.root), "work")
    assert task.json("status", "--json")["verdict"] == "approved"
    assert not task.json("list", "--json")["reviews"][0]["worktree_gone"]


def test_a_running_server_outlives_its_worktree(repo, task):
    with Server(task) as server:
        two_rounds(task, server)
        repo.git("worktree", "remove", str(task.root))
        until(lambda: "can only be read" in server.client.get("/").text)
        assert_readable(server)
        assert repo.run("stop", "--review", "work").stdout == "Stopped work.\n"
    assert not task.root.exists()


def test_it_opens_and_is_forgotten_from_anywhere_once_the_repository_has_gone(repo, task, home):
    with Server(task) as server:
        two_rounds(task, server)
    for root in (repo.root, task.root):
        shutil.rmtree(root)
    anywhere = Repo(home)
    (entry,) = anywhere.json("list", "--all", "--json")["reviews"]
    with Server(anywhere, *entry["open"].split()[1:]) as server:
        assert_readable(server)
    assert anywhere.run("forget", "--review", "work", "--yes").returncode == 0
    assert anywhere.json("list", "--all", "--json")["reviews"] == []


def test_a_plan_that_git_clean_took_is_shown_as_it_was_last_seen(repo):
    repo.commit({"app.py": "size = 1\n"})
    repo.write("plan.md", "# Plan\n\nDouble it.\n")
    with Server(repo, "plan.md") as server:
        comment = {**COMMENT, "anchor": json.dumps({"file": "plan.md", "from_line": 3})}
        server.client.post("/ui/comment", data=comment).raise_for_status()
    repo.git("clean", "-xfdq")
    printed = repo.run("diff", "--review", "plan.md").stdout
    assert "Double it." in printed and "as you last saw it" in printed


@pytest.mark.parametrize("place", ["task", "elsewhere/task"])
@pytest.mark.slow
def test_a_new_worktree_of_the_same_name_for_another_task_inherits_nothing(repo, task, place):
    with Server(task) as server:
        two_rounds(task, server)
    repo.git("worktree", "remove", str(task.root))
    other = Repo(task.root.parent / place)
    repo.git("worktree", "add", "-q", "--detach", str(other.root), "work")
    assert "verdict" not in other.json("status", "--json")
    assert [each["worktree_gone"] for each in other.json("list", "--json")["reviews"]] == [True]


def test_a_worktree_that_is_moved_and_cleaned_keeps_its_review(repo, task):
    with Server(task) as server:
        two_rounds(task, server)
    moved = Repo(task.root.with_name("moved"))
    repo.git("worktree", "move", str(task.root), str(moved.root))
    moved.git("clean", "-xfdq")
    assert moved.json("status", "--json")["verdict"] == "approved"
