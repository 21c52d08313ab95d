"""Routes for requesting a quiz, answering its questions, and asking for different ones."""

from typing import get_args

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import without_span
from reviewtool.records.answer import Confidence
from reviewtool.records.question import rubric_of
from reviewtool.review.reviewer import answers, comments, requests
from reviewtool.review.reviewer.explanation import PROMPT, explain, explanation
from reviewtool.review.reviewer.prompts import RequestNeed
from reviewtool.review.reviewer.rows import PickedRow, pick_row
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.routes.leads import named_lead
from reviewtool.web.urls import url
from reviewtool.web.views.card_links import jump_target
from reviewtool.web.views.overview import overview_view

routes = Routes()


def _requested(ctx: Context, id: str) -> Reply:
    return {"toast": ctx.review.state().get(id, RequestItem).request.title, "about": card_id(id)}


@routes.post("/ui/request")
def request(ctx: Context) -> Reply:
    need: RequestNeed = ctx.one_of("need", get_args(RequestNeed))
    prompt, span = ctx.text("prompt") or None, ctx.shown.span
    round = span.round if span and span.ends_today else None
    is_on_round = round and round == ctx.page.state.last_judged
    if is_on_round and need == "quiz" and not ctx.has("file"):
        return _requested(ctx, requests.quiz_on_round(ctx.review, ctx.page.change, prompt))
    return _requested(ctx, requests.request(ctx.review, ctx.page.change, need, ctx.path(), prompt))


@routes.post("/ui/rewrite")
def rewrite(ctx: Context) -> Reply:
    how: requests.Rewrite = ctx.one_of("how", get_args(requests.Rewrite))
    id = requests.rewrite_question(ctx.review, ctx.page.locator, ctx.text("id"), how)
    return _requested(ctx, id)


@routes.post("/ui/focus")
def focus(ctx: Context) -> Reply:
    return _requested(ctx, requests.focus_on_file(ctx.review, ctx.page.change, ctx.file().path))


@routes.post("/ui/lead")
def ask_about_lead(ctx: Context) -> Reply:
    lead = named_lead(ctx)
    return _requested(ctx, requests.ask_about_lead(ctx.review, ctx.page.change, lead))


@routes.post("/ui/missed")
def missed(ctx: Context) -> Reply:
    return _requested(ctx, requests.quiz_on_missed(ctx.review, ctx.page.placement))


@routes.post("/ui/answer")
def answer(ctx: Context) -> None:
    answers.answer(
        ctx.review,
        ctx.text("id"),
        revision=ctx.number("revision"),
        attempt=ctx.number("attempt"),
        positions=ctx.numbers("position") if ctx.has("position") else (),
        row=_row(ctx) if ctx.has("anchor") else None,
        text=ctx.text("text"),
        confidence=ctx.one_of("confidence", (*get_args(Confidence), None)),
    )


def _row(ctx: Context) -> PickedRow:
    anchor = ctx.json("anchor", Anchor, "line")
    path, version, shown = anchor.file or "", ctx.text("version"), ctx.shown.change
    seen = ctx.live.change_showing(path, without_span(version))
    # An old line picked in one round's diff is numbered differently in the full diff.
    if anchor.side == "old" and version != without_span(version):
        seen = shown if path in shown.by_path and shown.by_path[path].version == version else None
    if seen is None:
        raise BadInput("The file has changed since it was shown. Pick the line again.")
    return pick_row(seen, anchor, ctx.page.locator)


@routes.post("/ui/dispute")
def dispute(ctx: Context) -> None:
    """Queue a quiz answer to be graded again, unless no agent or model is there to grade it."""
    item = ctx.page.state.get(ctx.text("id"), QuestionItem)
    at = {"revision": ctx.number("revision"), "attempt": ctx.number("attempt")}
    if ctx.live.runner or (ctx.page.agent != "missing" and not ctx.page.is_sample):
        answers.dispute(ctx.review, item.id, **at)


@routes.post("/ui/object")
def object_to(ctx: Context) -> Reply:
    question, body = ctx.text("id"), ctx.text("body")
    id = comments.object_to(ctx.review, ctx.page.locator, question, body, ctx.send_key)
    return {"toast": "Your comment is on the lines", "about": card_id(id)}


@routes.get("/ui/explain")
def explain_sheet(ctx: Context) -> Reply:
    item = explanation(ctx.page.state)
    last_text = item.attempts[-1].answer.text if item and item.attempts else ""
    return ctx.render("sheets/explain.html", prompt=PROMPT, last_text=last_text)


@routes.post("/ui/explain")
def explain_back(ctx: Context) -> Reply:
    id = explain(ctx.review, ctx.text("text"))
    return {"jump": {"card": card_id(id), "file": None}}


@routes.post("/ui/self-grade")
def self_grade(ctx: Context) -> None:
    item = ctx.page.state.get(ctx.text("id"), QuestionItem)
    points, ticked = range(len(rubric_of(item.question))), ctx.numbers("met")
    if not set(ticked).issubset(points):
        raise BadInput("The rubric has no such point. Look at the question again.")
    answers.self_grade(
        ctx.review,
        item.id,
        revision=ctx.number("revision"),
        attempt=ctx.number("attempt"),
        met=[point in ticked for point in points],
    )


@routes.post("/ui/retake")
def retake(ctx: Context) -> Reply:
    everything = [card.item.id for card in ctx.page.placement.questions]
    answers.retake(ctx.review, [ctx.text("id")] if ctx.has("id") else everything)
    if ctx.has("id"):
        return None
    first = next((card for card in ctx.page.placement.questions if card.counts), None)
    return {"jump": first and jump_target(first)}


@routes.post("/ui/exam")
def exam(ctx: Context) -> None:
    answers.set_exam(ctx.review, ctx.flag("on"))


@routes.post("/ui/hand-in")
def hand_in(ctx: Context) -> Reply:
    answers.hand_in(ctx.review)
    return {"sheet": url("overview")}


@routes.post("/ui/put-away")
def put_away(ctx: Context) -> None:
    answers.put_away(ctx.review, ctx.text("id"), ctx.flag("on"))


@routes.post("/ui/undrawable")
def undrawable(ctx: Context) -> Reply:
    item = ctx.review.state().get(ctx.text("id"), QuestionItem)
    body = f"This diagram does not draw. Please mend it.\n\n{ctx.text('problem')[:2000]}"
    comments.add_reply(ctx.review, item.id, body, ctx.send_key)
    return {"toast": "Reported to the agent"}


@routes.get("/ui/overview")
def overview(ctx: Context) -> Reply:
    from reviewtool.review.pull_request.fetching import may_have_one

    view = overview_view(ctx.page)
    return ctx.render("overview/sheet.html", overview=view, can_publish=may_have_one(ctx.review))
