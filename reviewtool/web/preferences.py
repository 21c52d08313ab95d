"""A browser's view settings. They are in a cookie, so that the server can draw with them."""

from msgspec import Struct

COOKIE = "reviewtool-view"


class Preferences(Struct, frozen=True):
    split: bool = False
    nowrap: bool = False
    nospace: bool = False  # ignore white space
    latest: bool = False  # show only what changed since a file was marked as viewed
    unfolded: bool = False  # show moved code as removed and added lines
    source: bool = False  # show Markdown as a source diff and not rendered
    confidence: bool = False  # ask how sure the reviewer is of an answer
    light: bool = False
    dark: bool = False

    @property
    def names(self) -> str:
        return " ".join(name for name in self.__struct_fields__ if getattr(self, name))


def from_cookie(cookie: str) -> Preferences:
    chosen = cookie.split(".")
    return Preferences(*(name in chosen for name in Preferences.__struct_fields__))
