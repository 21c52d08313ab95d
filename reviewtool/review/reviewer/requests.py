"""The reviewer's requests to the agent: for a quiz, suggestions or a tour, or to change a quiz.

Each function returns the request's id. Repeating a pending request queues nothing new.
"""

from collections import Counter
from typing import Literal

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import ground
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change
from reviewtool.leads import Lead
from reviewtool.records.comment import Request
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import Placement
from reviewtool.review.review import Review
from reviewtool.review.reviewer.comments import anchor_at, write_comment
from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.rounds.spans import since_last_verdict
from reviewtool.review.state.questions import QuestionItem, QuizItem

Rewrite = Literal["replace", "harder"]

SUBJECTS = {"quiz": "quiz", "suggest": "suggestions", "tour": "tour"}
_REWRITES = {
    "replace": ("Replacement requested", "Replace question {id} with a different one"),
    "harder": ("Harder question requested", "Make question {id} harder"),
}
_NO_EDITS = "Do not edit any file, and do not suggest edits."


def request(
    review: Review,
    change: Change,
    need: RequestNeed,
    file: str | None = None,
    prompt_name: str | None = None,
) -> str:
    prompt = load_library(need).get(prompt_name)
    title = f"{SUBJECTS[need].capitalize()} requested"
    scope = f"Only this file: {file}\n\n" if file else ""
    asked = Request(need=need, title=title, prompt_name=prompt.name)
    return _enqueue(review, change, Anchor(kind="file", file=file), asked, scope + prompt.body)


def quiz_on_round(review: Review, change: Change, prompt_name: str | None = None) -> str:
    if not since_last_verdict(review, change).files:
        raise BadInput("Nothing has changed since your verdict. Ask from the whole change.")
    prompt, title = load_library("quiz").get(prompt_name), "Quiz on this round requested"
    scope = "Only what changed since my last verdict: `reviewtool diff --since-verdict`\n\n"
    asked = Request(need="quiz", title=title, prompt_name=prompt.name, since_verdict=True)
    return _enqueue(review, change, Anchor(kind="file"), asked, scope + prompt.body)


def rewrite_question(review: Review, locator: Locator, id: str, how: Rewrite) -> str:
    item = review.state().get(id, QuestionItem)
    title, instruction = _REWRITES[how]
    body = (
        f"{instruction.format(id=id)}, grounded in the code as it is now. Send it under the same "
        f"id with `reviewtool quiz --merge --strict`, or `reviewtool withdraw {id}` if nothing is "
        f"left to ask. {_NO_EDITS}"
    )
    anchor = anchor_at(locator.locate(item), locator.change)
    asked = Request(need="quiz", title=title, steer=how, quiz=item.quiz_id, question=id)
    return _enqueue(review, locator.change, anchor, asked, body)


def focus_on_file(review: Review, change: Change, file: str) -> str:
    asked = Request(need="quiz", title="Questions on this file requested", steer="focus")
    instruction = f"Add 1 to 3 grounded questions about {file}."
    into = _quiz_on(review, file)
    return _extend(review, change, Anchor(kind="file", file=file), asked, instruction, into)


def ask_about_lead(review: Review, change: Change, lead: Lead) -> str:
    anchor = Anchor(kind="file", file=lead.file)
    if lead.line:
        anchor = Anchor(file=lead.file, side=lead.side, from_line=lead.line)
    title = f"Question requested: {lead.summary}"
    asked = Request(need="quiz", title=title, steer="lead", lead=lead.key)
    instruction = f"Add one grounded `decision` question about this edit: {lead.summary}"
    return _extend(review, change, anchor, asked, instruction, _quiz_on(review, lead.file))


def quiz_on_missed(review: Review, placement: Placement) -> str:
    missed = missed_questions(placement)
    if not missed:
        raise BadInput("You have missed nothing so far.")
    listed = "\n".join(f"- {item.id}: {item.question.prompt[:300]}" for item in missed[:50])
    asked = Request(need="quiz", title="New questions on what you missed requested", steer="missed")
    instruction = f"Add a new question on each point that I missed, from another angle:\n{listed}"
    misses = Counter(item.quiz_id for item in missed)
    concerned = [quiz.id for quiz in _open_quizzes(review) if quiz.id in misses]
    into = max(concerned, key=misses.__getitem__, default=None)
    return _extend(review, placement.change, Anchor(kind="file"), asked, instruction, into)


def missed_questions(placement: Placement) -> list[QuestionItem]:
    return [item for item in placement.counted if item.result in ("wrong", "partial")]


def _open_quizzes(review: Review) -> list[QuizItem]:
    """Returns the quizzes that questions can be added to, newest first."""
    quizzes = reversed(review.state().quizzes.values())
    return [
        each for each in quizzes if not (each.withdrawn or each.put_away or each.record.explains)
    ]


def _quiz_on(review: Review, file: str) -> str | None:
    """Picks the quiz to add questions about `file` to. Returns None if a new one is needed."""
    quizzes = _open_quizzes(review)

    def fit(quiz: QuizItem) -> tuple[bool, bool, bool]:
        cited = {(each.stamp or each.anchor).file for each in quiz.questions if not each.withdrawn}
        return quiz.scope == file, file in cited, quiz.scope is None or len(quizzes) == 1

    best = max(quizzes, key=fit, default=None)
    return best.id if best and any(fit(best)) else None


def _extend(
    review: Review, change: Change, anchor: Anchor, asked: Request, text: str, into: str | None
) -> str:
    """Requests more questions in the quiz whose id is `into`, or in a new quiz if None."""
    how = (
        f"`reviewtool quiz --merge --strict` into quiz {into}"
        if into
        else "`reviewtool quiz --strict`"
    )
    body = f"{text}\n\nSend only the new questions, with {how}. {_NO_EDITS}"
    asked = asked.model_copy(update={"quiz": into})
    return _enqueue(review, change, anchor, asked, body)


def _enqueue(review: Review, change: Change, anchor: Anchor, asked: Request, body: str) -> str:
    if not change.files:
        raise BadInput("There is no change to ask about yet.")
    if anchor.file and anchor.file not in change.by_path:
        raise BadInput(f"{anchor.file} is no longer in the change.")
    grounded = ground(anchor, change, picked=True)
    with review.writing() as writer:
        pending = writer.state.pending(asked.topic_at(anchor))
        if pending is None:
            return write_comment(review, writer, anchor, grounded, body, request=asked)
        earlier = pending.request
        if (earlier.steer, earlier.prompt_name) != (asked.steer, asked.prompt_name):
            raise BadInput(f"Another request is waiting: “{earlier.title}”. Cancel that first.")
        if pending.record.body != body:
            write_comment(review, writer, anchor, grounded, body, request=asked, id=pending.id)
        return pending.id
