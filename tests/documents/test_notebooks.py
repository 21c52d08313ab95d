import pytest

from reviewtool.documents import Unrenderable
from reviewtool.documents.drafts import draft_of
from tests.documents.drafts import text
from tests.support.notebooks import code_cell, study, written


def blocks(source):
    return draft_of(text(source), is_notebook=True).blocks


@pytest.mark.parametrize("style", ["jupyter", "strings", "one line"])
def test_code_comes_before_its_output_and_each_block_stands_at_its_line(style):
    source = written(study(plots=0), style)
    assert [(block.kind, block.text) for block in blocks(source)][:7] == [
        ("heading", "Late orders"),
        ("paragraph", 'An order is "late" after $d_i > 3$ days.'),
        ("fence", "code"),
        ("code", "limit = 0.5"),
        ("code", 'print("late:", share(limit))'),
        ("output", "late: 4.0"),
        ("output", "ok"),
    ]
    for block in blocks(source)[:7]:
        if block.kind != "fence":
            assert block.text.replace('"', '\\"') in source.split("\n")[block.first - 1]


def test_strings_are_joined_wherever_they_were_cut():
    cell = {**code_cell(""), "source": ["a = ", "1\nb", "", " = 2\r\n", "\n", "\ud800"]}
    found = [(each.first, each.text) for each in blocks(written({"cells": [cell]}))[1:]]
    assert found == [(9, "a = 1"), (10, "b = 2"), (13, ""), (14, "?")]


def test_a_traceback_loses_its_colours_and_a_huge_output_is_summed_up():
    error = {"output_type": "error", "traceback": ["\x1b[0;31mKeyError\x1b[0m", "in\ncell"]}
    log = {"output_type": "stream", "text": ["step\n"] * 30_000}
    found = [each.text for each in blocks(written({"cells": [code_cell("", error, log)]}))]
    assert found[1:5] == ["KeyError", "in", "cell", "step"] and len(found) == 505
    assert "150,000 characters in all" in found[-1]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('{"cells": [', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"worksheets": []}', "no list of cells"),
        ('{"cells": [{"cell_type": "code", "source": 3}]}', "no type or no source"),
        ('{"cells": [{"cell_type": "code", "source": "a", "source": "b"}]}', "stands twice"),
        (written({"cells": [code_cell("a\n" * 20_001)]}), "more than 20,000 lines"),
    ],
    ids=range(6),
)
def test_what_is_no_notebook_is_refused_with_its_reason(source, reason):
    with pytest.raises(Unrenderable, match=reason):
        blocks(source)
