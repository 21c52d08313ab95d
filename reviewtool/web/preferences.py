"""How this browser likes its diffs. A cookie, so that the first response is already right."""

from dataclasses import dataclass, fields

COOKIE = "reviewtool-view"


@dataclass(frozen=True)
class Preferences:
    split: bool = False
    nowrap: bool = False
    nospace: bool = False  # ignore white space
    latest: bool = False  # only what changed since a file was viewed
    unfolded: bool = False  # show moved code as removed and added lines
    source: bool = False  # show Markdown as a diff
    confidence: bool = False  # ask how sure the reviewer is of an answer
    light: bool = False
    dark: bool = False

    @property
    def names(self) -> str:
        return " ".join(field.name for field in fields(self) if getattr(self, field.name))


def from_cookie(cookie: str) -> Preferences:
    chosen = cookie.split(".")
    return Preferences(**{field.name: field.name in chosen for field in fields(Preferences)})
