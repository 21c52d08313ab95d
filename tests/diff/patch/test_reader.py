import difflib
import gzip
import time
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.diff.patch.file_diffs import file_of
from reviewtool.diff.patch.hunks import apply_hunks, parse_hunks, parse_text
from reviewtool.diff.patch.reader import parse_patch

PATCH = """\
diff --git a/café.py b/café.py
index 1111111..2222222 100644
--- a/café.py
+++ b/café.py
@@ -1,4 +1,4 @@ def pay():
 one
{blank}
--- two
+++ é
 three
diff --git a/old b/new
similarity index 100%
rename from old
rename to new
""".format(blank=" ")
PLAIN = b"--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"

LINES = st.sampled_from(
    [
        *(b"a", b"b", b"c", b"", b" ", b"-- x", b"++ y", b"-", b"--", b"@@ -1 +1 @@", b"\\ no"),
        *(b"diff --git a/z b/z", b"crlf\r", b"lone\rcr", b"\xe9", "\u2028".encode(), b"\x0c"),
    ]
)
FILES = st.builds(
    lambda lines, end: b"\n".join(lines) + end,
    st.lists(LINES, max_size=25),
    st.sampled_from([b"\n", b""]),
)


def files(data):
    made = [file_of(section, "", generated=False) for section in parse_patch(data).sections]
    return [(file, file.hunks) for file in made]


def diff(old, new, context):
    def split(data):
        *lines, last = data.split(b"\n")
        return [line + b"\n" for line in lines] + ([last] if last else [])

    rows = difflib.diff_bytes(
        difflib.unified_diff, split(old), split(new), b"a/x", b"b/x", n=context
    )
    marker = b"\n\\ No newline at end of file\n"
    return b"".join(row if row.endswith(b"\n") else row + marker for row in rows)


def test_a_patch_gives_its_files_and_numbered_lines():
    (edited, (hunk,)), (renamed, none) = files(PATCH.encode())
    assert (edited.path, edited.added, edited.removed) == ("café.py", 1, 1)
    assert hunk.heading == "def pay():"
    assert [astuple(line)[:4] for line in hunk.lines[2:4]] == [
        ("removed", 3, None, "-- two"),
        ("added", None, 3, "++ é"),
    ]
    assert (renamed.old_path, renamed.path, none) == ("old", "new", ())


@pytest.mark.parametrize(
    "saved",
    [
        PATCH.encode("utf-8-sig"),
        PATCH.encode("utf-16"),
        PATCH.encode("utf-16-le"),
        PATCH.replace("\n", "\r\n").encode(),
        PATCH.replace("\n", "\r\n").encode("utf-16"),
        PATCH.replace("\n", "\r").encode(),
        PATCH.replace("\n \n", "\n\n").encode(),
        PATCH.rstrip().encode(),
        f"\n\nHere it is:\n\n```diff\n{PATCH}```\n\n- and a remark\n".encode(),
    ],
)
def test_a_patch_reads_the_same_however_it_was_saved(saved):
    assert files(saved) == files(PATCH.encode())


def test_a_patch_in_latin1_reads_the_same_and_says_so():
    (file, hunks), _ = files(PATCH.encode("latin-1"))
    assert (file.path, hunks) == ("café.py", files(PATCH.encode())[0][1])
    assert file.notes == ("Not UTF-8: read as Windows-1252, which is a guess",)


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("x.c.orig\t2024-01-01 10:00:00", "x.c\t2024-01-01 10:00:01", "x.c"),
        ("src/x.c", "src/x.c", "src/x.c"),
        ("../v1/src/x.c", "/tmp/v2/src/x.c", "src/x.c"),
        ("a/../../etc/passwd", "b/../../etc/passwd", "etc/passwd"),
        ("a/x 2024-01-01 10:00:00 +0100", "b/x 2024-01-01 10:00:00 +0100", "x"),
        ("a/x\t1970-01-01 00:00:00", "b/x\t1970-01-01 00:00:00", "x"),
    ],
)
def test_a_plain_diff_names_one_file_inside_the_root(old, new, path):
    ((file, _),) = files(PLAIN.replace(b"a/x", old.encode()).replace(b"b/x", new.encode()))
    assert (file.path, file.status) == (path, "modified")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b"Dear all\n", "holds no unified diff"),
        (PLAIN[:-3], "line 3 starts a hunk whose lines do not add up"),
        (PLAIN + b"+more\n", "line 3 starts a hunk whose lines do not add up"),
        (PLAIN + b"\n+more\n", "line 3 starts a hunk whose lines do not add up"),
        (PLAIN + PLAIN[16:], "out of order"),
        (PLAIN[16:], "belongs to no file"),
        (PLAIN[:16], "has no hunk"),
        (b"diff --git a/x b/x\nnew\xc2\xa0file mode 100644\n" + PLAIN, "damaged header.*no-break"),
        (b"Subject: Fix\n\n" + PLAIN + b"wrapped\n" + PLAIN[16:], "belongs to no file"),
        (PLAIN.replace(b"-1,2 +1,2", b"..."), "cannot be read"),
        (PLAIN.replace(b"-1,2", b"-999999999,2"), "past line"),
        (PLAIN + PLAIN, "do not follow each other"),
        (b"diff --cc x\n", "combined diff"),
        (b"*** a/x\n--- b/x\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n", "context diff"),
        (b"1c1\n< a\n---\n> b\n", "diff's plain format"),
        (PLAIN[:-8] + b"[-b-]{+c+}\n", "--word-diff"),
        (b"*** Begin Patch\n*** Update File: x\n@@\n-a\n+b\n*** End Patch\n", "apply_patch"),
        (b" x | 2 +-\n 1 file changed, 1 insertion(+)\n", "without their lines"),
        (gzip.compress(PLAIN, mtime=0), "compressed"),
        (b"From: a\nContent-Transfer-Encoding: quoted-printable\n\n" + PLAIN, "git mailinfo"),
        (b"\xff\xfeabc", "not UTF-8 or UTF-16"),
    ],
)
def test_a_broken_patch_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        parse_patch(data)


def test_a_patch_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PATCH_BYTES", 10)
    with pytest.raises(BadInput, match="over 10 bytes"):
        parse_patch(PLAIN)


@given(st.lists(FILES, min_size=2, max_size=4, unique=True), st.integers(0, 3))
def test_any_series_of_patches_leads_from_the_first_text_to_the_last(versions, context):
    series = b"".join(diff(old, new, context) for old, new in pairwise(versions))
    hunks = [hunk for section in parse_patch(series).sections for hunk in parse_hunks(section.body)]
    old, new = parse_text(versions[0]), parse_text(versions[-1])
    assert apply_hunks(old, hunks) == new
    for line in (line for hunk in hunks for line in hunk.lines):
        assert line.old is None or old.lines[line.old - 1] == line.text
        assert line.new is None or new.lines[line.new - 1] == line.text


ROWS = [*PATCH.encode().split(b"\n"), *PLAIN.split(b"\n")]
NOISE = st.sampled_from(
    [
        *ROWS,
        *(b"\\ No newline", b"--- /dev/null", b"+++ /dev/null", b"@@ -0,0 +1 @@", b"@@ -0 +0 @@"),
        *(b"new file mode 1", b"deleted file mode 1", b'diff --git "\\777" "', b"+++ ", b"\r"),
        *(b"From " + b"a" * 40, b"commit " + b"a" * 40, b"Subject: =?x?q?", b"Binary files differ"),
    ]
) | st.binary(max_size=8)


@given(st.lists(st.tuples(st.integers(0, len(ROWS)), st.integers(0, 2), NOISE), max_size=4))
def test_a_damaged_patch_is_read_soundly_or_refused(damage):
    rows = list(ROWS)
    for at, dropped, noise in damage:
        rows[at : at + dropped] = [noise]
    with suppress(BadInput):
        for file, hunks in files(b"\n".join(rows)):
            assert file.path
            assert file.added == sum(line.kind == "added" for h in hunks for line in h.lines)
            for hunk in hunks:
                assert sum(line.old is not None for line in hunk.lines) == hunk.old_count
                assert all(line.old != 0 and line.new != 0 for line in hunk.lines)


@pytest.mark.parametrize(
    "line",
    [
        b"commit " + b"a" * 40 + b" ()" * 1_000 + b"x",
        b"File " + b"x is a " * 300 + b"while file " * 150 + b"!",
        b"Files " + b"a and " * 100_000,
        b"=== renamed file '" + b"' => '" * 600 + b"x",
    ],
    ids=["commit", "kinds", "pair", "rename"],
)
def test_a_line_that_nearly_names_a_file_costs_no_more_than_another(line):
    started = time.process_time()
    assert len(files(line + b"\n" + PLAIN)) == 1
    assert time.process_time() - started < 1
