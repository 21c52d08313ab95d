"""A fold, a cut or a rendered view never hides a change: random edits, as the page draws them."""

import json
import re
from html import unescape
from random import Random

import pytest

from reviewtool.web.dom_ids import file_id
from tests.diff.test_cuts import LONG_LINES
from tests.support.notebooks import NOTEBOOK, study, written
from tests.support.plans import PLAN, SECOND_DRAFT

GUIDE = f"""+++
title = "Scoring"
# hidden until May
+++

<p align="center"><img src="logo.png"
  alt="Our logo"></p>

The score is $h_i * w_i - m_i * v_i$, or in full:
$$
score = hits
- misses
$$

1. Run `score  --all` and read [the table](#rates "Rates").
   * Twice, if it *fails* &amp; says \\*why\\*.

Rates
-----

    indented = code

***

[api]: https://a.test/api

{SECOND_DRAFT}"""
WORD = "QZQ"
SIGNS = [*"+-*_`$#>|\\[]()!~:.=<&1 \t\n", "  ", "\n\n", "\u200b"]
_MARK = re.compile(
    r'<ins>|<del>|data-state="(?:added|edited|removed)"|class="[^"]*\bword\b| changed</code>'
)
_NOTE = re.compile("No words changed|Source also shows")


def edited(random, text):
    """With a word or a sign put in, or something taken out, replaced or repeated."""
    at = random.randrange(len(text))
    put, size = random.choice(
        [
            (WORD, 0),
            (f" {WORD} ", random.randrange(9)),
            (random.choice(SIGNS), random.randrange(2)),
            ("", random.choice([1, 1, 4, 60])),
            (text[at : at + 30], 0),
        ]
    )
    return text[:at] + put + text[at + size :]


def words_in(html):
    return unescape(re.sub("<del>.*?</del>|<[^>]*>", "", html, flags=re.DOTALL))


def fully_opened(page, path):
    """After a tap on every fold, and on those that come out of them."""
    ranges = []
    while True:
        fields = {"from": [], "to": [], "old_from": [], "old_to": []}
        for first, last, side in ranges:
            prefix = "old_" if side == "old" else ""
            fields[f"{prefix}from"].append(first)
            fields[f"{prefix}to"].append(last)
        html = page.get("/ui/file", file=file_id(path), part=[*range(9)], **fields).text
        buttons = re.findall(r'data-open="(\d+)-(\d+)"(?:\s+data-side="(\w+)")?', html)
        if not buttons:
            return html
        assert not set(buttons) & set(ranges), "a fold did not open"
        ranges += buttons


def essence(source):
    """What is left without the spacing, and the signs that only say how a block is drawn."""
    return re.sub(r"[\s*|=#>~`:-]", "", source)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_an_edit_to_markdown_is_marked_and_its_words_are_in_the_open(page, seed):
    random = Random(seed)
    for _ in range(12):
        new = edited(random, GUIDE)
        page.review.files[PLAN] = GUIDE, new
        if new.rstrip("\n") == GUIDE.rstrip("\n"):
            continue
        page.live._adopt(page.review.change())
        html = page.whole_file(PLAN)
        assert _MARK.search(html) or (_NOTE.search(html) and essence(new) == essence(GUIDE)), new
        assert (WORD in words_in(html)) == (WORD in new), new


def strings_in(value):
    """Each string of a notebook, as its holder and its key."""
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(each, dict | list):
            yield from strings_in(each)
        elif isinstance(each, str) and key not in ("output_type", "image/png"):
            yield value, key


@pytest.mark.parametrize("style", ["jupyter", "strings", "one line"])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_an_edit_to_a_notebook_is_marked_and_can_be_reached(page, seed, style):
    random = Random(seed)
    for _ in range(8):
        old, new = study(plots=7), study(plots=7, run=random.choice([1, 1, 2]))
        holder, key = random.choice(list(strings_in(new)))
        holder[key] = edited(random, holder[key])
        if new == old:
            continue
        page.review.files[NOTEBOOK] = written(old, style), written(new, style)
        page.live._adopt(page.review.change())
        html = page.whole_file(NOTEBOOK)
        assert "base64" not in html
        is_spacing = essence(json.dumps(new).replace("\\n", "").replace("\\t", "")) == essence(
            json.dumps(old).replace("\\n", "")
        )
        assert _MARK.search(html) or (_NOTE.search(html) and is_spacing), holder[key]
        if any(WORD in "".join(cell["source"]) for cell in new["cells"]):
            assert WORD in words_in(html)
        assert (WORD in words_in(fully_opened(page, NOTEBOOK))) == (WORD in holder[key])


@pytest.mark.parametrize("kind", LONG_LINES)
@pytest.mark.slow
def test_an_edit_to_a_long_line_is_marked_and_the_line_can_be_read_whole(page, kind):
    random = Random(kind)
    for _ in range(6):
        old = LONG_LINES[kind](random, range(600))
        if (new := edited(random, old)) == old or "\n" in new:
            continue
        page.review.files["data.txt"] = f"{old}\n", f"{new}\n"
        page.live._adopt(page.review.change())
        html = page.whole_file("data.txt")
        assert _MARK.search(html) and (WORD in words_in(html)) == (WORD in new)
        assert new.replace("\u200b", "\ufffd") in words_in(fully_opened(page, "data.txt"))
