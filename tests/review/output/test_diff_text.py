from reviewtool.base import limits
from reviewtool.diff.change import FileDiff, Hunk, Line
from reviewtool.review.output.diff_text import numbered_diff
from tests.support.changes import make_change


def test_every_line_has_its_old_and_new_number():
    change = make_change({"b.py": ("a\nb\nc\n", "a\nx\ny\nc\n")}, renames={"b.py": "a.py"})
    assert numbered_diff(change.files).splitlines() == [
        "=== b.py (renamed from a.py, +2 -1)",
        "@@ -1,3 +1,4 @@",
        "   1    1   a",
        "   2      - b",
        "        2 + x",
        "        3 + y",
        "   3    4   c",
    ]


def test_no_path_or_line_can_steer_the_terminal_or_forge_a_row():
    change = make_change({"a\n=== b\x1b[2J": (None, "x\u202ey\rz\x07\u2028=== c\n")})
    header, _, row = numbered_diff(change.files).splitlines()
    assert header.startswith("=== a<U+000A>=== b<U+001B>[2J (added")
    assert row.endswith("+ x<U+202E>y<U+000D>z<U+0007><U+2028>=== c")


def test_a_change_of_line_ends_alone_is_visible():
    lines = [
        ("removed", 1, None, "a", "\r\n"),
        ("added", None, 1, "a"),
        ("added", None, 2, "b", ""),
    ]
    hunk = Hunk(1, 1, 1, 2, tuple(Line(*line) for line in lines))
    rows = numbered_diff([FileDiff("a", "modified", "", load_hunks=lambda: [hunk])]).splitlines()
    assert [row.strip() for row in rows[2:]] == [
        "1      - a<CRLF>",
        "1 + a",
        "2 + b",
        "\\ No newline at end of file",
    ]


def test_what_is_not_shown_is_said():
    long_line = "x" * (limits.SHOWN_LINE_CHARS + 7)
    listed = numbered_diff(make_change({"a.png": (b"1", b"2"), "b.js": (None, long_line)}).files)
    assert "=== a.png (modified, binary)" in listed and "x<7 more characters>\n" in listed
