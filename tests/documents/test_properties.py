"""Documents put together at random, from every construct and from broken pieces of them."""

import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtool.documents.blocks import blocks_of, front_matter
from reviewtool.documents.markings import marked, renumbered
from reviewtool.documents.parser import Work, block_tokens
from reviewtool.documents.words import words_of
from tests.documents.drafts import compare

# Each @ becomes a word that stands nowhere else.
PREFIXES = ["", "", "", "- ", "1. ", "> ", "  ", "    ", "\t", "- [ ] ", "# ", "[^@]: ", "> - "]
PIECES = [
    *("@", " @ ", "*@*", "**@", "`@`", "~~@~~", "\\@", "&amp;", "  ", "\u200b", "\xa0", "\r", "語"),
    *("[@](@)", '[@](@ "@")', "![@](@ '@')", "[@][r]", "[r]", "[![@](@)](@)", "[](@)", "[^n]"),
    *("<!-- @ -->", "<!--", "-->", '<b id="@">', "<div>", "<http://@.test>", "www.@.test"),
    *("$@$", "$$", "$", "<img src=@>"),
    *("[", "]", "(", ")", "|", "| @ | @ |", "\\|", "![[@](@)](@)", "[@](javascript:@)"),
]
WHOLE_LINES = [
    *("", "", "```", "```@ @", "```mermaid @", "~~~", "---", "--- @", "===", "...", "|-|-|"),
    *("+++", "$$", "$$", "$$@", "\\[", "\\]", "\\begin{a}", "\\end{a}", "+ @"),
    *(
        "# @",
        "# @",
        "-",
        ">",
        "| @ | @ |\n|-|-|",
        "[r]: @",
        '[@]: @ "@"',
        "[^n]: @",
        "> [!NOTE]",
        "<script>",
    ),
]
pieces = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
line = st.tuples(st.sampled_from(PREFIXES), pieces | st.sampled_from(WHOLE_LINES)).map("".join)
lines = st.lists(line | st.sampled_from(WHOLE_LINES), max_size=10)
WORD = re.compile(r"w\d+x")
many = settings(max_examples=150, deadline=None, derandomize=True)


def filled(templates, start=0):
    numbers = iter(range(start, start + 1_000))
    return [re.sub("@", lambda _: f"w{next(numbers)}x", each) for each in templates]


@st.composite
def two_drafts(draw):
    def reworded(word):
        return draw(st.sampled_from([word[0], word[0], word[0].replace("w", "w9000")]))

    old = filled(draw(lines))
    new = [WORD.sub(reworded, each) for each in old]
    start, size = draw(st.integers(0, len(old))), draw(st.integers(0, 2))
    new[start : start + size] = filled(draw(lines)[:2], 1_000)
    return "\n".join(old), "\n".join(new)


def marked_text(comparison):
    """What the page sets apart as old, and as new."""
    shown = {"del": "", "ins": ""}
    for entry in comparison.entries:
        marks = marked(comparison, entry)
        whole = {"added": "ins", "removed": "del"}.get(entry.state)
        for cell in (*marks.cells, marks.markup):
            for word in cell:
                if word.role != "image" and (mark := whole or word.mark):
                    shown[mark] += word.text
        if entry.state != "kept":
            shown[whole or "ins"] += " ".join(each.marker for each in entry.block.nesting)
        if entry.state == "edited":
            former = [each.written for each in renumbered(entry.was, entry.block).values()]
            shown["del"] += " ".join(former + marks.notes)
    return shown


@many
@given(two_drafts())
def test_every_change_of_words_is_visible(drafts):
    old, new = (set(WORD.findall(each)) for each in drafts)
    shown = marked_text(compare(*drafts))
    assert new - old <= set(WORD.findall(shown["ins"]))
    assert old - new <= set(WORD.findall(shown["del"]))


@many
@given(lines)
def test_every_line_belongs_to_one_block_and_every_word_stands_where_it_says(templates):
    comparison = compare("", "\n".join(filled(templates)))
    draft = comparison.drafts["new"]
    opening = front_matter(draft.lines)
    skipped = opening[-1].last if opening else 0
    rest = ("",) * skipped + draft.lines[skipped:]
    whole, definitions, _ = block_tokens(rest, 0, Work.allowed_for(100))
    assert draft.blocks == [*opening, *blocks_of(whole, rest)], "parsing by sections changed it"
    assert draft.definitions.links.keys() == definitions.links.keys()
    inside = Counter(n for block in draft.blocks for n in range(block.first, block.last + 1))
    for number, source in enumerate(draft.lines, 1):
        # Only a line that holds nothing but the marks of its containers lies between blocks.
        is_bare = not source.strip(" \t>-1.") or re.fullmatch(r"\[\^\w+\]:[ >-]*", source.strip())
        assert inside[number] == 1 or (not inside[number] and is_bare), number
        if draft.blocks:
            block = comparison.entries[comparison.index_at("new", number)].block
            first, last = comparison.reach("new", block)
            assert first <= number <= last
            assert block.first <= number <= block.last or not inside[number]
    for block in draft.blocks:
        for word in (word for cell in words_of(draft, block) for word in cell):
            if word.at and WORD.fullmatch(word.text):
                assert draft.lines[word.at[0] - 1].startswith(word.text, word.at[1])
