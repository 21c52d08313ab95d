import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtool.review.agent import replies
from reviewtool.review.agent.shown import show
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.layout.coverage import questions_by_file, uncovered_leads
from reviewtool.review.layout.placement import Slot, place
from reviewtool.review.output.table import summary
from reviewtool.review.reviewer import requests
from reviewtool.review.state.replay import Replay
from tests.support.payments import NOTES, PAYMENT, choice, comment
from tests.support.scene import MemoryReview, Scene

OLD = [f"line {number}" for number in range(1, 21)]
NO_LINES = {"from_line": None, "to_line": None}

edits = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 3), st.integers(0, 3)), max_size=3)
paths = st.sampled_from(["a.py", "b.py", "a.py", "b.py", "README.md", "missing.py"])
anchors = st.one_of(
    st.builds(
        lambda file, side, line, more: {
            "file": file,
            "side": side,
            "from_line": line,
            "to_line": line + more,
        },
        paths,
        st.sampled_from(["old", "new"]),
        st.integers(1, 22),
        st.integers(0, 2),
    ),
    st.builds(
        lambda file, side, number: {"file": file, "side": side, "quote": f"line {number};"},
        paths,
        st.sampled_from(["old", "new"]),
        st.integers(1, 20),
    ),
    st.fixed_dictionaries({"kind": st.sampled_from(["file", "region"]), "file": st.none() | paths}),
)


def edited(lines, steps, label):
    lines = list(lines)
    for step, (at, removed, added) in enumerate(steps):
        lines[at : at + removed] = [f"{label} {step}.{each}" for each in range(added)]
    return lines


def text(lines):
    return "".join(f"{line};\n" for line in lines)


def page(change, files):
    """Every place that a card can sit, top to bottom, with all folds open."""
    rows = [[Slot()]]
    for file in files:
        rows.append([Slot(file.path)])
        changed = [line for hunk in file.hunks for line in hunk.lines if line.kind != "context"]
        removed, added = {line.old for line in changed}, {line.new for line in changed}
        old = new = 1
        while old <= len(OLD) or new <= len(change.text(file, "new").lines):
            sides = ["old"] if old in removed else ["new"] if new in added else ["old", "new"]
            rows.append([Slot(file.path, side, old if side == "old" else new) for side in sides])
            old, new = old + ("old" in sides), new + ("new" in sides)
    return {slot: index for index, row in enumerate(rows) for slot in row}


@pytest.mark.slow
@settings(max_examples=60)
@given(edits, edits, st.lists(anchors, min_size=1, max_size=10), st.lists(anchors, max_size=4))
def test_every_annotation_is_placed_once_and_numbered_in_page_order(
    tmp_path_factory, first, later, questions, comments
):
    scene = Scene(MemoryReview(tmp_path_factory.mktemp("review")))
    new = edited(OLD, [*first, (9, 1, 2)], "first")
    scene.review.files = {path: (text(OLD), text(new)) for path in ("a.py", "b.py")}
    report = scene.quiz(*(choice(**NO_LINES | anchor) for anchor in questions))["questions"]
    if comments:
        given = [comment(**NO_LINES | anchor) for anchor in comments]
        report += submit_comments(scene.review, given)["comments"]
    scene.review.files["a.py"] = text(OLD), text(edited(new, later, "later"))

    placement = scene.placement()
    shown = [card.item.id for cards in placement.by_file.values() for card in cards]
    assert sorted(shown) == sorted(each["id"] for each in report)
    rows = page(placement.change, placement.files)
    order = [rows[card.slot] for card in placement.cards.values()]
    assert order == sorted(order)
    assert [card.number for card in placement.questions] == list(range(1, len(questions) + 1))
    for each in report:
        card = placement.cards[each["id"]]
        assert card.position.grounding == each["grounding"]
        cites_lines = card.position.grounding == "ok" and card.position.stamp.kind != "file"
        assert card.slot.is_head != cites_lines


def test_a_card_goes_under_its_last_line_or_to_the_head_of_its_file_or_the_review(scene):
    scene.quiz(
        choice(),
        choice(quote="not there"),
        choice(kind="file", file="README.md"),
        choice(file="missing.py"),
        choice(kind="file", file=NOTES),
    )
    assert [(id, card.slot) for id, card in scene.placement().cards.items()] == [
        ("z1:q3", Slot()),
        ("z1:q4", Slot()),
        ("z1:q2", Slot(PAYMENT)),
        ("z1:q1", Slot(PAYMENT, "new", 14)),
        ("z1:q5", Slot(NOTES)),
    ]


@pytest.mark.parametrize(
    ("replacement", "lines"),
    [
        (["a", "b", "c"], [4, 5, 6, 7]),
        (["a", "b", "c", "d", "e"], [4, 5, 6, 9]),
        (["a"], [4, 5, 5, 5]),
        ([], [4, 4, 4, 4]),
    ],
)
def test_outdated_cards_keep_their_numbers_at_the_lines_that_replaced_theirs(
    scene, replacement, lines
):
    scene.review.files = {"a.py": (None, text(OLD))}
    scene.quiz(*(choice(file="a.py", from_line=n, to_line=n) for n in (7, 5, 6, 4)))
    before = [card.item.id for card in scene.placement().questions]
    scene.review.files = {"a.py": (None, text([*OLD[:4], *replacement, *OLD[7:]]))}
    cards = scene.placement().questions
    assert [card.item.id for card in cards] == before
    assert [card.slot.line for card in cards] == lines
    assert [card.position.to_line for card in cards] == [4, 5, 6, 7]


def test_an_outdated_card_goes_to_a_head_when_its_file_has_gone(scene):
    scene.quiz()
    scene.review.files[PAYMENT] = scene.review.files[PAYMENT][0], None
    assert scene.placement().cards["z1:q1"].slot == Slot(PAYMENT)
    del scene.review.files[PAYMENT]
    assert scene.placement().cards["z1:q1"].slot == Slot()


def test_a_withdrawn_question_keeps_a_card_without_a_number_only_for_its_thread(scene):
    scene.quiz(choice(), choice())
    replies.reply(scene.review, "z1:q2", "You are right; I take it back.")
    replies.withdraw(scene.review, ["z1:q1", "z1:q2"])
    assert {id: card.number for id, card in scene.placement().cards.items()} == {"z1:q2": None}


def test_a_lead_is_uncovered_until_a_grounded_question_touches_it(scene):
    scene.review.edit("time.sleep(2**attempt)", "pass")
    (lead,) = [each for each in uncovered_leads(scene.placement()) if each.line in (15, 16)]
    scene.quiz(choice(from_line=3, to_line=3), choice(from_line=15, to_line=900))
    assert lead in uncovered_leads(scene.placement())
    scene.quiz(choice(from_line=15, to_line=16))
    assert lead not in uncovered_leads(scene.placement())
    assert list(questions_by_file(scene.placement())) == [PAYMENT]


def test_a_whole_file_lead_is_touched_only_by_the_question_asked_for_it(scene):
    scene.review.files["db/migrate/1_a.rb"] = "a\n", "b\n"
    (lead,) = [each for each in uncovered_leads(scene.placement()) if each.rule == "migration"]
    scene.quiz(choice(probe="decision"), choice(probe="decision", kind="file", **NO_LINES))
    assert lead in uncovered_leads(scene.placement())
    request = requests.ask_about_lead(scene.review, scene.review.change(), lead)
    scene.quiz(choice(probe="decision"), id="z1", request=request, merge=True)
    assert lead not in uncovered_leads(scene.placement())
    replies.withdraw(scene.review, ["z1:q3"])
    assert lead in uncovered_leads(scene.placement())


def test_a_lead_over_many_files_is_touched_by_a_decision_question_on_any_part(scene):
    scene.review.files |= {f"{name}.py": (None, f"{name}()  # noqa\n") for name in "abcde"}
    for probe, listed in (("consequence", True), ("decision", False)):
        scene.quiz(choice(probe=probe, file="c.py", from_line=1, to_line=1))
        assert any(lead.parts for lead in uncovered_leads(scene.placement())) == listed


def test_the_agent_is_told_the_number_that_the_page_gives_each_question(scene):
    scene.quiz(choice(), choice(from_line=3, to_line=3), choice(from_line=2, to_line=2))
    replies.withdraw(scene.review, ["z1:q3"])
    scene.say("z1:q1")
    status = scene.status()
    assert [each["number"] for each in status["quizzes"][0]["questions"]] == [2, 1]
    assert status["queue"][0]["number"] == 2
    shown = show(scene.review, "z1")["questions"]
    assert [each["number"] for each in shown] == [2, 1, None]
    assert "1.  z1:q2" in summary("retry", scene.placement())


def test_what_is_kept_between_loads_never_differs_from_loading_afresh(scene):
    review, locator = scene.review, scene.locator()
    scene.quiz(choice(), choice())
    mine = scene.comment()
    request = scene.request()
    submit_comments(review, [comment(id="note")])
    kept = place(review.state(), locator)
    for act in (
        lambda: scene.answer("z1:q1", 1),
        lambda: replies.reply(review, "z1:q2", "Look again."),
        lambda: replies.withdraw(review, ["z1:q2"]),
        lambda: scene.say("note"),
        scene.watch,
        lambda: replies.done(review, [mine]),
        lambda: submit_comments(review, [comment(id="note", from_line=12)]),
        lambda: scene.quiz(request=request),
        lambda: scene.append("marks.jsonl", {"mark": "paused", "item": "", "seq": 1}),
        lambda: scene.append("marks.jsonl", {"mark": "deleted", "item": mine, "seq": 99}),
        lambda: review.store.marks.path.unlink(),
    ):
        act()
        before, kept = kept, place(review.state(), locator, kept)
        afresh = place(Replay(review.store).state(), scene.locator())
        assert kept.state == afresh.state
        assert list(kept.cards.items()) == list(afresh.cards.items()) != list(before.cards.items())
