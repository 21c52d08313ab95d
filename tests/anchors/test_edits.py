import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reviewtool.anchors.edits import EditLocation, locate_edit
from reviewtool.diff.change import Text


def located(origin, proposed, today):
    """Each word is a line, and brackets mark the cited ones."""
    above, cited, below = (part.split() for part in origin.replace("]", "[").split("["))
    first, last = len(above) + 1, len(above) + len(cited)
    text = Text((*above, *cited, *below))
    edit = locate_edit(text, first, last, proposed.split(), Text(tuple(today.split())))
    return edit.state, edit.from_line, edit.to_line


NEITHER = ("neither", None, None)


@pytest.mark.parametrize(
    ("origin", "proposed", "today", "expected"),
    [
        ("a [x] b", "p q", "a x b", ("original", 2, 2)),
        ("a [x] b", "p q", "m a p q b n", ("proposed", 3, 4)),
        ("a [x] b", "p q", "a p b", NEITHER),
        ("a [x] b", "p", "A p B", ("proposed", 2, 2)),
        ("a [x] b", "p", "A1 A2 x B", ("original", 3, 3)),
        ("a [x] b", "p", "a m p n b", ("proposed", 3, 3)),
        ("a [x] b", "p q", "a x p q b", ("original", 2, 2)),
        ("a [x] b c d e f", "p", "c d e f a p b", ("proposed", 6, 6)),
    ],
)
def test_a_replacement_is_found_among_other_edits(origin, proposed, today, expected):
    assert located(origin, proposed, today) == expected


@pytest.mark.parametrize(
    ("origin", "proposed", "today", "expected"),
    [
        ("a [x] b p", "p", "m a x b p", ("original", 3, 3)),
        ("a [x] b p", "p", "a z b p", NEITHER),
        ("a [x] b c", "p", "a z b c p", NEITHER),
        ("a [x] b x", "p", "m a p b x", ("proposed", 3, 3)),
        ("a [x] b x", "p", "a z b x", NEITHER),
        ("a [x] b x", "p", "a x b p", ("original", 2, 2)),
        ("a [x] x b", "p", "m a p x b", ("proposed", 3, 3)),
        ("a [x] x b", "p", "a x p b", ("original", 2, 2)),
        ("a [x] b x c", "", "a x b c", ("original", 2, 2)),
    ],
)
def test_the_same_text_elsewhere_does_not_count(origin, proposed, today, expected):
    assert located(origin, proposed, today) == expected


@pytest.mark.parametrize(
    ("origin", "today", "expected"),
    [
        ("a [x y] b", "m a b", ("proposed", 2, 2)),
        ("[x] b", "b", ("proposed", 1, 1)),
        ("[x]", "", ("proposed", None, None)),
        ("a [x] b", "a B1 B2", ("proposed", 1, 1)),
        ("a [x] b", "A b", ("proposed", 1, 1)),
        ("m a [x] b n", "m A B n", ("proposed", 1, 1)),
        ("a [x] x b", "a x B", ("proposed", 1, 1)),
        ("a [x] b", "A x B", ("original", 2, 2)),
        ("a [x] b", "a x", ("original", 2, 2)),
        ("a [x] b c d", "a b c d x", ("proposed", 1, 1)),
        ("a [x] b", "a z b", NEITHER),
        ("a [x y] b", "a y b", NEITHER),
        ("a [x y] b", "a y B", NEITHER),
        ("a [retry(3)] b", "a retry(4) B", NEITHER),
    ],
)
def test_a_deletion_is_made_when_nothing_of_its_lines_is_left(origin, today, expected):
    assert located(origin, "", today) == expected


@pytest.mark.parametrize(
    ("origin", "proposed", "today", "expected"),
    [
        ("a [x] b", "x n", "m a x b", ("original", 3, 3)),
        ("a [x] b", "x n", "m a x n b", ("proposed", 3, 4)),
        ("a [x] b", "n x", "A n x B", ("proposed", 2, 3)),
        ("a [x] b", "x n", "a x m b", ("original", 2, 2)),
        ("a [x] b", "x retry(3)", "a x retry(4) b", NEITHER),
        ("a [x] n b", "x n", "a x n B", ("original", 2, 2)),
        ("a [x] n b", "x n", "a x n n B", ("proposed", 2, 3)),
        ("a [x y] b", "x", "m a x y b", ("original", 3, 4)),
        ("a [x y] b", "x", "a x y B", ("original", 2, 3)),
        ("a [x y] b", "x", "A x B", ("proposed", 2, 2)),
        ("a [x y] b", "x", "a x z b", NEITHER),
    ],
)
def test_a_text_that_holds_the_other_is_told_from_it(origin, proposed, today, expected):
    assert located(origin, proposed, today) == expected


def test_lines_that_the_origin_lacks_are_neither():
    assert locate_edit(Text(("a",)), 2, 2, ["p"], Text(("a", "p"))) == EditLocation("neither")


stretches = st.lists(st.sampled_from(["", "}", "x", "y"]), max_size=4)


@settings(max_examples=300)
@given(stretches, stretches.filter(bool), stretches, stretches, st.booleans())
def test_edits_elsewhere_never_hide_which_text_stands(above, original, below, proposed, is_made):
    assume(original != proposed)
    origin = Text(("one", "top", *above, *original, *below, "bottom", "two"))
    standing = proposed if is_made else original
    today = Text(("1", "2", "top", *above, *standing, *below, "bottom"))
    edit = locate_edit(origin, len(above) + 3, len(above) + len(original) + 2, proposed, today)
    assert edit.state == ("proposed" if is_made else "original")
    if standing:
        assert list(today.lines[edit.from_line - 1 : edit.to_line]) == standing
