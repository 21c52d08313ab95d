import pytest

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.review.agent.shown import show
from reviewtool.review.review import Review
from reviewtool.review.reviewer import verdicts
from reviewtool.review.reviewer.restore import ask_to_restore
from reviewtool.review.rounds.spans import as_viewed, since_last_verdict
from reviewtool.sources.diffing import changed_files
from reviewtool.sources.targets.target import Target
from tests.review.rounds.test_rounds import LINES, PICTURE, rebase
from tests.support.scene import Scene


@pytest.fixture
def repo(repo):
    repo.commit({"a": LINES}, "Base")
    repo.git("checkout", "-qb", "feature")
    return repo


def approved(repo, target=None):
    review = Scene.of(repo).review
    if target:
        review.retarget(target)
        review = Review(review.root, review.store)
    verdicts.finish(review, "approved")
    return review


def since(review):
    files = since_last_verdict(review, review.change()).files
    return {file.path: (file.status, file.added, file.removed) for file in files}


def restore(review, path):
    return ask_to_restore(review, review.change(), review.state().rounds[0], path)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("cp a z", "rm a", {"a": ("deleted", 0, 30)}),
        ("mv a z", "cp z a", {"a": ("added", 30, 0)}),
        ("mv a z", "echo other > z", {"z": ("modified", 1, 30)}),
        ("mv a z", "echo more >> z", {"z": ("modified", 1, 0)}),
        ("mv a z", "rm z", {"z": ("deleted", 0, 30)}),
        ("mv a z", "mv z a", {"a": ("renamed", 0, 0)}),
    ],
)
@pytest.mark.slow
def test_it_does_not_matter_what_git_takes_for_a_rename(repo, before, after, expected):
    repo.shell(before)
    review = approved(repo)
    repo.shell(after)
    assert since(review) == expected


def test_an_edit_that_is_committed_with_staged_work_is_seen(repo):
    repo.shell("echo more >> a; git add a")
    review = approved(repo, Target("staged", branch="feature", head=repo.git("rev-parse", "HEAD")))
    repo.git("commit", "-qm", "Approved")
    assert since(review) == {}
    repo.shell("sed -i 1d a; git commit -qam Unseen")
    assert since(review) == {"a": ("modified", 0, 1)}


def test_a_mode_that_a_rebase_brings_is_not_the_agents(repo):
    repo.replace("a", "line 6\n", "six\n")
    review = approved(repo)
    repo.shell("git stash -q; git checkout -q main; chmod +x a; git commit -qam Mode")
    repo.shell("git checkout -q feature; git merge -q main; git stash pop -q")
    assert since(review) == {}


@pytest.mark.parametrize("saved", [b"one\r\ntwo\r\n", b"one\ntwo"])
def test_line_ends_count_in_a_plain_review(repo, saved):
    repo.write("plan.md", "one\ntwo\n")
    review = approved(repo, Target("plain", paths=("plan.md",), started_in="."))
    repo.write("plan.md", saved)
    assert list(since(review)) == ["plan.md"]


def test_untracked_files_past_the_limit_are_compared_by_content(repo, monkeypatch):
    monkeypatch.setattr(changed_files, "UNTRACKED_FILES", 0)
    for path, content in {"text": "t\n", "empty": "", "p.png": PICTURE, "bin": b"\0a"}.items():
        repo.write(path, content)
    review = approved(repo)
    repo.shell("touch -t 200101010000 empty; git add text p.png; echo b >> bin")
    assert list(since(review)) == ["bin"]


def test_looking_at_a_viewed_file_does_not_make_it_changed(repo):
    repo.replace("a", "line 7\n", "seven\n")
    review = approved(repo)
    verdicts.set_viewed(review, review.change(), "a", on=True)
    rebase(repo, {"a": f"above\n{LINES}"})
    today = review.change()
    as_viewed(review, review.state().viewed["a"], today.by_path["a"], today)
    assert since(review) == {}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ln -s a z", "ln -sf b z"),
        ("ln -s a z", "rm z; echo text > z"),
        ("printf 'one\\r\\n' > z", "echo one > z"),
        ("echo one > z", "chmod +x z"),
    ],
)
@pytest.mark.slow
def test_a_text_that_would_not_put_the_file_back_is_not_sent(repo, before, after):
    repo.shell(before)
    review = approved(repo)
    repo.shell(after)
    with pytest.raises(BadInput, match="Ask for it in a comment"):
        restore(review, "z")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("echo one > z", "echo two > z; chmod +x z", {"text": "one\n", "executable": False}),
        ("echo a > z; chmod +x z", "echo b > z; chmod -x z", {"text": "a\n", "executable": True}),
        ("echo one > z; chmod +x z", "rm z", {"text": "one\n", "executable": True}),
        ("echo one > z", "mv z y; chmod +x y", {"text": "one\n", "executable": False}),
        ("echo one > z", "rm z", {"text": "one\n"}),
        ("printf one > z", "echo two > z", {"text": "one"}),
        ("printf 'one\\r\\n' > z", "echo two > z", {"text": "one\r\n"}),
        ("printf 'caf\\351 noir\\n' > z", "echo two > z", {"text": "café noir\n"}),
    ],
)
def test_a_restore_carries_all_that_it_takes_to_put_the_file_back(repo, before, after, expected):
    repo.shell(before)
    review = approved(repo)
    repo.shell(after)
    assert show(review, restore(review, "z"))["restore"] == {"round": 1, "file": "z", **expected}


def test_the_base_is_not_sent_for_a_text_that_was_not_kept(repo, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_FILES", 0)
    repo.replace("a", "line 8\n", "eight\n")
    review = approved(repo)
    repo.replace("a", "line 9\n", "nine\n")
    with pytest.raises(BadInput, match="Ask for it in a comment"):
        restore(review, "a")


def test_identical_files_that_the_base_renames_keep_their_own_edits(repo):
    repo.shell("git checkout -q main; cp a b; git add b; git commit -qm Twin")
    repo.shell("git checkout -qB feature; echo of a >> a; echo of b >> b; git commit -qam Work")
    review = approved(repo)
    repo.shell("git checkout -q main; git mv a y; git mv b z; git commit -qm Move")
    repo.git("rebase", "-q", "main", "feature")
    assert since(review) == {}
    repo.shell("sed -i 's/of b/of a/' y z")
    assert list(since(review).values()) == [("modified", 1, 1)]
