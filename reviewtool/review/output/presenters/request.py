"""Formats the reviewer's request for a quiz, suggestions or a tour. JSON lists it as a comment."""

from reviewtool.review.output.presenters.base import Json, QuestionJson
from reviewtool.review.output.presenters.comment import RemarkPresenter
from reviewtool.review.state.items import Need, RequestItem


class RequestPresenter(RemarkPresenter[RequestItem]):
    @property
    def text(self) -> str:
        return self.item.request.title

    def _status(self) -> str:
        if self.item.asks or self.item.fulfilled:
            return super()._status()
        return "No surprises" if self.item.found_nothing else "Declined"

    def item_json(self) -> Json:
        return {
            **super().item_json(),
            "request": self.item.request.model_dump(exclude={"lead", "since_verdict"}),
        }

    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        request = self.item.request
        return {
            **super().entry_json(need, question_json),
            "prompt": self.item.record.body,
            "steer": request.steer,
            "quiz": request.quiz,
            "question": question_json(request.question),
        }
