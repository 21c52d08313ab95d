"""Asking for a quiz, taking it and steering it."""

from typing import get_args

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Confidence
from reviewtool.records.payload import only_item, read_payload, validate
from reviewtool.records.question import rubric_of
from reviewtool.review.reviewer import answers, comments, requests
from reviewtool.review.reviewer.explanation import explain
from reviewtool.review.reviewer.prompts import RequestNeed
from reviewtool.review.reviewer.rows import Row, pick_row
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.urls import url
from reviewtool.web.views.links import jump_target

routes = Routes()


def _requested(call: Call, id: str) -> Reply:
    return {"toast": call.review.state().get(id, RequestItem).request.title}


@routes.post("/ui/request")
def request(call: Call) -> Reply:
    need: RequestNeed = call.one_of("need", get_args(RequestNeed))
    prompt, span = call.text("prompt") or None, call.shown.span
    round = span.round if span and span.ends_today else None
    is_on_round = round and round == call.board.state.last_judged
    if is_on_round and need == "quiz" and not call.has("file"):
        return _requested(call, requests.quiz_on_round(call.review, call.board.change, prompt))
    return _requested(
        call, requests.request(call.review, call.board.change, need, call.path(), prompt)
    )


@routes.post("/ui/rewrite")
def rewrite(call: Call) -> Reply:
    how: requests.Rewrite = call.one_of("how", get_args(requests.Rewrite))
    id = requests.rewrite_question(call.review, call.board.locator, call.text("id"), how)
    return _requested(call, id)


@routes.post("/ui/focus")
def focus(call: Call) -> Reply:
    return _requested(
        call, requests.focus_on_file(call.review, call.board.change, call.file().path)
    )


@routes.post("/ui/missed")
def missed(call: Call) -> Reply:
    return _requested(call, requests.quiz_on_missed(call.review, call.board.placement))


@routes.post("/ui/answer")
def answer(call: Call) -> Reply:
    answers.answer(
        call.review,
        call.text("id"),
        revision=call.number("revision"),
        attempt=call.number("attempt"),
        positions=call.numbers("position") if call.has("position") else (),
        row=_row(call) if call.has("anchor") else None,
        text=call.text("text"),
        confidence=call.one_of("confidence", (*get_args(Confidence), None)),
    )
    return None


def _row(call: Call) -> Row:
    anchor = validate(Anchor, only_item(read_payload(call.text("anchor").encode()), "line"), "line")
    seen = call.live.change_showing(anchor.file or "", call.text("version"))
    if seen is None:
        raise BadInput("The file has changed since it was shown. Pick the line again.")
    return pick_row(seen, anchor, call.board.locator)


@routes.post("/ui/dispute")
def dispute(call: Call) -> Reply:
    """With nobody there to grade it, nothing is queued, and the page offers self-marking."""
    item = call.board.state.get(call.text("id"), QuestionItem)
    at = {"revision": call.number("revision"), "attempt": call.number("attempt")}
    if call.live.runner or (call.board.agent != "missing" and not call.live.is_sample):
        answers.dispute(call.review, item.id, **at)
    return None


@routes.post("/ui/object")
def object_to(call: Call) -> Reply:
    locator, key = call.board.locator, call.text("key") or None
    comments.object_to(call.review, locator, call.text("id"), call.text("body"), key)
    return {"toast": "Your comment is on the lines"}


@routes.post("/ui/explain")
def explain_back(call: Call) -> Reply:
    id = explain(call.review, call.text("text"))
    return {"jump": {"card": card_id(id), "file": None}}


@routes.post("/ui/self-grade")
def self_grade(call: Call) -> Reply:
    item = call.board.state.get(call.text("id"), QuestionItem)
    points, ticked = range(len(rubric_of(item.question))), call.numbers("met")
    if not set(ticked).issubset(points):
        raise BadInput("The rubric has no such point. Look at the question again.")
    answers.self_grade(
        call.review,
        item.id,
        revision=call.number("revision"),
        attempt=call.number("attempt"),
        met=[point in ticked for point in points],
    )
    return None


@routes.post("/ui/retake")
def retake(call: Call) -> Reply:
    everything = [card.item.id for card in call.board.placement.questions]
    answers.retake(call.review, [call.text("id")] if call.has("id") else everything)
    if call.has("id"):
        return None
    first = next((card for card in call.board.placement.questions if card.counts), None)
    return {"jump": first and jump_target(first)}


@routes.post("/ui/exam")
def exam(call: Call) -> Reply:
    answers.set_exam(call.review, call.flag("on"))
    return None


@routes.post("/ui/hand-in")
def hand_in(call: Call) -> Reply:
    answers.hand_in(call.review)
    return {"sheet": url("overview")}


@routes.post("/ui/put-away")
def put_away(call: Call) -> Reply:
    answers.put_away(call.review, call.text("id"), call.flag("on"))
    return None


@routes.post("/ui/undrawable")
def undrawable(call: Call) -> Reply:
    item = call.review.state().get(call.text("id"), QuestionItem)
    body = f"This diagram does not draw. Please mend it.\n\n{call.text('problem')[:2000]}"
    comments.add_reply(call.review, item.id, body, call.text("key") or None)
    return {"toast": "Reported to the agent"}


@routes.get("/ui/overview")
def overview(call: Call) -> Reply:
    from reviewtool.web.views.overview import can_publish, overview_view

    view = overview_view(call.board)
    return call.render("overview/sheet.html", overview=view, can_publish=can_publish(call.review))
