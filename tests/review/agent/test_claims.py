"""Places outside the change: an item's `see`, and the reviewer's comment on a peeked file."""

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.reviewer import comments
from tests.support import payments
from tests.support.payments import PAYMENT, choice, comment, quiz
from tests.support.scene import Scene

CALLER = "def buy(card):\n    receipt = charge(card, 100)\n    return receipt.id\n"
UNTOUCHED = {"file": "src/shop.py", "quote": "receipt.id"}
SUBMISSIONS = {
    "questions": lambda review, see, **how: submit_quiz(review, quiz(choice(see=see)), **how),
    "comments": lambda review, see, **how: submit_comments(review, [comment(see=see)], **how),
    "notes": lambda review, see, **how: submit_tour(
        review, {"summary": "S", "chapters": [{"title": "T", "notes": [comment(see=see)]}]}, **how
    ),
}


@pytest.fixture
def scene(repo):
    repo.commit({"src/shop.py": CALLER, ".env": "KEY=1\n"})
    return Scene.of(payments.write_change(repo))


@pytest.mark.parametrize("kind", SUBMISSIONS)
def test_each_further_place_is_grounded_by_itself(scene, kind):
    see = [
        UNTOUCHED,
        {"file": PAYMENT, "quote": "cents + 4"},
        {"file": "src/shop.py", "quote": "refund"},
        {"file": ".env", "quote": "KEY"},
    ]
    with pytest.raises(BadInput, match="see: ungrounded"):
        SUBMISSIONS[kind](scene.review, see, strict=True)
    with pytest.raises(BadInput, match="see: give at most 5, not 8"):
        SUBMISSIONS[kind](scene.review, see * 2)
    report = SUBMISSIONS[kind](scene.review, see)
    assert report[kind][0]["grounding"] == "ok"
    assert [(each["grounding"], each["from_line"]) for each in report["see"]] == [
        ("ok", 3),
        ("ok", 37),
        ("ungrounded", None),
        ("ungrounded", None),
    ]
    (card,) = scene.placement().cards.values()
    assert [scene.locator().follow(stamp).is_inline for stamp in card.item.see] == [
        True,
        True,
        False,
        False,
    ]


def test_the_main_anchor_of_the_agent_must_still_be_in_the_change(scene):
    report = submit_comments(scene.review, [{**UNTOUCHED, "body": "Here."}])
    assert report["comments"][0]["grounding"] == "ungrounded"


def test_a_comment_on_an_untouched_file_follows_it_into_the_change_and_out(scene, repo):
    def where():
        (entry,) = scene.status()["queue"]
        return entry["freshness"], entry["from_line"], entry["code"].strip()

    anchor = Anchor(file="src/shop.py", from_line=3)
    comments.add_comment(scene.review, scene.review.change(), anchor, "This breaks on None.")
    assert where() == ("current", 3, "return receipt.id")
    repo.write("src/shop.py", f"import os\n{CALLER}")
    assert where() == ("moved", 4, "return receipt.id")
    repo.write("src/shop.py", CALLER)
    assert where() == ("current", 3, "return receipt.id")
    with pytest.raises(BadInput, match="open to a peek"):
        comments.add_comment(
            scene.review, scene.review.change(), Anchor(file=".env", from_line=1), "?"
        )
