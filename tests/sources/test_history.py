import os
import threading

import pytest

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.lookup import open_review
from reviewtool.sources.git import SPARE_REPOSITORIES
from reviewtool.sources.targets.target import TargetOptions, stored_target
from tests.sources.changes import (
    TEN,
    change_of,
    edits,
    messages,
    opened,
    paths,
    push,
    with_colleague,
)
from tests.support.repo import Repo


@pytest.fixture
def repo(repo):
    repo.commit({"a": TEN}, "First")
    repo.commit({"b": "b\n"}, "Second")
    return repo


@pytest.fixture
def colleague(repo):
    return with_colleague(repo)


@pytest.fixture
def feature(repo):
    repo.git("checkout", "-qb", "feature")
    repo.commit({"mine": "mine\n"}, "Add mine")
    return repo


def test_a_feature_branch_shows_its_commits_and_its_work_in_hand(feature):
    feature.write("untracked", "x\n")
    review = opened(feature)
    change = review.change()
    assert paths(change) == ["mine", "untracked"]
    assert (change.title, change.comparison) == ("feature", "vs main")
    assert messages(review) == ["Add mine"]
    assert paths(change_of(feature, untracked=False)) == ["mine"]
    assert paths(change_of(feature, uncommitted=True)) == ["untracked"]


@pytest.mark.parametrize("catch_up", ["rebase origin/main", "merge --no-edit origin/main"])
def test_a_feature_branch_that_catches_up_hides_what_others_did(colleague, feature, catch_up):
    review = opened(feature)
    push(colleague, {"theirs": "x\n"})
    feature.git("fetch", "-q")
    assert paths(review.change()) == ["mine"]
    feature.git(*catch_up.split())
    assert paths(review.change()) == ["mine"]


def test_the_default_branch_is_the_one_the_remote_names(repo, colleague):
    repo.git("checkout", "-qb", "develop")
    repo.commit({"released-soon": "x\n"})
    repo.git("push", "-q", "origin", "develop")
    repo.git("remote", "set-head", "origin", "develop")
    repo.git("checkout", "-qb", "feature")
    repo.commit({"mine": "x\n"})
    change = change_of(repo)
    assert (paths(change), change.comparison) == (["mine"], "vs develop")


def test_a_rebase_that_stops_on_a_conflict_is_still_the_branchs_review(repo, feature):
    review = opened(feature)
    repo.git("checkout", "-q", "main")
    repo.commit({"mine": "theirs\n", "theirs": "x\n"})
    repo.git("checkout", "-q", "feature")
    repo.git("rebase", "main", check=False)
    change = review.change()
    assert (paths(change), change.notice, change.title) == (["mine"], None, "feature")
    assert opened(repo).id == review.id


def test_committing_and_amending_do_not_empty_a_review_of_uncommitted_work(repo):
    repo.write("mine", "1\n")
    review = opened(repo)
    assert review.change().comparison == "uncommitted changes"
    repo.commit(message="Mine")
    assert paths(review.change()) == ["mine"]
    repo.write("more", "2\n")
    repo.git("add", ".")
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    assert paths(review.change()) == ["mine", "more"]
    assert review.change().comparison.startswith("changes since ")
    assert messages(review) == ["Reworded"]


def test_amending_the_work_into_the_base_shows_only_the_work(repo):
    repo.write("mine", "1\n")
    review = opened(repo)
    repo.git("add", ".")
    repo.git("commit", "-q", "--amend", "--no-edit")
    assert paths(review.change()) == ["mine"]


@pytest.mark.parametrize("unpushed", [False, True])
@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.slow
def test_a_pull_never_shows_other_peoples_commits(repo, colleague, how, committed, unpushed):
    if unpushed:
        repo.commit({"earlier": "x\n"}, "Earlier")
    repo.write("mine", "1\n")
    review = opened(repo)
    if committed:
        repo.commit(message="Mine")
    push(colleague, {"theirs": "x\n"})
    repo.git("pull", "-q", "--no-edit", how)
    assert paths(review.change()) == ["mine"]
    assert "Theirs" not in messages(review)


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.slow
def test_pushed_work_stays_in_view_after_a_pull(repo, colleague, how):
    repo.commit({"earlier": "x\n"}, "Earlier")
    repo.write("a", f"mine\n{TEN}")
    review = opened(repo)
    repo.commit(message="One")
    push(colleague, {"theirs": "1\n"})
    repo.git("pull", "-q", "--no-edit", how)
    repo.commit({"two": "x\n"}, "Two")
    repo.git("push", "-q")
    colleague.git("pull", "-q")
    push(colleague, {"a": f"mine\n{TEN}theirs\n"})
    repo.git("pull", "-q")
    assert [edits(file) for file in review.change().files] == [["+mine"], ["+x"]]
    repo.commit({"unpushed": "x\n"}, "Three")
    assert paths(review.change()) == ["a", "two", "unpushed"]
    assert messages(review) == ["One", "Two", "Three"]


def test_a_pushed_file_that_someone_then_edits_stays_in_view_with_their_edit(repo, colleague):
    repo.write("mine", "1\n")
    repo.write("b", "mine\n")
    review = opened(repo)
    repo.commit()
    repo.git("push", "-q")
    colleague.git("pull", "-q")
    push(colleague, {"mine": "1\n2\n", "b": "theirs\n", "theirs": "x\n"})
    repo.git("pull", "-q")
    assert [edits(file) for file in review.change().files] == [["-b", "+theirs"], ["+1", "+2"]]


@pytest.mark.parametrize("rewrite", ["commit -q --amend -m Other", "rebase -qf main"])
def test_work_that_was_rewritten_on_another_branch_is_pulled_like_anyones(
    colleague, feature, rewrite
):
    feature.shell(f"git {rewrite}; git push -q origin feature; git switch -q main")
    feature.write("in-hand", "1\n")
    review = opened(feature)
    colleague.shell("git fetch -q; git merge -q --no-ff --no-edit origin/feature; git push -q")
    feature.git("pull", "-q")
    assert (paths(review.change()), messages(review)) == (["in-hand"], [])


def test_a_plain_pull_needs_nowhere_to_write_objects(repo, colleague, monkeypatch):
    repo.write("mine", "1\n")
    review = opened(repo)
    push(colleague, {"theirs": "x\n"})
    repo.git("pull", "-q")
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert paths(review.change()) == ["mine"]
    assert repo.root not in SPARE_REPOSITORIES


def test_merging_several_branches_shows_none_of_them(repo):
    for name in ("one", "two"):
        repo.git("checkout", "-qb", name, "main")
        repo.commit({name: "x\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"earlier": "x\n"})
    repo.write("mine", "1\n")
    review = opened(repo)
    for name in ("one", "two"):
        repo.git("merge", "-q", "--no-edit", name)
        assert paths(review.change()) == ["mine"]


def test_a_reset_moves_the_base(repo):
    repo.write("mine", "1\n")
    review = opened(repo)
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert paths(review.change()) == ["mine"]
    repo.commit(message="Mine")
    assert paths(review.change()) == ["mine"]


def test_a_reset_to_other_peoples_commits_hides_them(repo, colleague):
    repo.commit({"dropped": "x\n"})
    repo.write("mine", "1\n")
    review = opened(repo)
    push(colleague, {"theirs": "x\n"})
    repo.git("fetch", "-q")
    repo.git("reset", "-q", "--hard", "origin/main")
    assert paths(review.change()) == ["mine"]


def test_a_commit_keeps_the_diff_where_there_is_no_reflog(tmp_path):
    repo = Repo.create(tmp_path / "unlogged")
    repo.git("config", "core.logAllRefUpdates", "false")
    repo.commit({"a": "1\n"})
    repo.write("mine", "1\n")
    review = opened(repo)
    repo.commit()
    assert paths(review.change()) == ["mine"]


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_pull_from_a_url_keeps_the_work_in_the_review(repo, colleague, how):
    repo.write("mine", "x\n")
    review = opened(repo)
    repo.commit()
    push(colleague, {"theirs": "x\n"})
    repo.git("pull", "-q", "--no-edit", how, colleague.root.as_uri(), "main")
    assert paths(review.change()) == ["mine"]


def test_a_clean_tree_shows_the_last_commit_whoever_made_it(repo, colleague):
    push(colleague, {"theirs": "x\n"})
    repo.git("pull", "-q")
    review = opened(repo)
    assert paths(review.change()) == ["theirs"]
    assert review.change().comparison.startswith("last commit")
    assert paths(change_of(repo, uncommitted=True)) == []
    repo.commit({"fix": "x\n"})
    assert paths(review.change()) == ["fix", "theirs"]


def test_the_page_holds_still_while_other_work_is_checked_out(feature):
    feature.write("untracked", "x\n")
    review = opened(feature)
    before = review.change()
    feature.git("checkout", "-qb", "other", "main")
    feature.commit({"other": "x\n"})

    held = review.change()
    assert held.files == before.files
    assert "other is checked out" in held.notice
    anew = open_review(feature.root, TargetOptions(), review_id=review.id).review.change()
    assert (paths(anew), anew.notice) == (["mine"], held.notice)
    feature.git("checkout", "-q", "feature")
    assert (paths(review.change()), review.change().notice) == (["mine"], None)


def test_the_page_does_not_hold_on_to_a_half_done_checkout(feature):
    review = opened(feature)
    before = review.change()
    feature.shell("git read-tree -mu HEAD main; touch .git/index.lock")
    assert review.change().files != before.files
    feature.shell("rm .git/index.lock; git switch -q main")
    assert review.change().files == before.files


def test_going_back_to_an_older_branch_that_began_here_holds_still(feature):
    feature.git("checkout", "-q", "main")
    review = opened(feature)
    review.change()
    feature.git("checkout", "-q", "feature")
    assert paths(review.change()) == ["b"]
    assert "holds still" in review.change().notice


def test_a_new_branch_made_from_the_work_in_hand_keeps_the_review(repo):
    repo.write("mine", "1\n")
    review = opened(repo)
    repo.git("switch", "-qc", "topic")
    repo.commit({"more": "2\n"})
    change = review.change()
    assert (paths(change), change.title, change.notice) == (["mine", "more"], "topic", None)

    repo.git("switch", "-q", "main")
    assert paths(review.change()) == ["mine", "more"]
    assert "holds still" in review.change().notice
    repo.git("merge", "-q", "topic")
    assert (paths(review.change()), review.change().notice) == (["mine", "more"], None)


def test_a_renamed_branch_keeps_its_review(feature):
    review = opened(feature)
    feature.git("branch", "-m", "better-name")
    assert (review.change().title, review.change().notice) == ("better-name", None)
    assert opened(feature).id == review.id


EXPIRE = "git reflog expire --expire=all --all"


@pytest.mark.parametrize("move", ["branch -m", "switch -qc"])
def test_a_move_that_a_server_saw_outlasts_the_reflog_and_an_amend(feature, move):
    review = opened(feature)
    review.source.watch(threading.Event())
    feature.shell(f"git {move} better-name")
    review.change()
    feature.shell(f"git commit -q --amend -m Other; {EXPIRE}")
    assert (review.change().title, review.change().notice) == ("better-name", None)


def test_where_a_rename_cannot_be_told_the_banner_has_a_way_on_that_works(feature):
    review = opened(feature)
    feature.shell(f"git branch -m better-name; git commit -q --amend -m Other; {EXPIRE}")
    feature.shell(review.change().notice.split("`")[1])
    assert (review.change().notice, opened(feature).id) == (None, review.id)


def test_a_detached_head_is_reviewed_until_another_commit_is_checked_out(repo):
    repo.git("checkout", "-q", "--detach")
    repo.write("mine", "1\n")
    review = opened(repo)
    mine = repo.commit()
    assert (paths(review.change()), opened(repo).id) == (["mine"], review.id)
    repo.git("checkout", "-q", "HEAD~2")
    assert "holds still" in review.change().notice
    assert opened(repo).id != review.id
    repo.git("checkout", "-q", mine)
    assert (paths(review.change()), review.change().notice) == (["mine"], None)


def test_a_linked_worktree_has_reviews_of_its_own(repo, tmp_path):
    repo.git("worktree", "add", "-qb", "side", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    linked.commit({"side": "x\n"})
    linked.write("loose", "x\n")
    repo.write("main", "x\n")
    review = opened(linked)
    assert (review.root, paths(review.change())) == (linked.root, ["loose", "side"])
    assert paths(change_of(repo)) == ["main"]


def test_a_revision_is_compared_from_the_merge_base_which_is_computed_again(feature):
    feature.git("checkout", "-q", "main")
    feature.commit({"theirs": "x\n"})
    feature.git("checkout", "-q", "feature")
    review = opened(feature, rev="main")
    assert paths(review.change()) == ["mine"]
    assert paths(change_of(feature, rev="main...feature")) == ["mine"]
    assert paths(change_of(feature, rev="main..feature")) == ["mine", "theirs"]
    feature.git("rebase", "-q", "main")
    assert paths(review.change()) == ["mine"]


def test_a_relative_revision_does_not_slide_with_new_commits(repo):
    review = opened(repo, rev="HEAD~1")
    repo.commit({"c": "c\n"})
    assert paths(review.change()) == ["b", "c"]


def test_a_range_follows_its_branch_and_ignores_the_work_tree(feature):
    review = opened(feature, rev="main..")
    feature.commit({"more": "x\n"})
    feature.git("checkout", "-q", "main")
    feature.write("loose", "x\n")
    change = review.change()
    assert (paths(change), change.notice) == (["mine", "more"], None)
    assert change.contents.exists("a")
    feature.git("branch", "-D", "feature")
    assert paths(review.change()) == ["mine"]


def test_one_commit_is_shown_even_the_first(repo):
    review = opened(repo, commit="HEAD~")
    change = review.change()
    assert (paths(change), messages(review)) == (["a"], ["First"])
    assert change.title.endswith("First")


def test_staged_shows_the_index_and_not_the_work_tree(repo):
    repo.write("b", "staged\n")
    repo.git("add", "b")
    repo.write("b", "later\n")
    repo.write("untracked", "x\n")
    change = change_of(repo, staged=True)
    assert [edits(file) for file in change.files] == [["-b", "+staged"]]
    assert change.text(change.files[0], "new").lines == ("staged",)
    assert change.contents.working_text("b").lines == ("later",)


def test_paths_narrow_the_review_and_are_taken_literally_from_the_start_folder(repo):
    for path in ("src/x", "src/*", "src/deep/y", "other"):
        repo.write(path, "x\n")

    def narrowed(*typed):
        return paths(open_review(repo.root / "src", TargetOptions(paths=typed)).review.change())

    assert narrowed(".") == ["src/deep/y", "src/*", "src/x"]
    assert narrowed("*", "../other") == ["src/*", "other"]
    assert narrowed(str(repo.root / "src/deep/")) == ["src/deep/y"]
    for typed, cause in (("../..", "outside"), (":(top)other", "literally"), ("typo", "spelling")):
        with pytest.raises(BadInput, match=cause):
            narrowed(typed)


def test_two_targets_at_once_are_refused():
    with pytest.raises(BadInput, match="--staged and --pr"):
        TargetOptions(staged=True, pr="")


def test_a_target_survives_storage_and_later_fields(repo):
    repo.write(os.fsdecode(b"mine/caf\xe9"), "x\n")
    target = opened(repo, paths=("mine",), untracked=False).target
    assert stored_target({"target": {**target.to_json(), "added_later": 1}}) == target


@pytest.mark.parametrize(
    "damage",
    [
        {"kind": "tea"},
        {"base": "--output=x"},
        {"head": "abc\n"},
        {"paths": "a"},
        {"untracked": "no"},
        {"reflog_mark": [1]},
    ],
)
def test_a_damaged_target_is_refused(damage):
    with pytest.raises(
        ReviewError, match=rf"review.json is damaged.*{next(iter(damage))}.*--fresh"
    ):
        stored_target({"target": {"kind": "rev", **damage}})


def test_a_pulls_conflict_with_an_earlier_commit_shows_only_how_it_was_settled(repo, colleague):
    repo.commit({"b": "earlier\n", "earlier": "x\n"}, "Earlier")
    repo.write("mine", "1\n")
    review = opened(repo)
    push(colleague, {"b": "theirs\n", "theirs": "x\n"})
    repo.git("pull", "-q", "--no-rebase", check=False)
    repo.write("b", "settled\n")
    repo.git("commit", "-qam", "Merged")
    assert paths(review.change()) == ["b", "mine"]
    assert messages(review) == ["Merged"]
