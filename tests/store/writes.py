"""Writes of every kind. Each carries a mark by which it can be found in the review again."""

import json

from reviewtool.review.lookup import find_review
from reviewtool.review.state.items import CommentItem, SuggestionItem
from reviewtool.review.state.questions import QuestionItem

ANCHOR = {"file": "app.py", "from_line": 2}


def question(prompt):
    return {**ANCHOR, "probe": "rationale", "type": "open", "prompt": prompt} | {
        "rubric": ["It is faster."],
        "why": "It is faster.",
    }


def start_review(repo, questions=1):
    """A change, and a review of it with the quiz z1."""
    from reviewtool.review.agent.quiz import submit_quiz

    repo.commit({"app.py": "a = 1\nb = 2\n"})
    repo.write("app.py", "a = 1\nb = 3\n")
    review = find_review(repo.root, None, create="if-none")
    submit_quiz(review, {"questions": [question(f"Why {n}?") for n in range(questions)]})
    return review


def agent_write(kind, mark):
    return {
        "comment": (["comment", "--file", "-"], {**ANCHOR, "body": mark}),
        "quiz": (["quiz", "--file", "-"], {"questions": [question(mark)]}),
        "reply": (["reply", "z1:q1", "--body", mark], None),
        "suggest": (
            ["suggest", "--file", "-"],
            {**ANCHOR, "original": "b = 3", "proposed": "b = 4", "note": mark},
        ),
    }[kind]


def page_write(client, kind, mark, question="z1:q1"):
    fields = {
        "comment": {"anchor": json.dumps(ANCHOR), "body": mark},
        "reply": {"id": question, "body": mark},
        "answer": {"id": question, "revision": 1, "attempt": 1, "text": mark},
    }
    return client.post(f"/ui/{kind}", data=fields[kind])


AGENT_KINDS = ("comment", "quiz", "reply", "suggest")
PAGE_KINDS = ("comment", "reply", "answer")


def reread(repo):
    return find_review(repo.root, None, create="never")


def marks_in(review):
    state = review.state()
    questions = state.all(QuestionItem)
    return [
        *(item.record.body for item in state.all(CommentItem)),
        *(item.record.note for item in state.all(SuggestionItem)),
        *(item.question.prompt for item in questions),
        *(attempt.answer.text for item in questions for attempt in item.attempts),
        *(message.body for item in state.items.values() for message in item.thread),
    ]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
