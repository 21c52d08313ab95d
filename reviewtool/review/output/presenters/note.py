"""Formats a code annotation from the agent's guided tour as text, JSON and Markdown."""

from collections.abc import Iterator

from reviewtool.review.output.presenters.base import Json, Presenter, QuestionJson, said
from reviewtool.review.state.items import Need, NoteItem


def tour_author(model: str | None) -> str:
    return "A model that did not write the change" if model else "Agent"


class NotePresenter(Presenter[NoteItem]):
    family = "note"

    @property
    def text(self) -> str:
        return self.item.note.body

    @property
    def state(self) -> str:
        return "tour"

    def item_json(self) -> Json:
        return {"body": self.text}

    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        return {"body": self._last_message(), "note": self.text}

    def markdown(self) -> Iterator[str]:
        yield self._heading("note")
        yield from self._cited()
        yield from said(tour_author(self.item.model), self.text)
