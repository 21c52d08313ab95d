"""A verdict is of one state of the code, whatever is under review and whatever git does next."""

import subprocess

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.checkpoints import rebase as rebasing
from reviewtool.review.agent import replies
from reviewtool.review.lookup import find_review, open_review
from reviewtool.review.reviewer import comments, verdicts
from reviewtool.review.reviewer.restore import text_to_restore
from reviewtool.review.rounds.spans import done_for, since_last_verdict
from reviewtool.sources.targets.target import TargetOptions
from tests.review.rounds.test_rounds import LINES, rebase, since
from tests.store.writes import files_in
from tests.support.scene import Scene
from tests.web.page import Page

PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now"


@pytest.fixture
def repo(repo):
    repo.commit({"a": LINES, "b": "b\n"}, "Base")
    repo.git("checkout", "-qb", "feature")
    repo.replace("a", "line 5\n", "five\n")
    return repo


def judged(repo, verdict="approved", **options):
    review = open_review(repo.root, TargetOptions(**options)).review
    verdicts.finish(review, verdict)
    return review


def changed(repo, review):
    return (
        Scene(find_review(repo.root, review.id, create="never"))
        .status()
        .get("changed_since_verdict", [])
    )


def merge_main(repo, text):
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.commit({"a": text})
    repo.git("checkout", "-q", "feature")
    assert "CONFLICT" in repo.git("merge", "main", check=False)


def test_two_insertions_and_a_rebase_change_nothing_and_a_restore_keeps_the_bases(repo):
    repo.write("a", f"{LINES}ours\n")
    review = judged(repo)
    theirs = LINES.replace("line 9\n", "line 9\ntheirs\n")
    rebase(repo, {"a": theirs})
    assert since(repo) == {}
    repo.replace("a", "ours", "later")
    *_, text = text_to_restore(review, review.change(), review.state().rounds[0], "a")
    assert text.encode().decode() == f"{theirs}ours\n"


@pytest.mark.parametrize(
    ("keep", "rows"),
    [
        ("git checkout --ours a", ["-line 5", "-SIX", "+five", "+line 6", "-LAST", "+line 30"]),
        ("git checkout --theirs a", ["-five"]),
        ("git checkout --theirs a; sed -i 's/line 5$/five/' a", ["-line 5", "+five"]),
    ],
)
@pytest.mark.slow
def test_a_settled_conflict_shows_and_no_line_of_the_base_looks_new(repo, keep, rows):
    review = judged(repo)
    merge_main(repo, LINES.replace("line 6\n", "SIX\n").replace("line 30\n", "LAST\n"))
    repo.shell(f"{keep}; git commit -qam Merge")
    assert since(repo) == {"a": ["modified", *rows]}
    with pytest.raises(BadInput, match="Ask for it in a comment"):
        text_to_restore(review, review.change(), review.state().rounds[0], "a")


def test_a_removal_that_a_conflict_undid_shows(repo):
    repo.write("a", LINES.replace("line 5\n", ""))
    review = judged(repo)
    merge_main(repo, LINES.replace("line 5\n", "FIVE\n"))
    repo.shell("git checkout --theirs a; git commit -qam Merge")
    assert changed(repo, review) == ["a"]
    assert not [row for row in since(repo)["a"] if row.startswith("+")]


def test_an_older_git_leaves_nothing_out_and_says_so(repo, monkeypatch):
    review = judged(repo)
    rebase(repo, {"a": f"top\n{LINES}"})
    monkeypatch.setattr(rebasing, "_MERGE", ("merge-tree", "--unknown-to-it"))
    edits = since_last_verdict(review, review.change())
    assert (edits.added, "git 2.38" in edits.notice) == (1, True)


def test_a_file_that_the_base_renames_keeps_its_cards_and_its_tick(repo):
    scene = Scene(judged(repo))
    places = [{"from_line": 5}, {"from_line": 5, "side": "old"}, {"kind": "file"}]
    for place in places:
        comments.add_comment(scene.review, scene.review.change(), Anchor(file="a", **place), "Hm")
    verdicts.set_viewed(scene.review, scene.review.change(), "a", on=True)
    repo.shell("git commit -qam Work; git checkout -q main; git mv a z; git commit -qm Move")
    repo.git("rebase", "-q", "main", "feature")
    positions = [card.position for card in scene.placement().cards.values()]
    assert [(each.file, each.freshness) for each in positions] == [("z", "moved")] * 3
    assert list(verdicts.viewed_marks(scene.review.state(), scene.review.change())) == ["z"]
    repo.git("checkout", "main", "z")
    assert since(repo) == {"z": ["modified", "-five", "+line 5"]}


@pytest.mark.parametrize("forget", ["true", "git reflog expire --expire=now --all"])
def test_an_approval_stands_once_its_branch_is_merged_and_deleted(repo, forget):
    review = open_review(repo.root, TargetOptions()).review
    repo.commit({"b": "fixed\n"})
    verdicts.finish(review, "approved")
    repo.shell(f"git checkout -q main; git merge -q feature; git branch -qd feature; {forget}")
    assert changed(repo, review) == []
    change = find_review(repo.root, review.id, create="never").change()
    assert list(change.by_path) == ["a", "b"]
    assert "Its branch has gone. Run `reviewtool`" in change.notice and "-m" not in change.notice


@pytest.mark.parametrize("merge", ["--ff-only", "--no-ff -m Merge"])
def test_a_merged_branch_is_compared_with_where_it_last_left_the_base(repo, merge):
    review = judged(repo)
    rebase(repo, {"b": "theirs\n"})
    repo.shell(f"git checkout -q main; git merge -q {merge} feature; git branch -qd feature")
    repo.commit({"c": "later\n"})
    assert changed(repo, review) == []
    assert list(find_review(repo.root, review.id, create="never").change().by_path) == ["a"]


def test_an_edit_between_the_approval_and_the_merge_is_still_named(repo):
    review = judged(repo)
    repo.commit({"b": "slipped in\n"})
    repo.shell("git checkout -q main; git merge -q feature; git branch -qd feature")
    assert changed(repo, review) == ["b"]


@pytest.mark.parametrize("commit", ["commit -qm Work", "commit -q --amend -m Work"])
@pytest.mark.slow
def test_staged_work_stays_in_its_review_once_it_is_committed(repo, commit):
    repo.commit({"c": "c\n"}, "Earlier")
    repo.shell("echo more >> a; git add a")
    review = judged(repo, staged=True)
    repo.shell(f"echo extra > extra; git add extra; git {commit}; echo loose >> b")
    assert (list(review.change().by_path), changed(repo, review)) == (["a", "extra"], ["extra"])
    assert "Not staged, and so not shown: edits to b." in repo.run("diff").stdout
    finish = Page(review).get("/ui/finish").text
    assert "Changed since you approved: extra" in finish
    assert "Not staged, and so not shown: edits to b" in finish


def test_new_staged_work_gets_a_review_of_its_own_unless_changes_were_requested(repo):
    repo.git("add", "a")
    first = open_review(repo.root, TargetOptions(staged=True)).review
    repo.shell("git commit -qm One; echo more >> b; git add b")
    second = judged(repo, "changes-requested", staged=True)
    assert (second.id != first.id, list(second.change().by_path)) == (True, ["b"])
    repo.shell("echo again >> b; git commit -qam Two")
    assert open_review(repo.root, TargetOptions(staged=True)).review.id == second.id
    assert replies.ready(second)["changed"] == ["b"]


@pytest.mark.parametrize(
    "amend",
    [
        "git commit -qa --amend --no-edit",
        "git commit -qa --amend --reset-author -m Other",
        "git commit -qa --amend --no-edit; git commit -q --allow-empty -m Next",
        f"git commit -qa --amend --no-edit; {PRUNE}",
    ],
)
@pytest.mark.slow
def test_ready_moves_the_review_of_a_commit_to_the_amended_one(repo, amend):
    repo.commit(message="Work")
    review = open_review(repo.root, TargetOptions(commit="HEAD")).review
    id = comments.add_comment(review, review.change(), Anchor(file="a", from_line=5), "Digits")
    verdicts.finish(review, "changes-requested")
    repo.shell(f"sed -i s/five/5/ a; {amend}")
    assert changed(repo, review) == ["a"]
    assert "five" in repo.run("diff", "--review", review.id).stdout
    repo.json("done", id, "--review", review.id)
    told = repo.json("ready", "--review", review.id)
    assert (told["changed"], "notice" in told) == (["a"], False)
    change = review.change()
    assert change.text(change.files[0], "new").lines[4] == "5"
    assert list(done_for(review, review.state().items[id], change).by_path) == ["a"]
    assert open_review(repo.root, TargetOptions(commit=change.head)).review.id == review.id


def test_reopening_moves_an_approved_commit_on_but_another_branchs_is_not_taken_for_it(repo):
    commit = repo.commit(message="Work")
    review = judged(repo, commit="HEAD")
    repo.shell("echo more >> b; git commit -qa --amend --no-edit")
    verdicts.finish(review, None)
    assert list(review.change().by_path) == ["a", "b"]
    repo.shell("git checkout -qb other main; echo x > c; git add c; git commit -qm Unrelated")
    assert judged(repo, commit=commit).change().successor is None


def test_a_colleagues_commit_on_the_same_parent_is_not_taken_for_the_amended_one(repo):
    repo.commit(message="Work")
    review = judged(repo, "changes-requested", commit="HEAD")
    repo.shell("git checkout -q main; echo more >> b; git commit -qam Theirs; git checkout -q -")
    repo.shell("sed -i s/five/5/ a; git commit -qa --amend -m Renamed; git rebase -q main")
    assert replies.ready(review)["changed"] == ["a"]
    assert review.change().head == repo.git("rev-parse", "HEAD")


def test_merging_a_branch_from_elsewhere_hides_no_edit_and_a_new_review_starts_empty(repo):
    review = judged(repo)
    repo.commit({"b": "slipped in\n"})
    repo.git("push", "-q", ".", "feature:main")
    assert (changed(repo, review), list(review.change().by_path)) == (["b"], ["a", "b"])
    assert open_review(repo.root, TargetOptions()).review.change().files == ()


def test_deleting_an_approved_plan_is_a_change_to_it(repo):
    repo.write("plan.md", "# Plan\n")
    review = judged(repo, plain=("plan.md",))
    repo.shell("rm plan.md")
    assert changed(repo, review) == ["plan.md"]


def test_ready_says_when_the_review_cannot_show_the_edits(repo):
    repo.commit()
    review = judged(repo, "changes-requested", commit="HEAD")
    repo.commit({"b": "on top\n"})
    told = replies.ready(review)
    assert told["changed"] == [] and "cannot see your edits" in told["notice"]


def test_a_range_follows_its_branch_and_outlives_it(repo):
    repo.commit()
    repo.git("checkout", "-q", "main")
    review = open_review(repo.root, TargetOptions(rev="main..feature")).review
    repo.shell("git checkout -q feature; echo more >> b; git commit -qam More; git checkout -q -")
    verdicts.finish(review, "approved")
    repo.shell(
        "git branch -qD feature; git reflog expire --expire=now --all; git gc -q --prune=now"
    )
    assert (changed(repo, review), list(review.change().by_path)) == ([], ["a", "b"])


def test_list_says_whether_a_verdict_covers_the_code(repo):
    repo.commit()
    judged(repo)
    assert "changed since" not in repo.run("list").stdout
    repo.write("b", "later\n")
    assert "approved, 1 file changed since" in repo.run("list").stdout
    assert repo.json("list", "--json")["reviews"][0]["changed_since_verdict"] == ["b"]


def test_nothing_is_written_to_the_repository_and_none_of_its_programs_run(repo, tmp_path):
    repo.commit({".gitattributes": "a merge=ours\n"})
    repo.git("config", "--global", "merge.ours.driver", f"touch {tmp_path}/ran")
    repo.git("config", "--global", "core.attributesFile", str(repo.root / ".gitattributes"))
    review = judged(repo)
    repo.shell("git checkout -q main; sed -i 1d a; git commit -qam Theirs; git checkout -q feature")
    repo.shell("git merge -q main; sed -i 1d a")
    (tmp_path / "ran").unlink()
    before = files_in(repo.root / ".git")
    assert changed(repo, review) == []
    verdicts.finish(review, "changes-requested")
    assert files_in(repo.root / ".git") == before and not (tmp_path / "ran").exists()


def test_what_was_diffed_is_kept_even_if_the_file_has_been_edited_since(repo):
    repo.write("crlf", "one\r\ntwo")
    review = open_review(repo.root, TargetOptions()).review
    seen = review.change()
    repo.shell("echo later >> a; printf '\\r\\nthree' >> crlf")
    verdicts.finish(review, "approved", seen)
    assert since(repo) == {
        "a": ["modified", "+later"],
        "crlf": ["modified", "-two", "+two", "+three"],
    }


def test_a_withheld_secret_is_named_and_never_copied(repo):
    repo.write(".env", "KEY=hunter2hunter2\n")
    review = judged(repo)
    repo.shell("touch .env")
    assert changed(repo, review) == []
    repo.write(".env", "KEY=hunter3hunter3\n")
    assert changed(repo, review) == [".env"]
    assert "hunter" not in repo.run("diff", "--since-verdict").stdout
    objects = review.checkpoints.objects.git.run("cat-file", "--batch", "--batch-all-objects")
    assert b"five" in objects and b"hunter" not in objects


def test_any_name_is_kept(repo):
    names = ['say "hi"', "back\\slash", "new\nline", "café", " lead", "tab\t"]
    for name in names:
        repo.write(name, "one\n")
    review = judged(repo)
    assert changed(repo, review) == []
    for name in names:
        repo.write(name, "two\n")
    assert since(repo) == {name: ["modified", "-one", "+two"] for name in names}


def test_recording_reads_only_what_was_edited(repo, monkeypatch):
    for number in range(50):
        repo.write(f"many/{number}", f"file {number}\n")
    judged(repo)
    repo.write("many/7", "edited\n")
    review, given = Scene.of(repo).review, []
    real = subprocess.Popen.communicate
    monkeypatch.setattr(
        subprocess.Popen,
        "communicate",
        lambda self, data=None, **rest: given.append(data or b"") or real(self, data, **rest),
    )
    verdicts.finish(review, "approved")
    assert b"edited" in b"".join(given) and b"file 8" not in b"".join(given)


def test_a_lost_pack_makes_a_verdicts_files_unknown_and_stops_nothing(repo):
    review = judged(repo)
    for folder in review.store.places.both:
        for path in (folder / "objects/pack").iterdir():
            path.unlink()
    assert repo.json("status", "--json")["verdict_files_unknown"]
    verdicts.finish(Scene.of(repo).review, "approved")
    assert "verdict_files_unknown" not in repo.json("status", "--json")


def test_a_checkpoint_that_the_agent_made_cannot_hide_an_edit(repo):
    review = open_review(repo.root, TargetOptions()).review
    id = comments.add_comment(review, review.change(), Anchor(file="a", from_line=5), "Hm")
    verdicts.finish(review, "approved")
    honest = review.checkpoints.record(review.change())
    repo.replace("a", "five", "slipped in")
    agent = Scene.of(repo).review
    agent.checkpoints._entries[agent.change().files[0].ids.new] = honest.new["a"]
    replies.done(agent, [id])

    server = Scene.of(repo).review
    done_for(server, server.state().items[id], server.change())
    assert list(since_last_verdict(server, server.change()).by_path) == ["a"]
