"""Random edits of text that is full of repeated lines."""

from itertools import count

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import ground
from reviewtool.anchors.tracker import follow
from tests.support.changes import make_change

REPEATED = ["", "}", "  }", "end"]
UNIQUE = None
stretches = st.lists(st.sampled_from([*REPEATED, UNIQUE]), max_size=6)


def spelled(stretch, numbers):
    return [f"call_number_{next(numbers)}()" if line is UNIQUE else line for line in stretch]


def change_of(**files):
    return make_change({path: ("base\n", "\n".join([*new, ""])) for path, new in files.items()})


def follow_range(origin, first, last, today):
    anchor = Anchor(file="a", from_line=first + 1, to_line=last + 1)
    grounded = ground(anchor, change_of(a=origin), picked=True)
    return follow(grounded.stamp, today, lambda _: grounded.snapshot)


@settings(max_examples=150)
@given(st.lists(stretches, min_size=1, max_size=6), st.data())
def test_a_card_that_is_not_outdated_sits_on_the_text_that_it_cited(blocks, data):
    numbers = count()
    blocks = [spelled(block, numbers) for block in blocks]
    origin = [line for block in blocks for line in block]
    pieces = st.lists(st.sampled_from([*blocks, ["new"], [""], ["}"]]), max_size=7)
    files = {path: [line for block in data.draw(pieces) for line in block] for path in "ab"}
    today = change_of(**files)
    for first in range(len(origin)):
        for last in range(first, min(first + 3, len(origin))):
            found = follow_range(origin, first, last, today)
            assert list(found.code) == origin[first : last + 1]
            if found.freshness != "outdated":
                assert files[found.file][found.from_line - 1 : found.to_line] == list(found.code)
                is_in_place = (found.file, found.from_line) == ("a", first + 1)
                assert (found.freshness == "current") == is_in_place


# Edits that add a line just like one they remove nearby cannot be told from smaller ones that
# touch other lines. So each edit here lies between lines of its own, and replaces with new text.
edits = st.one_of(
    st.tuples(stretches, st.just([])),
    st.tuples(st.just([]), stretches),
    st.tuples(stretches, st.lists(st.just(UNIQUE), max_size=4)),
)


@settings(max_examples=300)
@example([([], ([], [UNIQUE] * 4), []), (["end"], (["}", "}", "end"], []), ["end"])])
@given(st.lists(st.tuples(stretches, edits, stretches), min_size=1, max_size=3))
@pytest.mark.slow
def test_a_card_on_untouched_lines_is_never_outdated(sections):
    numbers = count()
    origin, edited, untouched = [], [], []
    for above, (removed, added), below in sections:
        for kept, gone, new in ((above, removed, added), ([*below, UNIQUE], [], [])):
            kept = spelled(kept, numbers)
            untouched.append(range(len(origin), len(origin) + len(kept)))
            origin += kept + spelled(gone, numbers)
            edited += kept + spelled(new, numbers)
    today = change_of(a=edited)
    for stretch in untouched:
        for first in stretch:
            for last in {first, stretch[-1]}:
                assert follow_range(origin, first, last, today).freshness != "outdated"
