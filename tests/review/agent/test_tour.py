import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.output.markdown import export_markdown
from tests.support.payments import NOTES, PAYMENT, predict

NOTE = {"file": PAYMENT, "quote": "ATTEMPTS = 3", "body": "Three fits the time-out."}


@pytest.fixture(autouse=True)
def more_files(scene):
    scene.review.files |= {path: (None, f"# {path}\n") for path in ("src/a/b.py", "src/z.py")}


def tour(scene, *chapters, strict=False, check=False, **fields):
    chapters = [{"title": "A chapter", **each} for each in chapters]
    payload = {"summary": "It retries.", "chapters": chapters, **fields}
    return submit_tour(scene.review, payload, strict=strict, check=check)


def test_a_path_beats_a_folder_and_a_nearer_folder_a_wider_one(scene):
    report = tour(scene, {"files": ["./src/z.py", "src/"]}, {"files": ["src\\a", PAYMENT]})
    assert [each["files"] for each in report["chapters"]] == [["src/z.py"], ["src/a/b.py", PAYMENT]]
    assert (report["stored"], report["left_out"]) == (True, [NOTES])


def test_a_file_that_joins_the_change_later_is_left_out_even_under_a_named_folder(scene):
    tour(scene, {"files": ["."]})
    scene.review.files["src/late.py"] = (None, "late = True\n")
    scene.review.edit("ATTEMPTS = 3", "ATTEMPTS = 5")
    today = scene.status()["tour"]
    assert (today["left_out"], today["edited"]) == (["src/late.py"], [PAYMENT])


def test_bad_input_gets_every_problem_at_once_and_stores_nothing(scene):
    chapters = [{"files": ["README.md", PAYMENT], "note": []}, {"files": [PAYMENT, "../x"]}]
    with pytest.raises(BadInput) as refusal:
        tour(scene, *chapters, summary=" ", request="c9")
    assert [problem.split(";")[0] for problem in refusal.value.problems] == [
        "summary: must not be blank",
        "chapters.0.note: is not a field",
        "chapters.0.files.0: README.md is not in the change",
        f"chapters.1.files.0: {PAYMENT} is named twice",
        "chapters.1.files.1: ../x is not in the change",
        "request: c9 is not a tour request (pending: none)",
    ]
    assert "did you mean notes?" in refusal.value.problems[1]
    assert not tour(scene, check=True)["stored"] and not scene.review.store.folder.exists()


def test_a_misnamed_field_of_what_was_asked_gets_that_lists_own_field_as_its_hint(scene):
    asked = [{"quote": "retry", "status": "done", "text": "Three times."}]
    with pytest.raises(BadInput) as refusal:
        tour(scene, asked=asked, unasked=[{"body": "It sleeps.", "seee": []}])
    assert list(refusal.value.problems) == [
        "asked.0.text: is not a field; did you mean body?",
        "unasked.0.seee: is not a field; did you mean see?",
    ]


def test_a_note_is_grounded_follows_edits_and_never_needs_the_reviewer(scene):
    with pytest.raises(BadInput, match="n1: ungrounded"):
        tour(scene, {"notes": [NOTE | {"quote": "ATTEMPTS = 9"}]}, strict=True)
    (note,) = tour(scene, {"notes": [NOTE]}, strict=True)["notes"]
    assert (note["id"], note["grounding"], note["from_line"]) == ("n1", "ok", 8)
    scene.review.edit("import time\n", "import os\nimport time\n")
    card = scene.placement().cards["n1"]
    assert (card.slot.line, card.needs_reviewer) == (9, False)
    assert "> It retries." in export_markdown(scene.placement())


def test_a_second_tour_replaces_the_first_and_loses_no_thread(scene):
    others = [NOTE | {"quote": quote, "body": quote} for quote in ("import time", "try:")]
    tour(scene, {"notes": [NOTE, *others]})
    for id in ("n1", "n2"):
        scene.say(id)
    tour(scene, {"notes": [NOTE | {"body": "Reworded."}]}, summary="Again.")
    cards = scene.placement().cards
    assert {id: card.item.withdrawn for id, card in cards.items()} == {"n1": False, "n2": True}
    queue = scene.watch()["queue"]
    assert [(each["need"], each["note"]) for each in queue] == [
        ("reply", "Reworded."),
        ("reply", "import time"),
    ]
    replies.reply(scene.review, "n1", "Yes.")
    assert (scene.queued(), scene.status()["tour"]["summary"]) == ([("n2", "reply")], "Again.")


def test_a_tour_answers_the_request_for_one(scene):
    id = scene.request("tour")
    assert scene.watch()["queue"][0]["need"] == "tour"
    assert (tour(scene)["request"], scene.queued()) == (id, [])


def test_a_key_in_the_tour_is_warned_of_whichever_comes_first(scene):
    scene.quiz(predict(answer=45))
    (warning,) = tour(scene, summary="It waits 45 seconds.")["warnings"]
    assert (warning["question"], warning["rule"]) == ("z1:q1", "key-in-tour")
    assert [each["rule"] for each in scene.quiz(predict(answer=45))["warnings"]] == ["key-in-tour"]


def test_a_tour_appended_by_hand_is_read(scene):
    scene.append(
        "tour.jsonl",
        {
            "summary": "By hand.",
            "chapters": [{"title": "A", "files": [PAYMENT, PAYMENT], "notes": [NOTE]}],
        },
    )
    today = scene.status()["tour"]
    assert (today["chapters"][0]["files"], today["notes"][0]["from_line"]) == ([PAYMENT], 8)


def test_a_folder_gives_its_source_before_its_tests(scene):
    names = ["lib/README.md", "lib/__tests__/cart.test.js", "lib/cart.js"]
    scene.review.files |= dict.fromkeys(names, (None, "a\n"))
    assert tour(scene, {"files": ["lib/"]})["chapters"][0]["files"] == names[::-1]


def test_thousands_of_unknown_paths_get_a_short_refusal_that_counts_them(scene):
    with pytest.raises(BadInput) as refusal:
        tour(scene, {"files": [f"gone/{number}.py" for number in range(5_000)]})
    assert refusal.value.problems[50:] == ["and 4,950 more such paths"]


def test_notes_on_one_quote_keep_their_own_ids_when_they_change_places(scene):
    one, two = NOTE | {"body": "One."}, NOTE | {"body": "Two."}
    tour(scene, {"notes": [one, two]})
    again = tour(scene, {"notes": [two, one | {"body": "Reworded."}, one]})
    assert [note["id"] for note in again["notes"]] == ["n2", "n1", "n3"]
