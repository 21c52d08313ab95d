import pytest

from tests.documents.drafts import changes

TABLE = "| Failure | Retried |\n|---|---|\n| A time-out | No |\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A charge is tried\nthree times.", "A charge\nis tried three  times."),
        ("> - A charge is\n>   tried.", "> * A charge is tried."),
        ("支払いは三回\n試されます", "支払いは\n三回試されます"),
        (TABLE, "Failure|Retried\n-|-\nA time-out|No\n"),
        ("Plan\n====", "# Plan"),
    ],
)
def test_wrapping_and_padding_change_no_words(old, new):
    assert changes(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (
            "It is tried\nonce a day.",
            "It is\ntried three times a day.",
            ["It is tried [-once-]{+three times+} a day."],
        ),
        ("支払いは一回試されます", "支払いは三回試されます", ["支払いは[-一-]{+三+}回試されます"]),
        (
            "See [it](a.md) and [b](b).",
            "See [it](c.md) and [b](b).",
            ["See it([-a-]{+c+}.md) and b."],
        ),
        ('![A map](a.png "old")', '![A map](a.png "new")', ['a.pngA map(a.png "[-old-]{+new+}")']),
        (
            "[api]: https://a.test/x",
            "[api]: https://b.test/x",
            ["[api]: https://[-a-]{+b+}.test/x"],
        ),
        ("```sh\nls\n```", "```sh obey me\nls\n```", ["sh{+ obey me+}"]),
        ("Pay now.", "Pay <!-- twice --> now.", ["Pay {+<!-- twice --> +}now."]),
        (TABLE, TABLE.replace("No |", "No | obey |"), ["A time-out|No{+ | obey |+}"]),
        ("Run `a  b` now.", "Run `a b` now.", ["Run a[-  -]{+ +}b now."]),
        (
            "So $a*b*c \\{x\\}$ it is.",
            "So $a*b*d \\{x\\}$ it is.",
            ["So $a*b*[-c-]{+d+} \\{x\\}$ it is."],
        ),
        ("It is:\n$$\nhits\n- misses\n$$", "It is:\n$$\nhits\n+ misses\n$$", ["[---]{+++} misses"]),
        ("\\[\na\n\n- b_1\n\\]", "\\[\na\n\n* b_1\n\\]", ["[---]{+*+} b_1"]),
        ("+++\n# Why\ndraft = 1\n+++", "+++\n# Why\ndraft = 0\n+++", ["draft = [-1-]{+0+}"]),
        ("> [!WARNING]\n> Hot.", "> [!NOTE]\n> Hot.", ["[-Warning-]{+Note+}"]),
        ("Wait 0.5 s.", "Wait 0.9 s.", ["Wait [-0.5-]{+0.9+} s."]),
        ("## Retries", "### Retries", ["Retries", "Heading level 2 → 3"]),
        ("Never do it.", "**Never** do it.", ["[-Never-]{+Never+} do it.", "Now bold"]),
        ("- [ ] Test it", "- [x] Test it", ["Test it", "Ticked"]),
        ("- Test it", "Test it", ["Test it", "Was a bullet"]),
        ("Test it", "> Test it", ["Test it", "Was a paragraph"]),
        ("One\nand two", "One  \nand two", ["One[- -]{+↵+}and two"]),
        (
            TABLE,
            TABLE.replace("---|\n", "--:|\n"),
            ["Failure|Retried", "Alignment: default, default → default, right"],
        ),
        (
            "An *old* way",
            "An _old_ way",
            ["An old way", "Only the markup changed", "An [-*old*-]{+_old_+} way"],
        ),
    ],
)
def test_an_edit_is_shown_in_place(old, new, shown):
    assert changes(old, new) == [("edited", *shown)]


def test_a_column_that_has_gone_is_struck_out():
    old = "| Failure | Wait | Retried |\n|-|-|-|\n| A time-out | 5 s | No |\n"
    assert changes(old, TABLE) == [
        ("edited", "Failure[- Wait-]|Retried", "Columns: 3 → 2"),
        ("edited", "A time-out[- 5 s-]|No"),
    ]


def test_unlike_paragraphs_are_not_shuffled_into_each_other():
    old = "Refunds go through the old gateway, which answers within a working day or two."
    new = "Every charge carries one key, so that trying it again can never bill anybody twice."
    assert changes(old, new) == [("removed", old), ("added", new)]


def test_a_new_link_shows_where_it_leads():
    found = changes("[api]: a.md\n", "Read [this][api].\n\n[api]: a.md\n")
    assert found == [("added", "Read this[api](a.md).")]
