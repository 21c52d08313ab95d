import os
import shutil

import pytest

from tests.sources.changes import TEN, change_of, edits, opened, paths
from tests.support.repo import needs

OLD, NEW = (b"\x89PNG\r\n\x1a\n\0\0\0" + end for end in (b"1", b"2"))


@pytest.fixture
def lfs(repo):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.png", "*.csv", "*.bin")
    repo.commit({"a.png": OLD, "b.csv": TEN, "c.bin": b"\0\1"})
    for path, data in {"a.png": NEW, "b.csv": TEN + "more\n", "c.bin": b"\0\2"}.items():
        repo.write(path, data)
    return repo


@needs("git-lfs")
@pytest.mark.parametrize("options", [{}, {"staged": True}, {"commit": "HEAD"}])
@pytest.mark.slow
def test_lfs_files_show_their_content_and_not_their_pointers(lfs, options):
    if options:
        lfs.commit() if "commit" in options else lfs.git("add", ".")
    change = change_of(lfs, **options)
    image, table, other = change.files
    assert [change.contents.data(image, side) for side in ("old", "new")] == [OLD, NEW]
    assert (image.content, image.hunks, other.content) == ("binary", (), "binary")
    assert edits(table) == ["+more"]
    assert change.text(table, "new").lines == (*TEN.splitlines(), "more")


@needs("git-lfs")
def test_what_lfs_has_not_downloaded_is_named_until_it_comes(lfs, tmp_path):
    shutil.move(lfs.root / ".git/lfs/objects", tmp_path / "away")
    review = opened(lfs)
    image, table, _ = (change := review.change()).files
    assert (image.missing, change.contents.data(image, "new")) == (("old",), NEW)
    assert (table.content, table.added, change.text(table, "new")) == ("unavailable", 0, None)
    assert all("git lfs fetch" in file.notes[0] for file in (image, table))
    shutil.copytree(tmp_path / "away", lfs.root / ".git/lfs/objects", dirs_exist_ok=True)
    assert [file.notes for file in review.change().files] == [(), (), ()]


@needs("git-lfs")
def test_a_picture_that_is_not_to_be_had_is_not_offered(lfs):
    image = change_of(lfs, patch=lfs.shell("git diff")).by_path["a.png"]
    assert (image.can_show("new"), "LFS pointer" in image.notes[0]) == (False, True)
    lfs.git("checkout", ".")
    lfs.git("mv", "a.png", "z.png")
    lfs.commit()
    shutil.rmtree(lfs.root / ".git/lfs/objects")
    assert not change_of(lfs, commit="HEAD").files[0].can_show("new")


@needs("git-lfs")
def test_legacy_text_in_lfs_is_not_taken_for_binary(lfs):
    lfs.write("b.csv", TEN.encode() + b"caf\xe9\n")
    assert edits(change_of(lfs).by_path["b.csv"]) == ["+café"]


def test_a_pointer_tells_the_size_without_lfs(repo):
    repo.commit()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 90000000\n"
    repo.write("model.bin", pointer)
    repo.write("notes.md", "version https://git-lfs.github.com/spec/v1 is how one starts\n")
    model, notes = change_of(repo).files
    assert (model.notes, notes.added) == (("90.0 MB, so not loaded",), 1)


def behind_filter(repo, clean, smudge):
    repo.git("config", "filter.pack.clean", clean)
    repo.git("config", "filter.pack.smudge", smudge)
    repo.git("config", "diff.pack.textconv", "cat")
    repo.commit({".gitattributes": "*.conf filter=pack diff=pack\n", "a.conf": TEN + "n = 1\n"})
    repo.write("a.conf", TEN + "n = 7\n")


@pytest.mark.parametrize("programs", [("gzip -n", "gzip -d"), ("base64", "base64 -d")])
def test_a_filter_that_hides_a_file_is_undone(repo, programs):
    behind_filter(repo, *programs)
    before = change_of(repo)
    repo.commit()
    for change in (before, change_of(repo, commit="HEAD")):
        (file,) = change.files
        assert (edits(file), "filter pack" in file.notes[0]) == (["-n = 1", "+n = 7"], True)
        assert [change.text(file, side).lines[-1] for side in ("old", "new")] == ["n = 1", "n = 7"]


def test_what_a_filter_that_only_tidies_stores_is_the_change(repo):
    behind_filter(repo, "tr a-z A-Z", "cat")
    (file,) = change_of(repo).files
    assert (edits(file), file.notes) == (
        ["-N = 1", "+N = 7"],
        ("Shown as the filter pack stores it",),
    )


def test_a_filter_that_is_not_set_up_is_named(repo):
    behind_filter(repo, "gzip -n", "gzip -d")
    repo.commit()
    repo.git("config", "--remove-section", "filter.pack")
    assert "pack, is not set up" in change_of(repo, commit="HEAD").files[0].notes[0]


@pytest.mark.parametrize("half", ["clean", "smudge"])
def test_a_broken_filter_costs_only_its_own_files(repo, half):
    behind_filter(repo, "gzip -n", "gzip -d")
    repo.write("b", "plain\n")
    os.utime(repo.root / "a.conf", (1, 1))
    os.utime(repo.root / ".git/index", (2**31, 2**31))  # or git checks a.conf on writing the index
    repo.git("config", "filter.pack.required", "true")
    repo.git("config", f"filter.pack.{half}", "false")
    change = change_of(repo)
    assert (paths(change), edits(change.files[1])) == (["a.conf", "b"], ["+plain"])
    assert (change.files[0].content, "filter" in change.files[0].notes[-1]) == ("unavailable", True)


def test_a_binary_files_textconv_is_named_and_not_run(repo):
    repo.git("config", "diff.words.textconv", "touch ran; strings")
    repo.commit({".gitattributes": "*.doc diff=words\n", "a.doc": b"\0\1"})
    repo.write("a.doc", b"\0\2")
    assert "textconv of words" in change_of(repo).files[0].notes[0]
    assert not (repo.root / "ran").exists()
