"""Formats a GitHub pull request thread for the web page only, since agents must not read it."""

from typing import Self

from reviewtool.review.output.presenters.base import Presenter, StatusChange
from reviewtool.review.state.items import RemoteItem


class RemotePresenter(Presenter[RemoteItem]):
    family = "thread"

    @property
    def name(self) -> str:
        return self.item.shown_posts[0].author

    @property
    def text(self) -> str:
        return self.item.shown_posts[0].body

    @property
    def state(self) -> str:
        item = self.item
        if item.source.is_resolved:
            return "resolved"
        return "pending" if item.reply or item.is_resolving else "open"

    def status_change(self, before: Self) -> StatusChange | None:
        is_news = (self.item.unread or 0) > (before.item.unread or 0)
        return StatusChange("a reply on the pull request", False) if is_news else None
