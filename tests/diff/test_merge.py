from hypothesis import given
from hypothesis import strategies as st

from reviewtool.diff.merge import rebased

BASE = tuple(f"line {n}" for n in range(12))
EDITS = st.dictionaries(st.integers(0, 11), st.integers(0, 3), max_size=5)


def edited(edits, mark):
    """Replaces each of these lines with so many new ones."""
    pieces = (
        [f"{mark} {n}.{k}" for k in range(edits[n])] if n in edits else [line]
        for n, line in enumerate(BASE)
    )
    return tuple(line for piece in pieces for line in piece)


@given(EDITS, EDITS)
def test_the_own_edits_all_stay_and_so_do_the_bases_that_touch_none(own, theirs):
    merged = rebased(BASE, edited(own, "own"), edited(theirs, "their"))
    assert [x for x in merged if "own" in x] == [x for x in edited(own, "own") if "own" in x]
    assert not {BASE[n] for n in own} & set(merged)
    if not own.keys() & theirs.keys():
        assert set(merged) == (set(edited(own, "own")) | set(edited(theirs, "their"))) - {
            BASE[n] for n in [*own, *theirs]
        }


def test_a_conflict_keeps_the_own_side():
    assert rebased("abc", "aXc", "aYcd") == tuple("aXcd")
    assert rebased("ab", "aXb", "aYb") == tuple("aXb")
