"""Formats a review comment as text, JSON and Markdown."""

from collections.abc import Iterator
from typing import TypeVar

from reviewtool.review.output.escapes import span
from reviewtool.review.output.presenters.base import Json, Presenter, QuestionJson, said
from reviewtool.review.state.items import CommentItem, Need, Remark

R = TypeVar("R", bound=Remark)


class RemarkPresenter(Presenter[R]):
    family = "comment"

    @property
    def state(self) -> str:
        return self.item.status

    def table_row(self) -> tuple[list[str], str]:
        return [self.state], f"{self.item.author}: {self.text}"

    def item_json(self) -> Json:
        item = self.item
        return {"author": item.author, "body": item.record.body, "status": item.status}

    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        return {"body": self.item.record.body}


class CommentPresenter(RemarkPresenter[CommentItem]):
    @property
    def state(self) -> str:
        return "replied" if self.item.status == "done" and self.item.replied else self.item.status

    def item_json(self) -> Json:
        extras = {
            "replied": self.state == "replied",
            "question": self.item.record.question,
            "choices": list(self.item.record.choices),
        }
        present = {name: each for name, each in extras.items() if each}
        return {**super().item_json(), **present, **self._remote()}

    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        if choices := self.item.record.choices:
            asked = {"comment": self.text, "choices": list(choices)}
            return {"body": self._last_message(), **asked}
        question = question_json(self.item.record.question)
        return {
            **super().entry_json(need, question_json),
            **({"question": question} if question else {}),
            **self._remote(),
        }

    def _remote(self) -> Json:
        remote = self.item.record.remote
        return {"remote": {"author": remote.author, "url": remote.url}} if remote else {}

    @property
    def text(self) -> str:
        return self.item.record.body

    def markdown(self) -> Iterator[str]:
        yield self._heading(self.state)
        yield from self._cited()
        yield from said(self.item.author.capitalize(), self.text)
        yield from (f"- {span(each)}" for each in self.item.record.choices)
