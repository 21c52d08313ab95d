import pytest

from reviewtool.base import limits
from reviewtool.documents import Unrenderable, drafts
from reviewtool.documents.drafts import draft_of
from reviewtool.documents.sections import line_of, sections
from reviewtool.documents.words import words_of
from tests.documents.drafts import compare, text

PLAN = """---
status: draft
---
# Retries

A charge is tried
three times.

1. [x] Add the loop
   - and its test
1.

| Failure | Retried |
|---|--:|
| Time-out | Yes |

> [!WARNING]
> It may charge twice.[^key]

```python
retry()
```

<!-- unseen -->

[^key]: Unless the key is kept.

[api]: docs/api.md
"""


def test_each_block_knows_its_lines():
    blocks = draft_of(text(PLAN)).blocks
    assert [(block.kind, block.first, block.last) for block in blocks] == [
        *(("fence", 1, 1), ("code", 2, 3), ("heading", 4, 4), ("paragraph", 6, 7)),
        *(("paragraph", 9, 9), ("paragraph", 10, 10), ("paragraph", 11, 11)),
        *(("header", 13, 14), ("row", 15, 15), ("alert", 17, 17), ("paragraph", 18, 18)),
        *(("fence", 20, 20), ("code", 21, 22), ("html", 24, 24)),
        *(("paragraph", 26, 26), ("definition", 28, 28)),
    ]
    markers = [[(each.marker, each.ticked) for each in block.nesting] for block in blocks[4:7]]
    assert markers == [[("1.", True)], [("", None), ("•", None)], [("2.", None)]]


def test_a_word_knows_its_column_past_markers_and_targets():
    draft = draft_of(text("> 1. [x] 1 x [docs](docs) docs\n>    **x** &amp; y"))
    [words] = words_of(draft, draft.blocks[0])
    places = [(word.text, *word.at) for word in words if word.role == "text" and word.text != " "]
    assert places == [
        *(("1", 1, 9), ("x", 1, 11), ("docs", 1, 14), ("docs", 1, 26)),
        *(("x", 2, 7), ("&", 2, 11), ("y", 2, 17)),
    ]


def test_headings_are_found_by_the_names_that_github_gives_them():
    comparison = compare("# A\n\nsame\n", "# A\n\nsame\n\n## What's `new`?\n\n## A\n")
    found = [(each.slug, each.changed) for each in sections(comparison)]
    assert found == [("a", False), ("whats-new", True), ("a-1", True)]
    assert (line_of(comparison, "A-1"), line_of(comparison, "none")) == (7, None)


def test_a_second_draft_costs_only_the_section_that_was_edited(monkeypatch):
    first = "".join(f"# Part {n}\n\n```sh\n# no heading\n```\n\nText {n}.\n" for n in range(700))
    draft_of(text(first))
    parsed, parse = [], drafts.block_tokens
    monkeypatch.setattr(drafts, "block_tokens", lambda *a: parsed.extend(a[0]) or parse(*a))
    assert len(draft_of(text(first.replace("Text 7.", "More\ntext."))).blocks) == 2_800
    assert 0 < len(parsed) < 30


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("[" * 49_990, "more than 20,000 characters"),
        ("[^" * 9_000, "too many brackets"),
        (">" * 5_000 + " deep", "nested too deeply"),
        ("".join("  " * depth + "- a\n" for depth in range(200)), "nested too deeply"),
        ("> ```\nlazy\n" * 5_000, "nested too deeply"),
        ("a\n\n" * limits.DOCUMENT_LINES, "more than 20,000 lines"),
        (("|a" * 90 + "\n" + "|-" * 90 + "\n" + "a\n" * 700 + "\n") * 25, "table cells"),
        ("|a" * 101 + "\n" + "|-" * 101, "more than 100 columns"),
    ],
    ids=range(8),
)
def test_a_hostile_document_is_refused_with_its_reason(source, reason):
    with pytest.raises(Unrenderable, match=reason):
        compare("", source)
