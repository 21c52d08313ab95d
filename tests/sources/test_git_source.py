import os
import time

import pytest
from msgspec.structs import astuple

from reviewtool.base import limits
from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.lookup import open_review
from reviewtool.sources.diffing import changed_files
from reviewtool.sources.targets.target import TargetOptions
from tests.sources.changes import TEN, change_of, edits, opened, paths
from tests.support.repo import Repo

PNG = b"\x89PNG\r\n\x1a\n\0\0\0"
ODD_PATHS = [
    *("a b.txt", "x b/y.txt", "é.txt", 'q"t', "tab\there", "new\nline", "back\\slash", "end "),
    *("-rf", "--output=x", ":(glob)*", ":!a", "*", "[a]", "a/b/c", "b/a/c", "dev/null"),
]


def test_odd_paths_come_whole_whether_added_changed_or_renamed(repo):
    repo.commit()
    for path in ODD_PATHS:
        repo.write(path, f"{path!r}\n" * 9)
    assert set(paths(change_of(repo))) == set(ODD_PATHS)

    repo.commit()
    for path in ODD_PATHS:
        repo.write(path, f"{path!r}\n" * 9 + "more\n")
    review = opened(repo, rev="HEAD")
    assert {f.path: edits(f) for f in review.change().files} == {p: ["+more"] for p in ODD_PATHS}
    assert paths(opened(repo, rev="HEAD").change(only=["*"])) == ["*"]

    for path in ODD_PATHS:
        (repo.root / path).rename(repo.root / f"{path} 2")
    assert {f.old_path: f.path for f in review.change().files} == {p: f"{p} 2" for p in ODD_PATHS}


def test_a_path_that_is_not_utf8_is_readable(repo):
    repo.commit()
    repo.write(os.fsdecode(b"caf\xe9.txt"), "x\n")
    change = change_of(repo)
    assert paths(change) == ["café.txt"]
    assert change.text(change.files[0], "new").lines == ("x",)


@pytest.mark.parametrize("options", [{"uncommitted": True}, {"plain": (".",)}])
def test_two_names_that_read_alike_are_refused_since_one_would_hide_the_other(repo, options):
    repo.commit()
    repo.write("café.txt", "harmless\n")
    repo.write(os.fsdecode(b"caf\xe9.txt"), "hidden\n")
    with pytest.raises(ReviewError, match=r"Two files read as café\.txt"):
        change_of(repo, **options)


def test_git_settings_and_the_start_folder_change_nothing(repo, monkeypatch):
    repo.commit({"top.txt": TEN + "\n" + TEN, "sub/in.txt": TEN, "old.txt": "moved\n" * 9})
    repo.replace("top.txt", "line 10", "ten")
    repo.replace("sub/in.txt", "line 5", "five")
    repo.git("mv", "old.txt", "new.txt")
    repo.write("sub/extra.txt", "x\n")
    plain = change_of(repo)

    repo.write(".git/info/attributes", "*.txt diff=shout\n")
    repo.write(".git/order", "top.txt\n")
    settings = (
        "color.ui=always color.diff=always diff.external=false diff.noprefix=true "
        "diff.mnemonicPrefix=true diff.relative=true diff.submodule=log diff.context=0 "
        "diff.suppressBlankEmpty=true diff.shout.textconv=rev diff.renames=false "
        "diff.interHunkContext=50 diff.orderFile=.git/order diff.algorithm=patience "
        "core.quotePath=false core.splitIndex=true status.showUntrackedFiles=no "
        "diff.autoRefreshIndex=false core.abbrev=4 log.showSignature=true"
    )
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    repo.git("update-index", "--split-index")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    monkeypatch.setenv("GIT_INDEX_FILE", "elsewhere")
    odd = open_review(repo.root / "sub", TargetOptions(), fresh=True).review.change()

    assert odd == plain
    assert [file.hunks for file in odd.files] == [file.hunks for file in plain.files]


def test_lines_end_at_lf_alone(repo):
    repo.commit({"a": "one\rtwo\nform\x0cfeed\nsep\u2028arator\x85\nlast\n"})
    repo.write("a", "one\rtwo\nform\x0cfeed\nsep\u2028arator\x85\nchanged\n")
    change = change_of(repo)
    file = change.files[0]
    assert astuple(file.hunks[0].lines[-1])[:4] == ("added", None, 4, "changed")
    assert change.text(file, "new").lines == (
        *("one\rtwo", "form\x0cfeed", "sep\u2028arator\x85", "changed"),
    )


def test_lines_that_look_like_headers_are_content(repo):
    inner = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n\\ No newline\n"
    repo.commit({"a.sql": "-- note\n", "b.diff": inner})
    repo.write("a.sql", "++ x\n")
    repo.write("b.diff", inner + inner)
    sql, diff = change_of(repo).files
    assert (edits(sql), sql.added, sql.removed) == (["--- note", "+++ x"], 1, 1)
    assert edits(diff) == [f"+{line}" for line in inner.splitlines()]


@pytest.mark.parametrize(
    ("old", "new", "endings", "note"),
    [
        (b"a\n", b"a\r\n", ["\n", "\r\n"], "Line ends changed from LF to CRLF"),
        (b"a\n", b"a", ["\n", ""], "Final newline removed"),
        (b"a", b"a\n", ["", "\n"], "Final newline added"),
        (b"a\n", b"\xef\xbb\xbfa\n", ["\n", "\n"], "Byte-order mark added"),
    ],
)
def test_an_invisible_change_is_made_visible(repo, old, new, endings, note):
    repo.commit({"a": old})
    repo.write("a", new)
    (file,) = change_of(repo).files
    assert [(line.text, line.ending) for line in file.hunks[0].lines] == [("a", e) for e in endings]
    assert file.notes == (note,)


def test_latin1_is_readable(repo):
    repo.commit({"a": b"caf\xe9\n"})
    repo.write("a", b"caf\xe9\nna\xefve\n")
    change = change_of(repo)
    assert change.text(change.files[0], "new").lines == ("café", "naïve")


def test_autocrlf_shows_only_the_real_edit_and_keeps_the_version_on_commit(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.commit({"a": TEN.replace("\n", "\r\n")})
    repo.write("a", TEN.replace("line 5", "five").replace("\n", "\r\n"))
    repo.write("b", "new\r\n")
    before = change_of(repo)
    assert [edits(file) for file in before.files] == [["-line 5", "+five"], ["+new"]]
    repo.commit()
    assert change_of(repo).files == before.files


def test_changes_without_lines_are_listed_with_what_happened(repo, tmp_path):
    (tmp_path / "secret").write_text("secret\n")
    repo.commit({"run": "x\n", "old": TEN, "logo.png": PNG, "turned": "file\n", "gone": "bye\n"})
    (repo.root / "run").chmod(0o755)
    (repo.root / "old").rename(repo.root / "new")
    (repo.root / "gone").unlink()
    repo.write("empty", "")
    repo.write("logo.png", PNG + b"2")
    (repo.root / "link").symlink_to("../secret")
    (repo.root / "turned").unlink()
    (repo.root / "turned").symlink_to("../secret")
    change = change_of(repo)

    assert {f.path: (f.status, f.content, *f.notes) for f in change.files} == {
        "empty": ("added", "text", "Empty file"),
        "gone": ("deleted", "text"),
        "link": ("added", "symlink"),
        "logo.png": ("modified", "binary"),
        "new": ("renamed", "text", "Renamed without changes"),
        "run": ("modified", "text", "Mode changed from 644 to 755"),
        "turned": ("type-changed", "symlink", "Changed from a file to a symbolic link"),
    }
    files = change.by_path
    assert edits(files["turned"]) == ["-file", "+../secret"]
    assert change.text(files["link"], "new").lines == ("../secret",)
    assert change.text(files["new"], "new").lines == tuple(TEN.splitlines())
    assert change.text(files["gone"], "new") is None
    assert [change.contents.data(files["logo.png"], side) for side in ("old", "new")] == [
        *(PNG, PNG + b"2"),
    ]


def test_submodules_and_nested_repositories_are_listed(repo):
    inner = Repo.create(repo.root / "lib")
    first = inner.commit({"a": "1\n"})
    repo.commit()
    second = inner.commit({"a": "2\n"})
    Repo.create(repo.root / "nested").write("x", "x\n")
    review = opened(repo)
    lib, nested = review.change().files
    assert (lib.content, nested.content, nested.path) == ("submodule", "submodule", "nested")
    assert edits(lib) == [f"-Subproject commit {first}", f"+Subproject commit {second}"]
    third = inner.commit({"a": "3\n"})
    change = review.change()
    assert change.text(change.files[0], "new").lines == (f"Subproject commit {third}",)


def test_a_file_can_become_a_folder(repo):
    repo.commit({"a": "file\n", "b/inner": "inner\n"})
    repo.git("rm", "-q", "b/inner")
    (repo.root / "a").unlink()
    repo.write("a/x", "1\n")
    repo.write("b", "2\n")
    assert {file.path: file.status for file in change_of(repo).files} == {
        "a/x": "added",
        "b/inner": "deleted",
        "a": "deleted",
        "b": "added",
    }


def test_nothing_is_read_through_a_symlink_or_above_the_root(repo, tmp_path):
    (tmp_path / "secret").write_text("secret\n")
    repo.commit({"a": "a\n"})
    repo.write("pic.png", PNG)
    (repo.root / "up").symlink_to("..")
    (repo.root / "link").symlink_to("../secret")
    os.mkfifo(repo.root / "pipe")
    change = change_of(repo)
    contents = change.contents

    assert contents.working_text("a").lines == ("a",)
    for path in ("up/secret", "../secret", str(tmp_path / "secret"), ".git/HEAD", "a\0", ""):
        assert (contents.working_text(path), contents.exists(path)) == (None, False)
    assert contents.working_text("link") is None
    assert contents.working_text("pipe") is None
    (repo.root / "pic.png").unlink()
    (repo.root / "pic.png").symlink_to("../secret")
    assert contents.data(change.by_path["pic.png"], "new") is None


def test_a_repository_without_commits_shows_its_files_before_and_after_the_first(repo):
    repo.write("a", "1\n")
    review = opened(repo)
    assert paths(review.change()) == ["a"]
    repo.git("checkout", "-qb", "start")
    repo.commit({"b": "2\n"})
    assert (paths(review.change()), review.change().notice) == (["a", "b"], None)


def test_a_sha256_repository_is_read(tmp_path):
    (tmp_path / "repo").mkdir()
    repo = Repo(tmp_path / "repo")
    repo.git("init", "-q", "--object-format=sha256")
    repo.write("a", "1\n")
    assert edits(change_of(repo).files[0]) == ["+1"]


def test_a_conflict_in_progress_shows_its_markers_but_not_the_other_sides_files(repo):
    repo.commit({"a": "base\n"})
    repo.git("branch", "feature")
    repo.commit({"a": "theirs\n", "theirs": "x\n"})
    repo.git("checkout", "-q", "feature")
    repo.commit({"a": "ours\n"})
    repo.git("merge", "main", check=False)
    (file,) = change_of(repo).files
    assert (file.path, file.status) == ("a", "conflicted")
    assert "+<<<<<<< HEAD" in edits(file)
    staged = change_of(repo, staged=True)
    assert {f.path: f.status for f in staged.files} == {"a": "conflicted"}


def test_a_merge_commit_is_compared_with_its_first_parent(repo):
    repo.commit({"a": "1\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit({"side": "1\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"main": "1\n"})
    repo.git("merge", "-q", "--no-edit", "side")
    assert paths(change_of(repo, commit="HEAD")) == paths(change_of(repo)) == ["side"]


@pytest.mark.parametrize(
    "name", ["nope", "", "--output=x", "-p", "^HEAD", "HEAD:a", "a", "HEAD..--output=x", "..", "\0"]
)
def test_a_bad_ref_is_an_error_and_creates_nothing(repo, name):
    repo.commit({"a/b": "1\n"})
    for options in ({"rev": name}, {"commit": name}):
        with pytest.raises(BadInput, match=r"is not a branch|names no revision"):
            opened(repo, **options)
    assert sorted(path.name for path in repo.root.iterdir()) == [".git", "a"]


def test_huge_files_are_listed_without_being_loaded(repo):
    repo.commit({"grown": "small\n", "gone": "x\n", "was-big": "x\n" * limits.FILE_BYTES})
    (repo.root / "gone").unlink()
    repo.write("was-big", "x\n")
    repo.write("line", "x" * 1_000_000)
    repo.write("big", "x\n" * limits.FILE_BYTES)
    repo.write("photo.png", PNG + bytes(limits.FILE_BYTES))
    for name in ("huge", "grown"):
        with (repo.root / name).open("ab") as file:
            file.truncate(2_000_000_000)
    started = time.process_time() + os.times().children_user
    change = change_of(repo)

    assert time.process_time() + os.times().children_user - started < 2
    for name in ("huge", "grown", "big", "was-big"):
        file = change.by_path[name]
        assert (file.content, file.hunks, change.text(file, "new")) == ("too-large", (), None)
    assert change.by_path["huge"].notes == ("2,000.0 MB, so not loaded",)
    assert change.by_path["photo.png"].content == "binary"
    assert len(change.by_path["line"].hunks[0].lines[0].text) == 1_000_000


@pytest.mark.slow
def test_twenty_thousand_untracked_files_are_listed_and_read_only_on_demand(repo):
    repo.commit()
    repo.write("work.py", "1\n")
    repo.write("vendor/0", "one\ntwo")
    for number in range(1, 20_000):
        os.link(repo.root / "vendor/0", repo.root / f"vendor/{number}")
    change = change_of(repo)

    assert len(change.files) == 20_001
    assert sum(bool(file.added) for file in change.files) == changed_files.UNTRACKED_FILES
    assert change.by_path["work.py"].added == 1
    assert "--no-untracked" in change.notice
    assert change.text(change.by_path["vendor/9999"], "new").lines == ("one", "two")


def test_generated_files_are_told_by_name_or_attribute(repo):
    repo.commit()
    for path in ("uv.lock", "web/package-lock.json", "app.min.js", "api.py", "api.pyc", "clock.py"):
        repo.write(path, f"{path}\n")
    review = opened(repo)

    def generated():
        return {file.path for file in review.change().files if file.generated}

    assert generated() == {"uv.lock", "web/package-lock.json", "app.min.js", "api.pyc"}
    repo.write(".gitattributes", "api.py linguist-generated\n*.js linguist-generated=false\n")
    assert generated() == {"uv.lock", "web/package-lock.json", "api.py", "api.pyc"}


def test_files_come_in_tree_order(repo):
    order = ["a/b/c", "a/z", "a-b/x", "A.txt", "a.txt", "B.txt"]
    for path in order:
        repo.write(path, "x\n")
    assert paths(change_of(repo)) == order


def test_the_store_is_never_part_of_a_change(repo):
    repo.write("a", "1\n")
    review = opened(repo)
    (repo.root / ".reviewtool/.gitignore").unlink()
    assert paths(review.change()) == ["a"]
