"""The permissions of a request's sender, which authentication puts in the ASGI scope."""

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
    browser: str | None  # the paired browser's id, or None if the sender has only the review's URL
    may_judge: bool  # the sender may act as the reviewer: approve, reject, publish and so on
    live_page: LivePage | None = None
    # The request is from an HTML preview, which may load only preview files.
    is_preview: bool = False

    @property
    def is_paired(self) -> bool:
        return self.browser is not None

    def require_judge(self) -> None:
        if not self.may_judge:
            raise Forbidden(HOW_TO_PAIR)
