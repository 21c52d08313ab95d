"""Changes made in memory."""

import re
from dataclasses import dataclass, replace
from hashlib import sha256

from reviewtool.diff.change import ANY_SUFFIX, UNKNOWN_LINE, Change, FileDiff, Matches, Text
from reviewtool.diff.compare import compare

ROOT = "/project"


def text_of(content):
    if not isinstance(content, str):
        return None
    lines = content.removesuffix("\n").split("\n") if content else []
    return Text(tuple(line.removesuffix("\r") for line in lines), UNKNOWN_LINE not in lines)


@dataclass(frozen=True)
class MemoryContents:
    sides: dict
    on_disk: dict
    roots: tuple = (ROOT,)
    reach: str = "the repository"

    def text(self, file, side):
        return text_of(self.sides[file.path][side == "new"]) if file.content == "text" else None

    def data(self, file, side):
        content = self.sides[file.path][side == "new"]
        return content.encode() if isinstance(content, str) else content

    def exists(self, path):
        return any(name == path or name.startswith(f"{path}/") for name in self.on_disk)

    def as_diffed(self, file, side):
        return self.data(file, side)

    def working_text(self, path):
        return text_of(self.on_disk.get(path))

    def peek(self, path):
        return text_of(self.on_disk.get(path))

    def peek_data(self, path):
        content = self.on_disk.get(path)
        return content.encode() if isinstance(content, str) else content

    def files_called(self, name):
        return sorted(path for path in self.on_disk if f"/{path}".endswith(f"/{name}"))

    def files_naming(self, word):
        return [path for path, _ in self.search(word, whole_word=True).texts(str)]

    def search(self, text, *, whole_word, among=ANY_SUFFIX):
        pattern = rf"(?<!\w){re.escape(text)}(?!\w)" if whole_word else f"(?i){re.escape(text)}"
        texts = {path: each for path, each in self.on_disk.items() if isinstance(each, str)}
        found = {path: each for path, each in texts.items() if re.search(pattern, each)}
        return Matches({path: found[path] for path in filter(among.admits, found)}, self.peek)


def make_change(files, *, renames=None, unchanged=None, **fields):
    """`files` maps a path to (old, new): text, bytes, or None for a side that is missing.

    `renames` maps a new path to its old one. `fields` go to the Change. A line that is
    UNKNOWN_LINE on both sides stands for one that a patch does not show.
    """
    renames = renames or {}
    on_disk = {path: new for path, (_, new) in files.items() if new is not None}
    diffs = (_file_diff(path, *sides, renames.get(path)) for path, sides in files.items())
    return Change(tuple(diffs), MemoryContents(dict(files), on_disk | (unchanged or {})), **fields)


def _file_diff(path, old, new, old_path):
    status = "added" if old is None else "deleted" if new is None else "modified"
    file = FileDiff(
        path=path,
        status="renamed" if old_path else status,
        version=sha256(repr((old, new)).encode()).hexdigest()[:16],
        old_path=old_path,
    )
    if isinstance(old, bytes) or isinstance(new, bytes):
        return replace(file, content="binary")
    hunks = compare(text_of(old or "").lines, text_of(new or "").lines)
    kinds = [line.kind for hunk in hunks for line in hunk.lines]
    return replace(
        file, added=kinds.count("added"), removed=kinds.count("removed"), load_hunks=lambda: hunks
    )
