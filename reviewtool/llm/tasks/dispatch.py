"""Routes each of the reviewer's queued requests to the model task that answers it."""

from collections.abc import Callable

from reviewtool.llm.backends.registry import Agent
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.tasks.grade import grade_answer
from reviewtool.llm.tasks.quiz import write_quiz
from reviewtool.llm.tasks.thread import answer_thread, explain_place
from reviewtool.llm.tasks.tour import write_tour
from reviewtool.review.agent.shown import mark_shown
from reviewtool.review.review import Review
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import QueueEntry
from reviewtool.store.model_calls import CallLog


def handle(
    review: Review,
    agent: Agent,
    entry: QueueEntry,
    check_cancelled: Callable[[], None],
    report: Callable[[str], None],
) -> None:
    item = entry.item
    mark_shown(review, [entry])
    # Model calls are limited per question, so charge a rewrite to the question being rewritten.
    rewrites = item.request.question if isinstance(item, RequestItem) else None
    log = CallLog(review.store)
    conversation = ModelConversation(
        agent, rewrites or item.id, entry.need, log.add, log.calls, check_cancelled, report
    )
    if isinstance(item, RequestItem):
        (write_tour if entry.need == "tour" else write_quiz)(review, item, conversation)
    elif isinstance(item, QuestionItem):
        (grade_answer if entry.need == "grade" else answer_thread)(review, item, conversation)
    else:
        explain_place(review, item, conversation)
