import subprocess

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import UNKNOWN_LINE
from reviewtool.review.lookup import find_review, open_review
from reviewtool.sources.targets.target import TargetOptions
from tests.sources.changes import TEN, change_of, edits, messages, opened, paths

PATCH = b"--- a/src/a\n+++ b/src/a\n@@ -2,2 +2,2 @@\n two\n-three\n+3\n"


def output(repo, *command):
    return subprocess.run(command, cwd=repo.root, capture_output=True).stdout


def test_a_patch_needs_no_repository(tmp_path):
    (tmp_path / "below").mkdir()
    review = open_review(tmp_path, TargetOptions(patch=PATCH, patch_name="x/fix.diff")).review
    change = find_review(tmp_path / "below", None, create="if-none").change()
    assert (review.id, change.title, paths(change)) == ("fix.diff", "fix.diff", ["src/a"])
    text = change.text(change.files[0], "new")
    assert (text.lines, text.complete) == ((UNKNOWN_LINE, "two", "3"), False)
    assert change.contents.exists("src")
    assert not change.contents.exists("other")


def test_the_same_patch_resumes_and_another_does_not(repo):
    first = opened(repo, patch=PATCH)
    assert opened(repo, patch=PATCH).id == first.id
    assert opened(repo, patch=PATCH.replace(b"+3", b"+4")).id != first.id
    assert edits(first.change().files[0]) == ["-three", "+3"]


def test_input_that_is_no_diff_creates_nothing(tmp_path):
    for options in ({"patch": b"hello\n"}, {"patch": b""}, {"patch": PATCH, "paths": ("b",)}):
        with pytest.raises(BadInput):
            open_review(tmp_path, TargetOptions(**options))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "command",
    [
        "git show",
        "git show --no-prefix --color=always",
        "git -c diff.mnemonicPrefix=true -c core.quotePath=false diff --binary HEAD~",
        "git format-patch -1 --stdout",
    ],
)
def test_gits_patch_shows_what_the_commit_does(repo, command):
    names = ["a b.txt", "x b/y.txt", "é.txt", 'q"t', "tab\there", "b/c"]
    repo.commit(
        {name: TEN + name for name in [*names, "gone", "run", "turned"]} | {"old": "o\n" * 9}
    )
    repo.git("mv", "old", "new é")
    (repo.root / "gone").unlink()
    (repo.root / "run").chmod(0o755)
    (repo.root / "turned").unlink()
    (repo.root / "turned").symlink_to("run")
    repo.commit(dict.fromkeys(names, TEN + "-- x\r\n") | {"empty": "", "blob": b"\0\1"})

    def summary(change):
        return [(f.path, f.old_path, f.status, f.content, f.notes, f.hunks) for f in change.files]

    patch = output(repo, *command.split())
    assert summary(change_of(repo, patch=patch)) == summary(change_of(repo, commit="HEAD"))


def test_diff_of_two_folders_gives_paths_inside_them(repo):
    for path, text in {
        "v1/s/a b": "1\n",
        "v2/s/a b": "2\n",
        "v1/gone": "x\n",
        "v2/new": "y\n",
    }.items():
        repo.write(path, text)
    change = change_of(repo, patch=output(repo, "diff", "-ruN", "v1", "v2"))
    assert [(file.path, file.status) for file in change.files] == [
        *(("s/a b", "modified"), ("gone", "deleted"), ("new", "added")),
    ]
    assert "-ruN" in change_of(repo, patch=output(repo, "diff", "-ru", "v1", "v2")).notice


@pytest.mark.parametrize(
    "command",
    ["format-patch --stdout --cover-letter", "log -p", "log -p --reverse"],
)
def test_a_series_is_folded_into_one_change_whatever_its_messages_quote(repo, command):
    repo.commit({"a": TEN})
    quoted = "Quote\n\n---\ndiff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1 +1 @@\n-x\n+y"
    repo.commit({"a": "zero\n" + TEN, "brief": "x\n"}, quoted)
    repo.git("mv", "a", "b")
    repo.git("rm", "-q", "brief")
    repo.commit({"b": "nought\n" + TEN.replace("line 10", "ten")}, "Café")
    review = opened(repo, patch=output(repo, "git", *command.split(), "HEAD~2.."))
    (file,) = review.change().files
    assert (file.old_path, file.path) == ("a", "b")
    assert edits(file) == ["+nought", "-line 10", "+ten"]
    assert file.hunks[-1].lines[-1].new == 11
    assert messages(review)[-1] == "Café"
