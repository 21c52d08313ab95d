import base64
import json
from random import Random

import pytest

from reviewtool.base.limits import SHOWN_LINE_CHARS
from reviewtool.diff.change import Line
from reviewtool.diff.cuts import Cut, cuts_in
from reviewtool.diff.words import changed_words

LONG_LINES = {
    "script": lambda r, n: "".join(f"function f{r.randrange(99)}(a){{return a}};" for _ in n),
    "json": lambda r, n: json.dumps([{"id": i, "price": r.randrange(9)} for i in n]),
    "base64": lambda r, n: base64.b64encode(r.randbytes(20 * len(n))).decode(),
    "hex": lambda r, n: r.randbytes(12 * len(n)).hex(),
    "chinese": lambda r, n: "".join(r.choices("支付会重试三次然后失败。", k=25 * len(n))),
}


def shown(old, new):
    """Each line as it is cut, with its notes in angle brackets."""
    changes = changed_words([Line("removed", 1, None, old), Line("added", None, 1, new)])
    lines = [old, new]
    for index, text in enumerate(lines):
        for cut in reversed(cuts_in(text, changes.get(index, ()))):
            lines[index] = f"{lines[index][: cut.start]}<{cut.note}>{lines[index][cut.end :]}"
    return lines


@pytest.mark.parametrize("kind", LONG_LINES)
@pytest.mark.parametrize("seed", range(8))
def test_every_edit_to_a_long_line_is_kept_by_the_cut(kind, seed):
    random = Random(seed)
    old = new = LONG_LINES[kind](random, range(random.choice([300, 1_000, 8_000])))
    edits = []
    for at in sorted(random.sample(range(50, len(old) - 50, 50), random.randint(1, 5)))[::-1]:
        size, put = random.choice([(0, f"NEW{at}"), (9, f"NEW{at}"), (9, "")])
        new = new[:at] + put + new[at + size :]
        edits.append((old[at - 5 : at + size + 5], old[at - 5 : at] + put + old[at + size :][:5]))
    before, after = shown(old, new)
    assert all(was in before and now in after for was, now in edits)
    assert max(len(before), len(after)) < 2 * SHOWN_LINE_CHARS


def test_a_cut_says_unchanged_only_where_nothing_changed():
    old = " ".join(f"word{n}" for n in range(9_000))
    _, one = shown(old, old.replace("word7000 ", "other "))
    assert one.count("unchanged characters>") == 2 and "more characters" not in one
    _, many = shown(old, old.replace("00 ", "00! "))
    assert "word100! " in many and many.endswith("more characters>")


def test_a_new_line_keeps_its_start_and_what_a_card_cites():
    assert cuts_in("x" * 20_000, [], [(9_000, 9_010)]) == [
        Cut(5_000, 8_940, "3,940 more characters"),
        Cut(9_070, 20_000, "10,930 more characters"),
    ]
