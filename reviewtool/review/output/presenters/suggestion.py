"""Formats an edit that the agent suggests as text, JSON and Markdown."""

from collections.abc import Iterator

from reviewtool.records.suggestion import lines_of
from reviewtool.review.output.escapes import fenced
from reviewtool.review.output.presenters.base import Json, Presenter, QuestionJson, said
from reviewtool.review.state.items import Need, SuggestionItem


class SuggestionPresenter(Presenter[SuggestionItem]):
    family = "suggestion"

    @property
    def text(self) -> str:
        return self.item.record.note or "An edit"

    @property
    def state(self) -> str:
        return self.item.status_at(self.position)

    def _status(self) -> str:
        item, in_file = self.item, self.position.edit
        if item.is_put_back(self.position):
            return "Was applied · the old text is back"
        if self.state == "applied" and in_file == "neither":
            return "Applied · edited since"
        if in_file == "proposed" and not item.in_file:
            return f"{super()._status()} · the file holds this edit"
        if self.state == "accepted":
            return "Accepted · " + (
                "queued for the agent" if item.needs("apply") else "not applied"
            )
        if self.state == "undoing":
            return "Undo queued for the agent" if item.needs("revert") else "Applied · not undone"
        if item.displaced_by:
            return "Rejected · you accepted another for these lines"
        return super()._status()

    def table_row(self) -> tuple[list[str], str]:
        return [self.state], self.item.record.note or self.item.record.proposed

    def item_json(self) -> Json:
        return {**self._edit(), "status": self.state, "revision": self.item.revision}

    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        if need != "reply":
            return {"body": self.item.record.note or "", **self._edit()}
        suggestion = {"id": self.item.id, **self._edit(), "status": self.state}
        return {"body": self._last_message(), "suggestion": suggestion}

    def markdown(self) -> Iterator[str]:
        record = self.item.record
        yield self._heading(self.state)
        removed = [f"-{line}" for line in lines_of(record.original)]
        added = [f"+{line}" for line in lines_of(record.proposed)]
        yield fenced("\n".join([*removed, *added]), "diff")
        if record.note:
            yield from said("Agent", record.note)

    def _edit(self) -> Json:
        return self.item.record.model_dump(include={"original", "proposed", "note"})
