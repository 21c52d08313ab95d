from types import SimpleNamespace

import pytest

from reviewtool.llm.briefing import brief
from tests.support.moved_code import change_of, function

PAY = function("pay", 20)
OLD = [*PAY[:9], '    pay_step_9 = compute("hunter2")', *PAY[10:]]


NO_STORE = SimpleNamespace(places=SimpleNamespace(data=None))
NO_RUNS = SimpleNamespace(read=list)


def shown(origin, old=OLD, **options):
    change = change_of({origin: (old, None), "b.py": (None, PAY)})
    review = SimpleNamespace(change=lambda: change, commits=list, store=NO_STORE, runs=NO_RUNS)
    return brief(review, 50_000, **options).sections["diff"]


def test_moved_code_is_folded():
    assert "moved from a.py" in shown("a.py") and "pay_step_3 " not in shown("a.py")


@pytest.mark.parametrize(
    ("origin", "old"), [(".env", OLD), ("a.py", [*OLD, "-----BEGIN RSA PRIVATE" + " KEY-----"])]
)
def test_a_move_shows_nothing_of_a_file_that_is_withheld(origin, old):
    assert "hunter2" not in shown(origin, old) and "pay_step_3 " in shown(origin, old)


def test_a_file_that_is_shown_alone_is_written_out():
    diff = shown("a.py", focus="b.py", only=True)
    assert "hunter2" not in diff and "pay_step_3 " in diff
