import pytest
from markdown_it.parser_inline import ParserInline

from reviewtool.web.prose import prose, with_code


@pytest.mark.parametrize("unit", ["[", "![", "[[a]", "[a"])
def test_brackets_that_open_no_link_are_not_searched_again_and_again(unit, monkeypatch):
    steps, skip = [], ParserInline.skipToken
    monkeypatch.setattr(ParserInline, "skipToken", lambda *args: steps.append(1) or skip(*args))
    source = unit * 1_000 + "](a)"
    assert prose.__wrapped__(source).count("[") >= 997
    assert len(steps) < len(source)


@pytest.mark.parametrize("text", ["why", "`items[0]`", "a [b] c", r"a \] b", "two\nlines"])
def test_a_link_is_still_a_link(text):
    assert 'href="https://example.invalid"' in prose(f"[ see [{text}](https://example.invalid)")


def test_a_message_shows_its_commands_as_code_and_all_else_as_text():
    html = with_code("Run `git log <rev>` in *<b>*, not `there")
    assert html == "Run <code>git log &lt;rev&gt;</code> in *&lt;b&gt;*, not `there"
