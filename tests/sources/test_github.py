import json
import os
import shutil

import pytest

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.sources.github import post_comment, pull_request_of
from tests.sources.changes import opened, paths, with_colleague

URL = "https://github.example/acme/shop/pull/7"
STAND_IN = """#!/bin/sh
here=$(dirname "$0")
echo "$@" >> "$here/calls"
[ -e "$here/failure" ] && . "$here/failure"
case "$2" in
  view) cat "$here/view.json" ;;
  comment) cat > "$here/comment"; echo "$3#issuecomment-1" ;;
esac
"""


class GitHub:
    def __init__(self, folder, author):
        self.folder, self.author = folder, author
        self.base = author.git("rev-parse", "HEAD")
        author.git("checkout", "-qb", "retry")

    def push(self, files):
        head = self.author.commit(files, "Retry")
        self.author.git("push", "-qf", "origin", "HEAD:refs/pull/7/head")
        view = {"number": 7, "url": URL, "title": "Retry payments", "body": "Why"}
        view |= {"baseRefName": "main", "headRefName": "retry", "headRefOid": head}
        self.describe(**view, baseRefOid=self.base)

    def describe(self, **view):
        self.view = view
        (self.folder / "view.json").write_text(json.dumps(view))

    def fail(self, script):
        (self.folder / "failure").write_text(script)

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()


@pytest.fixture
def github(repo, tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "gh").write_text(STAND_IN)
    (folder / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    repo.commit({"a": "1\n"})
    github = GitHub(folder, with_colleague(repo))
    github.push({"retry.py": "retry\n"})
    return github


def test_a_pull_request_is_read_without_touching_files_index_or_refs(repo, github):
    github.author.git("checkout", "-q", "main")
    base = github.author.commit({"later": "x\n"})
    github.author.git("tag", "v1")
    github.author.git("push", "-q", "--tags", "origin", "main")
    github.describe(**{**github.view, "baseRefOid": base})
    repo.write("a", "local edit\n")

    def everything():
        files = (path for path in repo.root.rglob("*") if path.is_file())
        return {p: p.read_bytes() for p in files if not {"objects", ".reviewtool"} & {*p.parts}}

    before = everything()
    review = opened(repo, pr="7")
    change = review.change()
    assert (review.id, change.title, paths(change)) == ("pr-7", "#7 Retry payments", ["retry.py"])
    assert change.text(change.files[0], "new").lines == ("retry",)
    assert change.contents.exists("retry.py")
    assert everything() == before


def test_every_spelling_resumes_the_review_with_the_newest_commits(repo, github):
    first = opened(repo, pr="")
    github.push({"more.py": "x\n"})
    for spelling in ("#7", f"{URL}/files"):
        again = opened(repo, pr=spelling)
        assert (again.id, paths(again.change())) == (first.id, ["more.py", "retry.py"])
    assert [call.split()[2] for call in github.calls()] == ["--json", "7", URL]


def test_an_open_review_follows_pushes_without_asking_github_again(repo, github):
    review = opened(repo, pr="7")
    repo.git("checkout", "-qb", "retry", github.view["headRefOid"])
    repo.commit({"fix.py": "x\n"})
    repo.git("push", "-q", "origin", "retry")
    assert paths(review.change()) == ["fix.py", "retry.py"]
    assert len(github.calls()) == 1


def test_an_older_gh_that_lacks_the_base_commit_will_do(repo, github):
    github.fail('case "$*" in *baseRefOid*) echo Unknown JSON field: baseRefOid >&2; exit 1;; esac')
    github.describe(**{**github.view, "baseRefOid": None})
    assert paths(opened(repo, pr="7").change()) == ["retry.py"]


@pytest.mark.parametrize(
    ("script", "way_out"),
    [
        ("exit 4", "gh auth login"),
        ("echo 'no pull requests found for branch main' >&2; exit 1", "gh pr create"),
        ("echo not json; exit 0", "Upgrade gh"),
        ("echo 'HTTP 502' >&2; exit 1", "HTTP 502"),
    ],
)
def test_a_failing_gh_says_what_to_do_and_creates_nothing(repo, github, script, way_out):
    github.fail(script)
    with pytest.raises(ReviewError, match=way_out):
        opened(repo, pr="")
    assert not (repo.root / ".reviewtool").exists()


def test_a_missing_gh_says_how_to_get_it(repo, tmp_path, monkeypatch):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ReviewError, match=r"Install it from https://cli\.github\.com"):
        opened(repo, pr="7")


def test_commits_that_cannot_be_fetched_are_an_error(repo, github):
    github.describe(**{**github.view, "headRefOid": "1" * 40})
    with pytest.raises(ReviewError, match="Could not fetch"):
        opened(repo, pr="7")


def test_only_a_number_or_a_url_reaches_gh(repo, github):
    with pytest.raises(BadInput, match="number or URL"):
        opened(repo, pr="--web")
    assert not (github.folder / "calls").exists()


def test_a_comment_goes_to_the_pull_request_of_the_reviewed_branch(repo, github):
    repo.git("checkout", "-qb", "retry")
    repo.commit({"mine": "x\n"})
    target = opened(repo).target
    repo.git("checkout", "-q", "main")
    pull_request = pull_request_of(repo.root, target)
    assert github.calls()[0].endswith("-- retry")
    assert post_comment(repo.root, pull_request, "Très bien") == f"{URL}#issuecomment-1"
    assert (github.folder / "comment").read_text() == "Très bien"
    with pytest.raises(BadInput, match="65,536"):
        post_comment(repo.root, pull_request, "x" * 70_000)
