"""The data model of the change under review: its files, hunks, lines and full texts."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any, Literal, Protocol

from msgspec import Struct

Side = Literal["old", "new"]
LineKind = Literal["context", "added", "removed"]
Status = Literal["added", "modified", "deleted", "renamed", "copied", "type-changed", "conflicted"]
# The kind of a file's content. For "unavailable" and "withheld", `FileDiff.notes` says why.
Content = Literal["text", "binary", "symlink", "submodule", "too-large", "unavailable", "withheld"]

IMAGE_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".ico": "image/x-icon",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}

# A placeholder for a line whose text is unknown, because it lies outside a patch's hunks.
UNKNOWN_LINE = "\0"
# When a file is diffed against an earlier point in the review, `FileDiff.version` is the hash of
# its full diff, then this separator, then the hash of the diff since that point.
SPAN_MARK = "+"
_KEPT_TEXTS = 128  # the number of files whose text a repository search caches


def other_side(side: Side) -> Side:
    return "new" if side == "old" else "old"


def without_span(version: str) -> str:
    return version.partition(SPAN_MARK)[0]


def image_type_of(path: str) -> str | None:
    return IMAGE_TYPES.get(PurePosixPath(path).suffix.lower())


class Line(Struct, frozen=True, gc=False):
    kind: LineKind
    old: int | None
    new: int | None
    text: str  # the line's text, without its line ending or a byte-order mark
    ending: str = "\n"  # "\n", "\r\n", or "" for a last line with no newline

    def number(self, side: Side) -> int | None:
        return self.old if side == "old" else self.new


class Hunk(Struct, frozen=True):
    """One `@@` block of a diff. As in git, if a count is 0, its start is the preceding line."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int
    lines: tuple[Line, ...]
    heading: str = ""

    def indexes(self, side: Side) -> range:
        """Return the 0-based indexes of the lines that the hunk covers in the old or new file."""
        start, count = (
            (self.old_start, self.old_count) if side == "old" else (self.new_start, self.new_count)
        )
        return range(start - bool(count), start - bool(count) + count)


class Text(Struct, frozen=True, dict=True):
    """The full text of the old or new version of a file, as lines without their endings."""

    lines: tuple[str, ...]
    complete: bool = True  # False if only the lines in a patch's hunks are known

    @cached_property
    def digest(self) -> str:
        return sha256(self.encode()).hexdigest()

    def encode(self) -> bytes:
        return "\n".join((*self.lines, "")).encode("utf-8", "replace")

    @classmethod
    def decode(cls, encoded: bytes) -> "Text":
        lines = tuple(encoded.decode("utf-8", "replace").split("\n")[:-1])
        return cls(lines, complete=UNKNOWN_LINE not in lines)


class Ids(Struct, frozen=True):
    """The file mode and git object id of each side of a file, as "MODE ID"."""

    old: str
    new: str


@dataclass(frozen=True)
class FileDiff:
    path: str  # the file's new path, or its old path if it was deleted
    status: Status
    version: str  # a hash that changes whenever the file's old or new content does
    added: int = 0
    removed: int = 0
    old_path: str | None = None  # the path that the file was renamed or copied from, if any
    content: Content = "text"
    generated: bool = False  # True for a lock file or generated code, by name or .gitattributes
    # Remarks on what the diff's lines cannot show, such as "Mode changed from 644 to 755".
    notes: tuple[str, ...] = ()
    missing: tuple[Side, ...] = ()  # the sides (old, new) that exist but cannot be read
    is_whole: bool = False  # True if the file is shown in full and not as a diff, as with --plain
    ids: Ids | None = None
    load_hunks: Callable[[], Sequence[Hunk]] = field(default=tuple, compare=False, repr=False)

    @cached_property
    def hunks(self) -> Sequence[Hunk]:
        return self.load_hunks()

    @property
    def own_version(self) -> str:
        return without_span(self.version)

    @property
    def image_type(self) -> str | None:
        if self.content not in ("text", "binary"):
            return None
        return image_type_of(self.path)

    def has_side(self, side: Side) -> bool:
        return self.status != ("added" if side == "old" else "deleted")

    def can_show(self, side: Side) -> bool:
        return self.has_side(side) and side not in self.missing


class Suffix(Struct, frozen=True):
    """A filter that accepts paths ending in `text`, or all other paths if `is_wanted` is false."""

    text: str
    is_wanted: bool = True

    def admits(self, path: str) -> bool:
        return path.endswith(self.text) == self.is_wanted


ANY_SUFFIX = Suffix("")


class Matches:
    """The files that a repository search found, read lazily since there may be thousands.

    Some may be files that must not be shown. Only reading checks that, so no path list is exposed.
    """

    def __init__(self, lines: Mapping[str, str], peek: Callable[[str], Text | None]) -> None:
        self._lines, self._peek = lines, lru_cache(_KEPT_TEXTS)(peek)

    def __or__(self, other: "Matches") -> "Matches":
        return Matches({**self._lines, **other._lines}, self._peek)

    def texts(
        self, order: Callable[[str], Any], wanted: Callable[[str], object] = bool, like: str = ""
    ) -> Iterator[tuple[str, Text]]:
        """Yield (path, text) for each `wanted` file whose search hits also match regex `like`."""
        pattern = re.compile(like)
        for path in sorted(filter(wanted, self._lines), key=order):
            if pattern.search(self._lines[path]) and (text := self._peek(path)):
                yield path, text


class Contents(Protocol):
    """Reads the reviewed project's files, never through a symlink or outside the project."""

    roots: Sequence[str]  # the absolute paths that name the project's root
    reach: str  # names the set of readable files in messages to the user, such as "the repository"

    def text(self, file: FileDiff, side: Side) -> Text | None:
        """Return the file's old or new text, or None if it is missing, binary or too large."""

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        """Return the file's old or new bytes, or None if they are missing, unknown or too large."""

    def as_diffed(self, file: FileDiff, side: Side) -> bytes | None:
        """Return the file's old or new bytes as of the diff, even if it has been edited since."""

    def exists(self, path: str) -> bool:
        """Whether a file or folder is in the project, changed or not."""

    def working_text(self, path: str) -> Text | None:
        """The current text on disk of any file, whether or not it is in the change."""

    def peek(self, path: str) -> Text | None:
        """Return the new text of any project file, changed or not. None if it may not be shown."""

    def peek_data(self, path: str) -> bytes | None:
        """Return the bytes of any project file, such as an image. None if it may not be shown."""

    def files_called(self, name: str) -> list[str]:
        """Return the viewable project paths that end in `name`, such as "a.py" or "src/a.py"."""

    def files_naming(self, word: str) -> list[str]:
        """Return the sorted paths of the viewable project files that contain this whole word."""

    def search(self, text: str, *, whole_word: bool, among: Suffix = ANY_SUFFIX) -> Matches:
        """Search the project's viewable files. Only a whole-word search is case-sensitive."""


@dataclass(frozen=True)
class Change:
    files: tuple[FileDiff, ...]  # sorted as in a file tree: folders first, then by name
    contents: Contents = field(compare=False, repr=False)
    title: str = ""  # the change's name, such as "retry-payments"
    comparison: str = ""  # what the change is compared with, such as "vs main"
    notice: str | None = None  # a warning for the reviewer, such as why live updates have stopped
    remark: str | None = None  # information for the reviewer that is not a warning
    # The git id of the commit or tree that the change is diffed against. None outside git.
    base: str | None = None
    # The id of the commit under review, or of HEAD when the working tree is under review.
    head: str | None = None
    successor: str | None = None  # the commit that replaced the reviewed one in an amend or rebase
    # True if the reviewed code can no longer be read, so `files` may be wrong
    is_lost: bool = False
    unread: int = 0  # how many changed files were not loaded, because the caller wanted only some

    @cached_property
    def by_path(self) -> dict[str, FileDiff]:
        return {file.path: file for file in self.files}

    @property
    def notices(self) -> list[str]:
        return [text for text in (self.notice, self.remark) if text]

    @cached_property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @cached_property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)

    def text(self, file: FileDiff, side: Side) -> Text | None:
        return self.contents.text(file, side)
