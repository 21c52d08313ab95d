import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.records.marks import Verdict
from reviewtool.review.agent.replies import ready
from reviewtool.review.lookup import find_review, open_review, reopen_hint
from reviewtool.review.root import find_root
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.folders import review_folders
from tests.sources.changes import opened, paths, push, served, with_colleague


@pytest.fixture
def repo(repo):
    repo.commit({"src/a": "1\n"})
    repo.write("work", "1\n")
    return repo


def serve(repo, **options):
    return open_review(repo.root, TargetOptions(), **options)


def resumes(repo):
    before = {folder.name for folder in review_folders(repo.root)}
    return serve(repo).review.id in before


def found(repo, create="never", id=None):
    return find_review(repo.root, id, create=create)


def finish(review, verdict="approved"):
    with review.writing() as writer:
        writer.add(review.store.verdicts, Verdict(verdict=verdict))


def test_the_root_is_found_from_any_folder_and_its_absence_explained(repo, tmp_path):
    assert find_root(repo.root / "src") == repo.root
    with pytest.raises(BadInput, match="not in a git repository"):
        open_review(tmp_path, TargetOptions())
    with pytest.raises(BadInput, match="not a folder"):
        find_root(tmp_path / "missing")


def test_serve_resumes_until_the_review_is_finished_or_a_fresh_one_is_asked_for(repo):
    first = serve(repo)
    assert (first.review.id, reopen_hint(first)) == ("main", None)
    assert resumes(repo)
    finish(first.review)
    second = serve(repo)
    assert (second.review.id, second.previous) == ("main-2", "main")
    assert reopen_hint(second).endswith("reviewtool --review main")
    assert serve(repo, fresh=True).previous == "main-2"
    assert serve(repo).review.id == "main-3"
    assert serve(repo, review_id="main").review.id == found(repo).id == "main"


def test_a_request_for_changes_does_not_end_the_review(repo):
    finish(opened(repo), "changes-requested")
    assert resumes(repo)
    assert found(repo, "if-finished").id == "main"
    assert serve(repo, fresh=True).previous == "main"


def test_the_fixes_that_were_asked_for_are_not_taken_for_new_work(repo):
    finish(opened(repo), "changes-requested")
    repo.commit()
    repo.write("fix", "1\n")
    assert paths(serve(repo).review.change()) == ["fix", "work"]
    ready(found(repo))
    assert serve(repo).review.state().round == 2


def test_each_branch_and_target_has_its_own_review(repo):
    main = opened(repo).id
    assert opened(repo, uncommitted=True).id == main
    repo.git("checkout", "-qb", "fix/it")
    targets = [{}, {"uncommitted": True}, {"staged": True}, {"rev": "main"}, {"paths": ("src",)}]
    ids = [opened(repo, **options).id for options in targets]
    assert len({main, *ids}) == 6
    assert [opened(repo, **options).id for options in targets] == ids
    repo.git("checkout", "-q", "main")
    assert opened(repo).id == found(repo).id == main


def test_a_forgotten_review_gives_way_once_its_work_is_committed_and_new_work_begins(repo):
    serve(repo)
    repo.commit()
    assert resumes(repo)
    repo.write("next", "1\n")
    later = serve(repo)
    assert (later.previous, paths(later.review.change())) == ("main", ["next"])


def test_a_forgotten_review_gives_way_after_a_push_a_pull_and_more_commits(repo):
    colleague = with_colleague(repo)
    serve(repo)
    repo.commit()
    repo.git("push", "-q")
    colleague.git("pull", "-q")
    push(colleague, {"theirs": "1\n"})
    repo.git("pull", "-q")
    repo.commit({"next": "1\n"})
    assert paths(serve(repo).review.change()) == ["next"]


def test_work_that_is_only_partly_committed_keeps_its_review(repo):
    repo.write("rest", "1\n")
    serve(repo)
    repo.git("add", "work")
    repo.git("commit", "-qm", "Part")
    repo.write("rest", "2\n")
    assert resumes(repo)
    repo.write("late", "1\n")
    os.utime(repo.root / "late", (1, 1))
    repo.git("add", "rest")
    repo.git("commit", "-qm", "Another part")
    assert resumes(repo)


def test_a_new_branch_keeps_the_running_review_even_after_a_restart(repo):
    review = opened(repo)
    with served(review):
        review.source.watch(threading.Event())
        repo.git("checkout", "-qb", "topic")
        assert opened(repo).id == review.id
        repo.commit()
        review.change()
    assert opened(repo).id == found(repo).id == review.id
    repo.write("fix", "1\n")
    assert opened(repo).id == review.id
    repo.git("checkout", "-q", "main")
    assert opened(repo).id != review.id


def begin_topic(repo):
    repo.git("checkout", "-qb", "topic")
    repo.commit({"old": "1\n"})


def merge_and_remake_topic(repo, how="--ff-only"):
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-edit", how, "topic")
    if how == "--squash":
        repo.commit()
    repo.git("branch", "-qD", "topic")
    repo.git("checkout", "-qb", "topic")
    repo.commit({"new": "1\n"})


@pytest.mark.parametrize(
    ("how", "options"),
    [
        pytest.param(how, options, marks=() if row == column else pytest.mark.slow)
        for row, how in enumerate(["--ff-only", "--no-ff", "--squash"])
        for column, options in enumerate([{}, {"rev": "main"}, {"rev": "main...topic"}])
    ],
)
@pytest.mark.slow
def test_a_new_branch_with_an_old_name_gets_a_new_review(repo, how, options):
    begin_topic(repo)
    dead = opened(repo, **options)
    merge_and_remake_topic(repo, how)
    with pytest.raises(ReviewError, match="no review of this branch"):
        found(repo)
    new = opened(repo, **options)
    assert (new.id != dead.id, paths(new.change())) == (True, ["new"])
    assert opened(repo, **options).id == found(repo).id == new.id
    assert "new" not in paths(dead.change())
    assert "was deleted" in dead.change().notice


def test_a_review_from_before_branches_were_told_apart_goes_by_the_time(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2030-01-01T00:00:00Z")
    begin_topic(repo)
    store = opened(repo).store
    meta = store.read_meta()
    del meta["target"]["branch_mark"]
    store.update_meta(**meta)
    assert resumes(repo)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2030-01-02T00:00:00Z")
    merge_and_remake_topic(repo)
    assert not resumes(repo)


def test_a_review_that_was_taken_along_ends_with_that_branch(repo):
    review = opened(repo)
    review.source.watch(threading.Event())
    begin_topic(repo)
    review.change()
    assert opened(repo).id == review.id
    merge_and_remake_topic(repo)
    assert opened(repo).id != review.id


def test_the_same_work_checked_out_again_keeps_its_review(repo):
    with_colleague(repo)
    begin_topic(repo)
    repo.git("push", "-qu", "origin", "topic")
    serve(repo)
    repo.git("checkout", "-q", "main")
    repo.git("branch", "-qD", "topic")
    repo.git("checkout", "-q", "topic")
    assert resumes(repo)
    repo.git("reflog", "expire", "--expire=all", "--all")
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    assert resumes(repo)


def test_two_at_once_make_one_review(repo):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: serve(repo), range(4)))
    assert {result.review.id for result in results} == {"main"}
    assert len(review_folders(repo.root)) == 1


def test_commands_take_the_named_review_then_the_served_one_then_the_branchs(repo, monkeypatch):
    old, new, latest = opened(repo, staged=True), opened(repo, commit="HEAD"), opened(repo)
    assert found(repo).id == latest.id
    with served(new):
        assert found(repo).id == new.id
        monkeypatch.setenv("REVIEWTOOL_REVIEW", old.id)
        assert found(repo).id == old.id
        assert found(repo, id=latest.id).id == latest.id


def test_an_unknown_review_is_refused_with_the_known_ones(repo):
    serve(repo)
    for id in ("nope", "../reviews/main"):
        with pytest.raises(BadInput, match="reviews here are: main"):
            found(repo, "if-none", id)
    with pytest.raises(BadInput, match="takes no target"):
        serve(repo, review_id="main", fresh=True)


def test_a_review_made_for_a_command_reaches_the_disk_with_its_first_record(repo):
    with pytest.raises(ReviewError, match="no review of this branch"):
        found(repo)
    review, rival = found(repo, "if-none"), found(repo, "if-finished")
    assert (paths(review.change()), rival.id) == (["work"], review.id)
    assert not (repo.root / ".reviewtool").exists()
    finish(review)
    assert found(repo).id == review.id


def test_only_new_items_pass_over_a_finished_review_and_never_a_named_one(repo):
    finish(opened(repo))
    assert found(repo).id == found(repo, "if-none").id == "main"
    assert found(repo, "if-finished", "main").id == "main"
    assert found(repo, "if-finished").id == "main-2"


@pytest.mark.parametrize("name", [".reviewtool/reviews/main/quiz.jsonl", ".ReviewTool/x"])
def test_a_tracked_store_is_refused_by_every_command(repo, name):
    repo.commit({name: "{}\n"})
    patch = TargetOptions(patch=b"--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n")
    for attempt in (serve, found, lambda repo: open_review(repo.root, patch)):
        with pytest.raises(ReviewError, match=r"tracks \.reviewtool"):
            attempt(repo)


def test_a_store_that_is_a_symlink_is_refused(repo, tmp_path):
    (repo.root / ".reviewtool").symlink_to(tmp_path)
    with pytest.raises(ReviewError, match="symbolic link"):
        serve(repo)


@pytest.mark.parametrize(("meta", "cause"), [({"v": 99}, "Upgrade"), ({}, "damaged")])
def test_an_unreadable_review_stops_only_its_own_branch(repo, meta, cause):
    (opened(repo).store.places.data / "review.json").write_text(json.dumps(meta))
    for attempt in (serve, found):
        with pytest.raises(ReviewError, match=cause):
            attempt(repo)
    repo.git("checkout", "-qb", "other")
    assert serve(repo).review.id == "other"
    repo.git("checkout", "-q", "main")
    assert serve(repo, fresh=True).review.id == serve(repo).review.id == "main-2"
