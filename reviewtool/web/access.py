"""What the sender of a request may do. The server's guard puts this in the ASGI scope."""

from msgspec import Struct

from reviewtool.base.errors import ReviewError
from reviewtool.pages.address import LivePage

HOW_TO_PAIR = (
    "Only a paired browser can do that, since your agent has this review's link too. "
    "To pair this one, run `reviewtool inbox`, with `--phone` for a phone."
)


class Forbidden(ReviewError):
    pass


class Access(Struct, frozen=True):
    browser: str | None  # a paired browser's id, or None for someone who has only the review's link
    may_judge: bool  # may give a verdict, publish, dismiss a lead or remove a message
    live_page: LivePage | None = None
    # The request is from an HTML preview, which may load only preview files.
    is_preview: bool = False

    @property
    def is_paired(self) -> bool:
        return self.browser is not None

    def require_judge(self) -> None:
        if not self.may_judge:
            raise Forbidden(HOW_TO_PAIR)
