"""A file starts folded only if there is nothing to find in it."""

import pytest

from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from tests.support.moved_code import function
from tests.web.page import Page

HARMLESS, MATTERS = "Only white space changed.", "Only white space changed, but it may matter here."


@pytest.fixture
def head_of(repo):
    def head_of(before, after, comments=()):
        """Whether the first file is folded, and what is said of its white space."""
        repo.commit(before)
        for path, content in after.items():
            (repo.root / path).unlink() if content is None else repo.write(path, content)
        review = open_review(repo.root, TargetOptions()).review
        if comments:
            submit_comments(review, comments)
        html = Page(review).whole_file(next(iter(before)))
        said = [words for words in (HARMLESS, MATTERS) if words in html.partition("file-body")[0]]
        return "data-folded" in html, *said

    return head_of


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("a.js", "if (a) {\n  f(1,2)\n}\n", "if (a) {\n\tf(1, 2)\n\n}", (True, HARMLESS)),
        ("a.py", "a = 1\r\nb = 2\r\n", "a = 1\nb = 2\n", (True, HARMLESS)),
        ("a.py", "#!/bin/python\nb = 2\n", "#!/bin/python\r\nb = 2\r\n", (False, MATTERS)),
        ("a.py", "if a:\n  f()\n  g()\n", "if a:\n  f()\ng()\n", (False, MATTERS)),
        ("a.py", "a = 'x y'\n", "a = 'x  y'\n", (False, MATTERS)),
        ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n", (False, MATTERS)),
        ("Makefile", "a:\n\tb\n", "a:\n    b\n", (False, MATTERS)),
        ("a.js", "f(1,2)\n", "f(1, 3)\n", (False,)),
        ("a.js", "f()\ng()\n", "g()\nf()\n", (False,)),
        ("a.js", "f()\n", "\ufefff() \n", (False,)),
    ],
)
@pytest.mark.slow
def test_white_space_alone_is_said_and_folded_only_where_it_means_nothing(
    head_of, path, old, new, expected
):
    assert head_of({path: old.encode()}, {path: new.encode()}) == expected


def test_a_card_opens_a_file_that_was_only_reformatted(head_of):
    card = {"file": "a.js", "from_line": 1, "body": "Why?"}
    assert head_of({"a.js": "f(1,2)\n"}, {"a.js": "f(1, 2)\n"}, [card]) == (False, HARMLESS)


PAY, VOID = ("\n".join((*function(name), "", "")) for name in ("pay", "void"))


@pytest.mark.parametrize(
    ("between", "arrives", "is_folded"),
    [("", True, True), ("install_guard(app)\n\n", True, False), ("install_guard()\n", False, True)],
    ids=["all moved", "a line was lost", "nothing moved"],
)
def test_a_deleted_file_is_open_if_it_was_split_and_lost_a_line(
    head_of, between, arrives, is_folded
):
    pieces = {"pay.py": PAY + "a = 1\n" * 99, "void.py": VOID + "b = 1\n" * 99} if arrives else {}
    assert head_of({"all.py": PAY + between + VOID}, {"all.py": None, **pieces}) == (is_folded,)
