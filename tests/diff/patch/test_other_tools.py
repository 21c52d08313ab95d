"""Patches as the tools themselves write them."""

import os
import shutil
from pathlib import Path

import pytest

from reviewtool.diff.patch.file_diffs import file_of
from reviewtool.diff.patch.reader import parse_patch
from tests.sources.changes import edits
from tests.support.repo import Repo, needs

BEFORE = r"""
printf 'one\ntwo\n' > greet; printf '\0\1' > 'my badge.bin'; echo bye > gone; echo x > run
printf 'a\nb\nc\n' > old; mkdir sub; echo y > sub/greet
"""
AFTER = r"""
printf 'one\n2\n' > greet; printf '\0\2' > 'my badge.bin'; echo hi > 'new é'; : > empty
chmod +x run; echo z > sub/greet
"""
PLAIN = b"diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    who = {"HGUSER": "t", "BRZ_EMAIL": "t <t@example.invalid>", "USER": "t", "LC_ALL": "C.UTF-8"}
    for name, value in who.items():
        monkeypatch.setenv(name, value)
    return Repo(tmp_path)


def files(data):
    sections = parse_patch(data).sections
    return {section.path: file_of(section, "", generated=False) for section in sections}


def check(data, *more, lines=True):
    """Every tool's patch has these, and says something of each file that has no lines."""
    found = files(data)
    assert set(found) == {"greet", "sub/greet", "my badge.bin", "new é", "gone", *more}
    assert (edits(found["greet"]), found["sub/greet"].added) == (["-two", "+2"], 1)
    assert (found["new é"].status, found["gone"].status) == ("added", "deleted")
    assert edits(found["gone"]) == (["-bye"] if lines else [])
    assert found["my badge.bin"].content == "binary"
    assert all(file.hunks or file.notes or file.content == "binary" for file in found.values())
    assert all("Empty file" not in found[path].notes for path in found.keys() - {"empty"})
    assert files(data.replace(b"\n", b"\r\n")) == found
    return found


@pytest.mark.slow
@needs("hg")
def test_mercurial(folder):
    folder.shell(f"hg init; {BEFORE} hg ci -qAm Start; {AFTER} hg rm gone; hg mv old moved; hg add")
    check(folder.shell("hg diff"), "old", "moved")
    assert check(folder.shell("hg diff --git"), "moved", "run", "empty")["moved"].old_path == "old"
    folder.shell("hg ci -m First; echo 3 >> greet; hg ci -m Second")
    for command in ("hg export 1:2", "hg log -p -r 2:1", "hg log -p -r 1:2"):
        data = folder.shell(command)
        assert edits(files(data)["greet"]) == ["-two", "+2", "+3"]
        assert parse_patch(data).messages == ("First", "Second")


@needs("svn")
def test_subversion(folder):
    folder.shell('svnadmin create store; svn -q co "file://$PWD/store" work')
    work = Repo(folder.root / "work")
    work.shell(
        f"{BEFORE} svn -q add *; svn -q ci -m Start; svn -q up; {AFTER} svn -q rm gone;"
        "svn -q mv old moved; svn -q add --force .; svn -q ps svn:executable on run;"
        "svn -q ps svn:ignore '*.o' ."
    )
    for command in ("svn diff", "svn diff --git"):
        data = work.shell(command)
        found = check(data, "moved", "old", "run", "empty")
        assert "Property svn:executable added" in found["run"].notes
        assert parse_patch(data).remarks == ("On the top folder: Property svn:ignore added.",)
    check(work.shell("svn diff --no-diff-deleted"), "moved", "old", "run", "empty", lines=False)
    log = work.shell("svn -q ci -m A; echo 3 >> greet; svn -q ci -m B; svn log --diff -r3:2 greet")
    assert edits(files(log)["greet"]) == ["-two", "+2", "+3"]


@pytest.mark.slow
@needs("brz")
def test_breezy(folder, monkeypatch):
    # It takes the first Python on PATH for its own.
    monkeypatch.setenv("PATH", str(Path(shutil.which("brz")).parent), prepend=os.pathsep)
    data = folder.shell(
        f"brz init -q; {BEFORE} brz add -q; brz ci -qm Start; {AFTER} brz rm -q gone;"
        "brz mv -q old moved; echo d >> moved; ln -s greet link; brz add -q; brz diff"
    )
    found = check(data, "moved", "run", "empty", "link")
    assert (found["moved"].old_path, edits(found["moved"])) == ("old", ["+d"])


@needs("fossil")
def test_fossil(folder):
    folder.shell("fossil init store.fossil; mkdir work; cd work; fossil open ../store.fossil")
    work = Repo(folder.root / "work")
    work.shell(
        f"fossil settings mtime-changes off; {BEFORE} fossil add .;"
        f" fossil ci --no-warnings -m Start; {AFTER}"
        "fossil rm --hard gone; fossil add ."
    )
    check(work.shell("fossil diff -i -N"), "empty")
    check(work.shell("fossil diff -i"), "empty", lines=False)


@needs("cvs")
def test_cvs(folder, monkeypatch):
    monkeypatch.setenv("CVSROOT", str(folder.root / "store"))
    folder.shell("cvs init; mkdir store/work; cvs -Q co work")
    work = Repo(folder.root / "work")
    work.shell(
        f"{BEFORE} cvs -Q add -kb *.bin; cvs -Q add greet gone run old sub; cvs -Q add sub/greet;"
        f"cvs -Q ci -m Start; {AFTER} cvs -Q rm -f gone; cvs -Q add new*"
    )
    check(work.shell("cvs -q diff -uN"))
    check(work.shell("cvs -q diff -u 2>&1"), lines=False)


def test_diff_of_two_folders_lists_what_is_on_one_side(folder):
    folder.shell(f"mkdir v1; cd v1; {BEFORE} cd ..; cp -r v1 v2; cd v2; {AFTER} rm gone old")
    folder.shell("mkdir v2/old")
    found = check(folder.shell("diff -ru v1 v2"), "empty", "old", lines=False)
    assert found["old"].notes == ("It is now a directory",)
    assert files(folder.shell("diff -rq v1 v2"))["greet"].content == "unavailable"
    assert "diff -u" in files(folder.shell("diff -rc v1 v2"))["greet"].notes[0]
    assert "diff -u" in files(folder.shell("diff -r v1 v2"))["sub/greet"].notes[0]


def test_a_space_after_a_heading_is_not_part_of_the_name():
    assert list(files(b"Index: x \n======\n--- x\t(revision 1)\n+++ x\n@@ -1 +1 @@\n-a\n+b\n")) == [
        "x"
    ]


def test_perforce():
    found = files(
        b"==== //depot/shop/a.c#2 (text) ====\n\n@@ -1 +1 @@\n-a\n+b\n"
        b"==== //depot/shop/logo.gif#3 (binary) ====\n\n"
    )
    assert (edits(found["shop/a.c"]), found["shop/logo.gif"].content) == (
        ["-a", "+b"],
        "unavailable",
    )


def test_gits_entries_without_lines(repo):
    inner = Repo.create(repo.root / "lib")
    inner.commit({"a": "1\n"})
    repo.commit({"gone": "bye\n", "x/lib": "1\n"})
    inner.commit({"a": "2\n"})
    inner.write("a", "3\n")
    repo.git("rm", "-q", "gone")
    repo.write("x/lib", "2\n")
    found = files(repo.shell("git diff -D --submodule=log HEAD"))
    assert (found["gone"].content, edits(found["x/lib"])) == ("unavailable", ["-1", "+2"])
    assert found["lib"].content == "submodule"
    assert [note.split()[0] for note in found["lib"].notes] == ["It", "From"]


def test_a_conflict_does_not_refuse_the_other_files(repo):
    repo.commit({"a": "base\n", "z": "1\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit({"a": "theirs\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"a": "ours\n"})
    repo.git("merge", "side", check=False)
    repo.write("z", "2\n")
    found = files(repo.shell("git diff"))
    assert ("combined diff" in found["a"].notes[0], edits(found["z"])) == (True, ["-1", "+2"])
    assert files(repo.shell("git diff --cached"))["a"].notes == ("Not yet merged",)


def test_prose_names_no_file():
    prose = b"Only in rare cases: a crash\nIndex: see below\nADDED a check\nFiles are read once\n"
    assert list(files(prose + PLAIN + prose)) == ["x"]
