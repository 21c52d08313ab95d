"""A script that stands in for the coding agent in the demo, so that every button gets a reply."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.review.agent.edits import Claim, mark_edits
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.replies import done, ready, reply
from reviewtool.review.agent.shown import mark_shown
from reviewtool.review.review import Review
from reviewtool.review.state.items import CommentItem, RequestItem, SuggestionItem
from reviewtool.review.state.queue import QueueEntry, queue
from reviewtool.store.presence import note_agent

_POLL_SECONDS = 0.3
_WOULD = {
    "comment": "would make this change, or say why not",
    "reply": "would read the code again and answer you",
    "quiz": "would write that now",
    "tour": "would write a new tour now",
    "run": "would run that, and show you the result like this: run:r2",
    "suggest": "would suggest edits now",
}
_TO_ROUND_TWO = " To see round two, choose **Finish**, then **Request changes**."
# The script's only edit, which fixes the bug that question 1 is about.
_MENDED_FILE = "payments/checkout.py"
_MEND = {
    "def charge(order, gateway):": "def charge(order, gateway, key):",
    "order.cents, key=str(uuid4())": "order.cents, key=key",
    "    check(order)\n": "    check(order)\n    key = str(uuid4())  # one for all attempts\n",
    "= charge(order, gateway)": "= charge(order, gateway, key)",
}


@contextmanager
def scripted_agent(reviews: list[Review]) -> Iterator[None]:
    ended = threading.Event()
    thread = threading.Thread(target=_work, args=(reviews, ended), name="sample agent", daemon=True)
    for review in reviews:
        note_agent(review.store, "listening", 24 * 3600)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _work(reviews: list[Review], ended: threading.Event) -> None:
    while not ended.wait(_POLL_SECONDS):
        for review in reviews:
            # The review may be broken, which its page reports, or deleted from the inbox.
            with suppress(ReviewError):
                _take_turn(review)


def _take_turn(review: Review) -> None:
    for entry in queue(review.state()):
        if entry.last > (entry.item.shown or -1):
            mark_shown(review, [entry])
            _handle(review, entry)
    if review.state().verdict == "changes-requested":
        _next_round(review)


def _is_shop(review: Review) -> bool:
    """Whether this is the main sample, the only one that the script has an edit and a quiz for."""
    return (review.root / _MENDED_FILE).exists()


def _next_round(review: Review) -> None:
    if review.state().round > 1 or not _is_shop(review):
        ready(review, "I am only a script, and have no more edits to offer.")
        return
    _replace(review.root / _MENDED_FILE, _MEND)
    comments = review.state().all(CommentItem)
    if ids := [item.id for item in comments if not (item.removed or item.resolved)]:
        done(review, ids, "I am only a script: I made my one edit, whatever you wrote.")
    ready(
        review, "I am only a script, with one edit: retries now share a key, so a card pays once."
    )


def _handle(review: Review, entry: QueueEntry) -> None:
    state, id = review.state(), entry.item.id
    request = state.find(id, RequestItem)
    has_quiz_left = _is_shop(review) and "second" not in state.quizzes
    if entry.need in ("apply", "revert"):
        _edit(
            review,
            state.get(id, SuggestionItem),
            "applied" if entry.need == "apply" else "reverted",
        )
    elif request and request.topic.split() == ["quiz"] and has_quiz_left:
        quiz = json.loads(Path(__file__).with_name("second-quiz.json").read_bytes())
        submit_quiz(review, {**quiz, "id": "second", "request": id})
    elif entry.need == "grade":
        reply(review, id, "I am only a script, and cannot judge that. Use **Mark it myself**.")
    else:
        hint = _TO_ROUND_TWO if entry.need == "comment" and state.round == 1 else ""
        reply(review, id, f"I am only a script. Your own agent {_WOULD[entry.need]}.{hint}")


def _edit(review: Review, item: SuggestionItem, claim: Claim) -> None:
    file, texts = review.root / str(item.record.file), [item.record.original, item.record.proposed]
    before, after = texts if claim == "applied" else reversed(texts)
    _replace(file, {before: after})
    mark_edits(review, [item.id], claim)


def _replace(file: Path, edits: dict[str, str]) -> None:
    """Applies the {old: new} replacements to the file, but only if every old text is found."""
    text = file.read_text(encoding="utf-8")
    if all(before in text for before in edits):
        for before, after in edits.items():
            text = text.replace(before, after)
        file.write_text(text, encoding="utf-8")
