from hashlib import sha256

import pytest

from tests.sources.changes import TEN, change_of, edits, opened

STOCK = "// 在庫を数える\n"


def changed(repo, old, new, **options):
    repo.commit({"a": old})
    repo.write("a", new)
    if options:
        repo.commit()
    change = change_of(repo, **options)
    return change, change.by_path["a"]


@pytest.mark.parametrize("options", [{}, {"commit": "HEAD"}])
def test_a_legacy_file_is_read_with_a_note_even_if_its_hunks_are_ascii(repo, options):
    old, new = (f"{STOCK}{TEN}n = {n}\n" for n in (1, 2))
    change, file = changed(repo, old.encode("cp932"), new.encode("cp932"), **options)
    assert file.notes == ("Not UTF-8: read as Shift_JIS, which is a guess",)
    assert change.text(file, "old").lines == tuple(old.splitlines())
    assert change.text(file, "new") == change.contents.working_text("a")
    assert change.text(file, "new").lines == tuple(new.splitlines())


def test_the_encoding_attribute_overrides_the_guess_at_once(repo):
    change, guessed = changed(repo, b"a\n", "ş\n".encode("cp1254"))
    assert edits(guessed) == ["-a", "+þ"]
    review = opened(repo)
    review.change()
    repo.write(".git/info/attributes", "a encoding=windows-1254\n")
    change = review.change()
    (file,) = change.files
    assert (edits(file), change.text(file, "new").lines) == (["-a", "+ş"], ("ş",))
    assert file.notes == ("Not UTF-8: read as Windows-1254, as .gitattributes says",)
    assert file.version != guessed.version


@pytest.mark.parametrize("name", ["klingon", "base64", "unicode_escape", "idna", "utf-16"])
def test_an_attribute_that_does_not_fit_is_named(repo, name):
    repo.write(".git/info/attributes", f"a encoding={name}\n")
    _, file = changed(repo, b"a\n", b"caf\xe9\n")
    assert (edits(file), f"`{name}`" in file.notes[0]) == (["-a", "+café"], True)


def test_a_file_that_mixes_encodings_keeps_its_lines_and_so_its_digest(repo):
    change, file = changed(repo, b"a\n", "“é”\n".encode() + b"na\xefve \x80\r\n")
    assert change.text(file, "new").digest == sha256("“é”\nnaïve €\n".encode()).hexdigest()


@pytest.mark.parametrize("form", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("options", [{}, {"commit": "HEAD"}])
@pytest.mark.slow
def test_wide_text_has_lines(repo, form, options):
    old, new = (f"{TEN}SELECT '上{n}';\r\n" for n in (1, 2))
    change, file = changed(repo, old.encode(form), new.encode(form), **options)
    assert (file.content, file.added, file.removed) == ("text", 1, 1)
    assert edits(file) == ["-SELECT '上1';", "+SELECT '上2';"]
    assert file.notes == (f"Not UTF-8: read as {form.upper()}",)
    assert change.text(file, "old").lines == tuple(old.splitlines())
    assert change.text(file, "new") == change.contents.working_text("a")


def test_wide_text_can_be_added_deleted_and_renamed(repo):
    repo.commit({"gone": "bye".encode("utf-16"), "old": TEN.encode("utf-16")})
    repo.git("mv", "old", "moved")
    repo.git("rm", "-q", "gone")
    repo.write("new", "在庫".encode("utf-16"))
    change = change_of(repo)
    assert [edits(file) for file in change.files] == [["-bye"], [], ["+在庫"]]
    assert change.text(change.by_path["moved"], "new").lines[0] == "line 1"


def test_git_may_convert_the_work_trees_encoding(repo):
    repo.write(".git/info/attributes", "a working-tree-encoding=UTF-16LE\n")
    change, file = changed(repo, *(f"é{n}\n".encode("utf-16-le") for n in (1, 2)))
    assert (edits(file), change.text(file, "new").lines) == (["-é1", "+é2"], ("é2",))


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        (b"caf\xe9\n", "café\n".encode(), "Encoding changed from Windows-1252 to UTF-8"),
        (STOCK.encode("cp932"), STOCK.encode("euc_jp"), "changed from Shift_JIS to EUC-JP"),
        (STOCK.encode("utf-16"), STOCK.encode(), "Encoding changed from UTF-16 to UTF-8"),
        (b"\xe9\n\xe0\n", b"\xc3\xa9\n\xe0\n", "differ only in their encoding"),
        ("café\n".encode(), "cafe\u0301\n".encode(), "how their accents are composed"),
        (b"a b\n", "a\u00a0b\u200b\n".encode(), "invisible characters or kinds of space"),
        (b"a\r\nb\n", b"a\nc\r\n", "differ only in their line ends"),
    ],
)
def test_lines_that_look_alike_say_why_they_differ(repo, old, new, note):
    _, file = changed(repo, old, new)
    assert any(note in each for each in file.notes), file.notes


def test_text_that_git_takes_for_binary_has_lines(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.write(".git/info/attributes", "a -diff\n*.pdf binary\n")
    repo.write("zero.js", TEN + "split('\0')\n")
    repo.write("doc.pdf", b"%PDF-1.4\n%\xe2\xe3\n1")
    repo.commit()
    repo.write("zero.js", TEN + "split('\0\0')\n")
    repo.write("doc.pdf", b"%PDF-1.4\n%\xe2\xe3\n2")
    repo.git("stash", "-q")
    repo.commit({"a": "1\r\n2\r\n"})
    repo.git("stash", "pop", "-q")
    repo.write("a", "1\r\n3\r\n")
    marked, pdf, zero = change_of(repo).files
    assert (edits(marked), marked.generated) == (["-2", "+3"], True)
    assert ".gitattributes" in marked.notes[0]
    assert (pdf.content, zero.added) == ("binary", 1)


@pytest.mark.parametrize("data", [b"A\0\xff\x12", b"\1\0\2\0\n\0" * 9, b"\xff\xfe\0\xd8a\0", b"\0"])
def test_other_bytes_stay_binary(repo, data):
    assert changed(repo, b"\0\1", data)[1].content == "binary"
