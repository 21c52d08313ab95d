"""The files of a change as they were at one moment, such as that of a verdict."""

from dataclasses import dataclass

from pydantic import ConfigDict, TypeAdapter

from reviewtool.diff.change import Content, Ids, Status


@dataclass(frozen=True)
class EditionFile:
    path: str
    status: Status
    version: str
    added: int = 0
    removed: int = 0
    old_path: str | None = None
    content: Content = "text"
    generated: bool = False
    notes: tuple[str, ...] = ()
    is_whole: bool = False
    ids: Ids | None = None
    text: str | None = None  # the snapshot of its new side
    image: str | None = None


EDITION = TypeAdapter(tuple[EditionFile, ...], config=ConfigDict(defer_build=True))
