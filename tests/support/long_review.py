"""A review that has gone on for long: threads that were settled, and quizzes that were taken."""

from itertools import cycle

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import ground
from reviewtool.records.answer import Answer
from reviewtool.records.comment import CommentRecord
from reviewtool.records.marks import AgentMark, ReviewerMark
from reviewtool.records.thread import Reply
from reviewtool.review.agent.quiz import submit_quiz
from tests.support.payments import choice

QUIZ_SIZE = 10


def add_quiz(review, places):
    """The ids of its questions. A place is a path and a line."""
    questions = [choice(file=file, from_line=line, to_line=line) for file, line in places]
    id = submit_quiz(review, {"questions": questions})["id"]
    return [question.id for question in review.state().quizzes[id].questions]


def add_history(review, places, records):
    """Adds that many records: a thread of eight for each comment, and a question for every five."""
    store, change, places = review.store, review.change(), cycle(places)
    quizzes = records // (42 * QUIZ_SIZE + 1)
    asked = [add_quiz(review, [next(places) for _ in range(QUIZ_SIZE)]) for _ in range(quizzes)]
    asked = [id for ids in asked for id in ids]
    count, spare = divmod(records - quizzes - 2 * len(asked), 8)
    ids = [f"c{number}" for number in range(1, count + 1)]
    grounded = {id: _grounded(change, *next(places)) for id in ids}
    with review.writing() as writer:
        writer.keep(*(each.snapshot for _, each in grounded.values()))
        comments = (
            CommentRecord(**place, id=id, body=f"Is `{id}` **meant**?", stamp=each.stamp, key=id)
            for id, (place, each) in grounded.items()
        )
        writer.add(store.comments, *comments)
        writer.add(store.answers, *(_answer(id) for id in asked))
        writer.add(store.agent_replies, *(Reply(item=id, body="It is.") for id in ids + asked))
        writer.add(store.replies, *(Reply(item=id, body="Change it.", key=f"r{id}") for id in ids))
        for mark in ("shown", "done"):
            marks = (AgentMark(mark=mark, item=id, closes=records) for id in ids)
            writer.add(store.agent_marks, *marks)
        writer.add(store.agent_replies, *(Reply(item=id, body="Changed.") for id in ids))
        seen = (ReviewerMark(mark="seen", item=id, through=records) for id in ids + asked[:spare])
        writer.add(store.marks, *seen, *(ReviewerMark(mark="resolved", item=id) for id in ids))


def _grounded(change, file, line):
    place = {"file": file, "from_line": line}
    return place, ground(Anchor(**place), change)


def _answer(id):
    quiz, question = id.split(":")
    return Answer(quiz_id=quiz, question_id=question, choice=len(id) % 2)
