import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.review.reviewer import comments
from tests.support import payments
from tests.support.models import Raw


def note(quote="key=uuid4()", file=payments.PAYMENT):
    place = {"file": file, "side": "new", "from_line": 0, "to_line": 0, "quote": quote}
    return {**place, "body": "Look here."}


def tour(*notes, summary="A charge is retried.", files=(payments.PAYMENT,)):
    chapter = {"title": "The loop", "body": "", "files": list(files), "notes": list(notes)}
    return {"title": "", "summary": summary, "chapters": [chapter]}


def test_the_model_writes_a_tour_that_says_whose_it_is_and_what_it_did_not_see(scene, model):
    scene.review.files[".env"] = "", "A=planted\n"
    model.script(tour(note()), {"title": "Again", "summary": "Short.", "chapters": []})
    scene.request("tour")
    assert (scene.settle(), scene.queued()) == ((), [])
    assert "key=uuid4()" in model.prompts[0] and "planted" not in model.prompts[0]
    stored = scene.review.state().tour
    assert stored.summary == (
        "By local, which did not write this change and ran nothing. The model was not shown: "
        ".env (likely to hold secrets).\n\nA charge is retried."
    )
    assert (stored.model, scene.item("n1").stamp.from_line) == ("local", 14)
    scene.request("tour")
    assert (scene.settle(), scene.review.state().tour.title) == ((), "Again")


@pytest.mark.parametrize(
    ("faulty", "reason"),
    [
        (tour(summary=""), "summary"),
        (tour(files=["nowhere.py"]), "nowhere.py is not in the change"),
        (tour(note("no such line")), "note 1: ungrounded"),
        (tour(note("A=", ".env")), "note 1: cite only files"),
        (tour(summary="It waits 7125 s."), "stands word for word"),
        ({"summary": "Fine.", "chapters": [7, {"notes": 1}]}, "chapters"),
    ],
)
def test_a_faulty_tour_goes_back_with_its_reason(scene, model, faulty, reason):
    scene.review.files[".env"] = "", "A=planted\n"
    scene.quiz(payments.predict(answer=7125))
    model.script(faulty, tour())
    scene.request("tour")
    assert (scene.settle(), scene.outcomes()) == ((), ["rejected", "ok"])
    assert reason in model.prompts[1].split("<why-it-was-refused")[1]


def test_a_tour_that_cannot_be_mended_keeps_its_sound_notes(scene, model):
    model.script(tour(note("no such line"), note()), Raw(429))
    scene.request("tour")
    assert scene.settle() == ()
    assert [each.quote for each in scene.review.state().tour.notes] == ["key=uuid4()"]


def test_a_tour_that_gives_away_an_answer_is_never_stored(scene, model):
    scene.quiz(payments.predict(answer=7125))
    model.script(*[tour(summary="It waits 7125 s.")] * 3)
    scene.request("tour")
    [job] = scene.settle()
    assert "gave away" in job.message and "7125" not in job.message
    assert (scene.review.state().tour, scene.queued()) == (None, [("c1", "tour")])


def test_an_earlier_draft_is_kept_in_place_of_one_that_gives_away_an_answer(scene, model):
    scene.quiz(payments.predict(answer=7125))
    model.script(tour(note("no such line")), *[tour(summary="It waits 7125 s.")] * 2)
    scene.request("tour")
    assert scene.settle() == ()
    assert scene.review.state().tour.summary.endswith("A charge is retried.")


def test_explain_this_is_answered_and_what_follows_is_left_to_a_watching_agent(scene, model):
    model.script({"reply": "It makes a new key."})
    scene.comment(EXPLAIN_THIS, line=14), scene.comment("Explain this. Then fix it.")
    assert (scene.settle(), scene.queued()) == ((), [("c2", "comment")])
    assert "key=uuid4()" in model.prompts[0].split("<cited-code")[1]
    [reply] = scene.item("c1").thread
    assert reply.body == "It makes a new key.\n\nFrom local, which did not write this change."
    scene.say("c1", "Then use one key.")
    assert (scene.settle(), len(model.requests)) == ((), 1)
    assert ("c1", "comment") in scene.queued()


def test_a_line_of_a_secret_file_is_not_explained(scene, model):
    scene.review.files[".env"] = "", "A=planted\n"
    anchor = Anchor(file=".env", from_line=1)
    comments.add_comment(scene.review, scene.review.change(), anchor, EXPLAIN_THIS)
    assert ["not sent to the model" in job.message for job in scene.settle()] == [True]
    assert model.requests == []
