import json
import os
import shutil
import threading

import pytest

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.sources import pull_request_source
from reviewtool.sources.github.finding import pull_request_of
from tests.sources.changes import messages, opened, paths, served, watched, with_colleague

URL = "https://github.example/acme/shop/pull/7"
STAND_IN = """#!/bin/sh
here=$(dirname "$0")
echo "$@" >> "$here/calls"
[ -e "$here/failure" ] && . "$here/failure"
cat "$here/view.json"
"""


class GitHub:
    def __init__(self, folder, author):
        self.folder, self.author = folder, author
        self.base = author.git("rev-parse", "HEAD")
        author.git("checkout", "-qb", "retry")

    def push(self, files):
        head = self.author.commit(files, "Retry")
        self.author.git("push", "-qf", "origin", "HEAD:refs/pull/7/head", "HEAD:refs/heads/retry")
        view = {"number": 7, "url": URL, "title": "Retry payments", "body": "Why"}
        view |= {"baseRefName": "main", "headRefName": "retry", "headRefOid": head}
        self.describe(**view, baseRefOid=self.base)

    def advance_main(self, files):
        self.author.git("checkout", "-q", "main")
        self.author.commit(files, "Later")
        self.author.git("push", "-q", "origin", "main")
        self.author.git("checkout", "-q", "retry")

    def describe(self, **view):
        self.view = view
        (self.folder / "draft").write_text(json.dumps(view))
        (self.folder / "draft").replace(self.folder / "view.json")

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


def test_an_open_review_follows_a_push_from_here_and_asks_github_once_about_it(repo, github):
    review = opened(repo, pr="7")
    repo.git("checkout", "-qb", "retry", github.view["headRefOid"])
    repo.commit({"fix.py": "x\n"})
    repo.git("push", "-q", "origin", "retry")
    assert paths(review.change()) == paths(review.change()) == ["fix.py", "retry.py"]
    assert len(github.calls()) == 2


@pytest.mark.parametrize("state", ["MERGED", "CLOSED"])
@pytest.mark.parametrize("start", ["retry", "main"])
@pytest.mark.slow
def test_one_that_has_ended_keeps_its_own_head_when_its_branch_goes_on(repo, github, state, start):
    check_out(repo)
    review = opened(repo, pr="7")
    github.describe(**github.view, state=state)
    repo.git("reset", "-q", "--hard", start)
    repo.commit({"other.py": "x\n"})
    repo.git("push", "-qf")
    for change in (review.change(), opened(repo, pr="7").change()):
        assert paths(change) == ["retry.py"]
        assert f"This pull request is {state.lower()}." in change.notice
    assert messages(review) == ["Retry"]


def test_a_server_notices_that_it_was_closed_and_that_it_was_reopened(repo, github, monkeypatch):
    review, view = opened(repo, pr="7"), github.view
    github.describe(**view, state="CLOSED")
    assert "is closed" in after_asking(review, monkeypatch).notice
    github.describe(**view, state="OPEN")
    assert after_asking(review, monkeypatch).notice is None


@pytest.mark.parametrize("was_read", [True, False])
@pytest.mark.slow
def test_pruning_its_branch_does_not_bring_back_an_old_head(repo, github, was_read):
    check_out(repo)
    review = opened(repo, pr="7")
    github.push({"more.py": "x\n"})
    repo.git("fetch", "-q")
    if was_read:
        review.change()
        github.fail("exit 1")
    github.describe(**github.view, state="MERGED")
    github.author.git("push", "-q", "origin", ":retry")
    repo.git("fetch", "-q", "--prune")
    assert paths(review.change()) == ["more.py", "retry.py"]


def test_a_push_from_here_is_followed_with_a_doubt_if_github_cannot_be_asked(repo, github):
    check_out(repo)
    review = opened(repo, pr="7")
    github.fail("exit 1")
    repo.commit({"fix.py": "x\n"})
    repo.git("push", "-q")
    assert paths(review.change()) == ["fix.py", "retry.py"]
    assert "may have moved on" in review.change().notice
    assert len(github.calls()) == 2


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


def test_a_remote_that_hangs_is_given_up_on(repo, github, monkeypatch):
    repo.git("config", "remote.origin.uploadpack", "cat >/dev/null #")
    for limit in ("_FETCH_SECONDS", "_LIST_SECONDS"):
        monkeypatch.setattr(f"reviewtool.sources.github.commits.{limit}", 0.05)
    with pytest.raises(ReviewError, match="no answer"):
        opened(repo, pr="7")


def test_only_a_number_or_a_url_reaches_gh(repo, github):
    with pytest.raises(BadInput, match="number or URL"):
        opened(repo, pr="--web")
    assert not (github.folder / "calls").exists()


def check_out(repo):
    repo.git("fetch", "-q")
    repo.git("checkout", "-q", "retry")


def test_main_merged_in_from_here_is_not_part_of_the_pull_request(repo, github):
    check_out(repo)
    review = opened(repo, pr="7")
    github.advance_main({"later": "x\n"})
    repo.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    repo.commit({"fix.py": "x\n"})
    repo.git("push", "-q")
    assert paths(review.change()) == ["fix.py", "retry.py"]


def test_main_merged_in_elsewhere_is_not_either_whatever_base_github_names(repo, github):
    github.advance_main({"later": "x\n"})
    github.author.git("merge", "-q", "--no-edit", "main")
    github.push({})
    assert paths(opened(repo, pr="7").change()) == ["retry.py"]


@pytest.mark.parametrize("tells_base", [True, False])
@pytest.mark.slow
def test_a_merged_pull_request_still_shows_its_change(repo, github, tells_base):
    review = opened(repo, pr="7")
    github.advance_main({"later": "x\n"})
    github.author.git("checkout", "-q", "main")
    github.author.git("merge", "-q", "--no-edit", "retry")
    github.author.git("push", "-q", "origin", "main")
    repo.git("fetch", "-q")
    if not tells_base:
        github.describe(**{**github.view, "baseRefOid": None})
    assert paths(review.change()) == paths(opened(repo, pr="7").change()) == ["retry.py"]


def test_a_base_that_cannot_be_told_is_an_error_and_not_an_empty_change(repo, github):
    github.author.git("push", "-q", "origin", "retry:main")
    github.describe(**{**github.view, "baseRefOid": None})
    with pytest.raises(ReviewError, match="Upgrade gh"):
        opened(repo, pr="7")


def test_a_force_push_from_here_is_followed_even_back_to_an_earlier_commit(repo, github):
    github.push({"more.py": "x\n"})
    check_out(repo)
    review = opened(repo, pr="7")
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.git("push", "-qf")
    assert paths(review.change()) == ["retry.py"]
    repo.git("mv", "retry.py", "again.py")
    repo.git("commit", "-q", "--amend", "--no-edit")
    repo.git("push", "-qf")
    assert paths(review.change()) == ["again.py"]


def test_a_commit_that_someone_dropped_is_not_shown_from_our_stale_copy(repo, github):
    kept = github.view
    github.push({"dropped.py": "x\n"})
    check_out(repo)
    github.author.git("push", "-qf", "origin", "HEAD~:refs/heads/retry", "HEAD~:refs/pull/7/head")
    github.describe(**kept)
    assert paths(opened(repo, pr="7").change()) == ["retry.py"]


def test_a_push_that_github_has_not_yet_taken_in_is_shown(repo, github):
    check_out(repo)
    repo.commit({"fix.py": "x\n"})
    repo.git("push", "-q")
    assert paths(opened(repo, pr="7").change()) == ["fix.py", "retry.py"]


def test_running_it_again_gives_the_running_server_the_new_head(repo, github):
    review = opened(repo, pr="7")
    with served(review), watched(review) as signals:
        github.push({"more.py": "x\n"})
        assert signals.follow(lambda: opened(repo, pr="7"))
        assert paths(review.change()) == ["more.py", "retry.py"]
    assert len(github.calls()) == 2


def after_asking(review, monkeypatch):
    """The change once a server's time to ask GitHub has come round, and it has asked."""
    clock = [pull_request_source.time() + pull_request_source.ASK_SECONDS]
    monkeypatch.setattr(pull_request_source, "time", lambda: clock[0])
    for _ in range(3):
        review.source.ask_if_due()
    return review.change()


def test_a_server_asks_once_a_minute_and_takes_in_other_peoples_force_pushes(
    repo, github, monkeypatch
):
    review = opened(repo, pr="7")
    github.author.git("reset", "-q", "--hard", "main")
    github.push({"other.py": "x\n"})
    change = after_asking(review, monkeypatch)
    assert (paths(change), change.notice, len(github.calls())) == (["other.py"], None, 2)
    assert repo.json("diff", "--json")["files"][0]["path"] == "other.py"


def test_a_server_that_cannot_get_the_head_says_so_until_it_can(repo, github, monkeypatch):
    review = opened(repo, pr="7")
    github.fail("echo 'HTTP 502' >&2; exit 1")
    change = after_asking(review, monkeypatch)
    assert paths(change) == ["retry.py"]
    assert "may have moved on" in change.notice and "HTTP 502" in change.notice
    github.fail("")
    github.push({"more.py": "x\n"})
    opened(repo, pr="7")
    assert review.change().notice is None


def test_the_watch_asks_by_itself(repo, github, monkeypatch):
    review = opened(repo, pr="7")
    github.push({"more.py": "x\n"})
    monkeypatch.setattr(pull_request_source, "ASK_SECONDS", 0)
    signals = review.source.watch(threading.Event())
    assert any("more.py" in paths(review.change()) for _ in zip(range(2), signals, strict=False))
    signals.close()


def test_the_pull_request_is_that_of_the_reviewed_branch(repo, github):
    check_out(repo)
    target = opened(repo).target
    repo.git("checkout", "-q", "main")
    pull_request = pull_request_of(repo.root, target)
    assert github.calls()[0].endswith("-- retry")
    assert pull_request.url == URL


@pytest.mark.parametrize(
    "options", [{}, {"commit": "HEAD"}, {"rev": "main"}, {"rev": "main..origin/retry"}]
)
@pytest.mark.slow
def test_a_pull_request_holds_its_commits_even_once_others_add_to_them(repo, github, options):
    check_out(repo)
    target = opened(repo, **options).target
    assert pull_request_of(repo.root, target).url == URL
    github.push({"more.py": "x\n"})
    assert pull_request_of(repo.root, target).url == URL


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"rev": "main..theirs"}, "does not hold"),
        ({"commit": "theirs"}, "does not hold"),
        ({"commit": "main"}, "does not hold"),
        ({"patch": b"--- a\n+++ a\n@@ -1 +1 @@\n-1\n+2\n"}, "A patch"),
        ({"uncommitted": True}, "is committed"),
        ({"staged": True}, "is committed"),
    ],
)
@pytest.mark.slow
def test_other_code_is_not_given_the_branchs_pull_request(repo, github, options, why):
    repo.git("checkout", "-qb", "theirs")
    repo.commit({"theirs": "x\n"})
    check_out(repo)
    repo.write("a", "edited\n")
    repo.git("add", "a")
    with pytest.raises(ReviewError, match=why):
        pull_request_of(repo.root, opened(repo, **options).target)


def test_a_branch_with_unpushed_commits_keeps_its_pull_request_only_while_it_is_open(repo, github):
    check_out(repo)
    target = opened(repo).target
    repo.commit({"unpushed": "x\n"})
    assert pull_request_of(repo.root, target).url == URL
    github.describe(**github.view, state="MERGED")
    with pytest.raises(ReviewError, match="Push"):
        pull_request_of(repo.root, target)


def test_a_forks_branch_is_asked_for_under_its_owner(repo, github):
    check_out(repo)
    repo.git("remote", "add", "fork", "git@github.example:someone/shop.git")
    repo.git("config", "branch.retry.pushRemote", "fork")
    target = opened(repo).target
    repo.git("checkout", "-q", "main")
    github.fail('case "$*" in *someone:retry) ;; *) echo no pull requests found >&2; exit 1;; esac')
    assert pull_request_of(repo.root, target).url == URL
