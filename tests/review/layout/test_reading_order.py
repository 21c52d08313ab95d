from reviewtool.diff.change import Change
from reviewtool.review.layout.reading_order import reading_order
from reviewtool.review.layout.sections import settle_order
from reviewtool.review.reviewer import verdicts
from tests.support.changes import make_change
from tests.support.payments import choice

FEATURE = {
    "README.md": "Refunds.\n",
    "app/gateway.py": "def send_refund(order):\n    pass\n",
    "app/refunds.py": "def refund(order):\n    send_refund(order)\n",
    "app/views.py": "def cancel(order):\n    refund(order)\n",
    "pyproject.toml": "[project]\n",
    "tests/conftest.py": "import os\n",
    "tests/test_gateway.py": "assert True\n",
    "tests/test_money_back.py": "assert refund(1)\n",
    "vendor/lib.py": "x = 1\n",
}


def added(files):
    return {path: (None, text) for path, text in sorted(files.items())}


def order(files, settled=()):
    return [file.path for file in reading_order(make_change(added(files)), settled)]


def test_the_entry_point_leads_to_what_it_uses_with_each_test_beside_its_subject():
    assert order(FEATURE) == [
        *("app/views.py", "app/refunds.py", "tests/test_money_back.py"),
        *("app/gateway.py", "tests/test_gateway.py", "tests/conftest.py"),
        *("README.md", "pyproject.toml", "vendor/lib.py"),
    ]


def test_a_new_file_takes_its_place_among_settled_ones():
    settled = ["app/gateway.py", "app/views.py", "gone.py", "README.md"]
    files = {path: FEATURE[path] for path in FEATURE if path.startswith(("app", "README"))}
    assert order(files, settled) == [
        "app/gateway.py",
        "app/views.py",
        "app/refunds.py",
        "README.md",
    ]


def test_the_agents_numbers_outlast_an_edit_and_follow_the_order_by_path(scene):
    def numbers():
        (quiz,) = scene.status()["quizzes"]
        told = {question["id"]: question["number"] for question in quiz["questions"]}
        assert told == {card.item.id: card.number for card in scene.placement().questions}
        return told["z1:q1"], told["z1:q2"]

    review = scene.review
    review.files = added(FEATURE)
    paths = ("app/gateway.py", "app/views.py")
    scene.quiz(*(choice(file=path, from_line=1, to_line=1) for path in paths))
    settle_order(review.change(), review.store)
    assert numbers() == (2, 1)
    review.edit("    refund(order)", "    pass", "app/views.py")
    review.edit("    pass", "    cancel(order)", "app/gateway.py")
    assert reading_order(review.change())[0].path != "app/views.py"
    assert numbers() == (2, 1)
    verdicts.set_by_path(review, True)
    assert numbers() == (1, 2)


def test_an_equal_change_may_be_freed_while_the_order_is_looked_up(monkeypatch):
    files = {"b.py": "freed = 1\n", "a.md": "Freed.\n"}
    held = [make_change(added(files))]
    reading_order(held[0])
    hash_of, steps = Change.__hash__, iter([lambda: None, held.clear])

    def hash_while_another_thread_runs(change):
        next(steps, lambda: None)()
        return hash_of(change)

    monkeypatch.setattr(Change, "__hash__", hash_while_another_thread_runs)
    assert order(files) == ["b.py", "a.md"]
