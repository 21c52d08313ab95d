"""Decides which unchanged files the reviewer may open or search. See docs/security.md.

All readers of file contents inherit from these classes, so access is granted only here.
"""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from time import monotonic

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.base.fingerprint import fingerprint
from reviewtool.base.secret_files import has_private_key, has_secret_name
from reviewtool.diff.change import ANY_SUFFIX, Contents, FileDiff, Matches, Side, Suffix, Text
from reviewtool.diff.patch.hunks import text_of
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.diffing.changed_files import FileEntry, FileListing
from reviewtool.sources.diffing.conversion import Reading
from reviewtool.sources.diffing.differ import Diffed
from reviewtool.sources.diffing.sides import LFS, Sides
from reviewtool.sources.diffing.withholding import reason_to_withhold
from reviewtool.sources.disk import Disk, is_private, is_within
from reviewtool.sources.git import Git, display_path, literal, split_z, status_of

_REGULAR = "100"  # the mode prefix of a regular file, as opposed to a symlink or submodule
# With these arguments, `git grep` prints each file's name, its matching lines and a blank line.
_GREP = (
    *("grep", "-zIF", "--heading", "--break", "--threads=1"),
    *("--no-color", "--no-column", "--no-line-number", "--no-recurse-submodules"),
)
_ENCRYPTED = (":(attr:filter=git-crypt)", ":(attr:filter=crypt)")
_AS_STORED = Reading()


class ChangeOnlyContents(Contents):
    """Lets the reviewer open and search only the changed files, as in a review of a patch."""

    def __init__(self, files: Collection[FileDiff], roots: Sequence[str]) -> None:
        self.roots, self.reach = roots, "the change"
        self._changed = {
            file.path: file
            for file in files
            if file.has_side("new") and file.content in ("text", "binary")
        }

    def as_diffed(self, file: FileDiff, side: Side) -> bytes | None:
        return self.data(file, side)

    def peek(self, path: str) -> Text | None:
        file = self._changed.get(path)
        return self.text(file, "new") if file and file.content == "text" else None

    def peek_data(self, path: str) -> bytes | None:
        return self.data(file, "new") if (file := self._changed.get(path)) else None

    def files_called(self, name: str) -> list[str]:
        return _ending_in(name, self._changed)

    def files_naming(self, word: str) -> list[str]:
        return [path for path, _ in self.search(word, whole_word=True).texts(order=str)]

    def search(self, text: str, *, whole_word: bool, among: Suffix = ANY_SUFFIX) -> Matches:
        is_searchable = text and "\0" not in text and "\n" not in text
        lines = self._lines_holding(text, whole_word, among) if is_searchable else {}
        return Matches({path: lines[path] for path in filter(among.admits, lines)}, self.peek)

    def _lines_holding(self, text: str, whole_word: bool, among: Suffix) -> dict[str, str]:
        return self._read_through(filter(among.admits, self._changed), text, whole_word)

    def _read_through(self, paths: Iterable[str], text: str, whole_word: bool) -> dict[str, str]:
        plain = re.escape(text)
        pattern = re.compile(rf"{plain}(?!\w)(?<!\w{plain})" if whole_word else f"(?i){plain}")
        texts = ((path, self.peek(path)) for path in paths)
        sources = ((path, "\n".join(each.lines)) for path, each in texts if each)
        return {path: source for path, source in sources if pattern.search(source)}


class _RepositoryFile(Struct, frozen=True):
    path: str  # the path as the file system has it, not decoded for display
    id: str  # the file's blob id, or "" to read it from the work tree


class RepositoryFiles(ChangeOnlyContents):
    """Lets the reviewer open and search the changed files, and tracked files without secrets."""

    def __init__(
        self, git: Git, blobs: Blobs, listing: FileListing, diffed: Collection[Diffed]
    ) -> None:
        self._disk = Disk(git.root)
        super().__init__(files := [each.file for each in diffed], self._disk.roots)
        self.reach = ", ".join(listing.paths) or "the repository"
        self._converted = {each.file.path for each in diffed if each.reading != _AS_STORED}
        self._git = git
        self._bytes = Sides(git, blobs, new_on_disk=True)
        self._comparison = listing.comparison
        self._within = listing.paths
        self._entries = listing.entries
        self._deferred = frozenset(listing.deferred)
        self._diffed_paths = {file.path for file in files}
        self._excluded: tuple[object, set[str]] = None, set()

    def peek(self, path: str) -> Text | None:
        if path in self._diffed_paths:
            return super().peek(path)
        return text_of(self._read(path, limits.FILE_BYTES))

    def peek_data(self, path: str) -> bytes | None:
        if path in self._diffed_paths:
            return super().peek_data(path)
        return self._read(path, limits.IMAGE_BYTES)

    def files_called(self, name: str) -> list[str]:
        named = _ending_in(name, self._others)
        others = (path for path in named if self._read(path, limits.FILE_BYTES) is not None)
        return sorted([*super().files_called(name), *others])

    def _read(self, path: str, limit: int) -> bytes | None:
        """Reads a file that is not in the diff. None if it is missing, secret or out of scope."""
        stored = self._others.get(path)
        if stored is None or is_private(path) or not is_within(stored.path, self._within):
            return None
        if self._is_withheld(stored.path):
            return None
        entry = FileEntry(stored.path, stored.path, old_id=stored.id)
        if path in self._listed:
            return self._bytes.find(entry, "old" if stored.id else "new", limit, LFS)
        if has_secret_name(path) or stored.path in self._ignored_or_encrypted():
            return None
        data = self._bytes.find(entry, "old" if stored.id else "new", limit, LFS)
        return None if data is None or has_private_key(data) else data

    def _is_withheld(self, path: str) -> bool:
        """Whether `path` is an untracked file that now seems to hold secrets."""
        status = status_of(self._git, path) if path in self._deferred else None
        return bool(status and reason_to_withhold(self._git.root, path, status, self._within))

    def _lines_holding(self, text: str, whole_word: bool, among: Suffix) -> dict[str, str]:
        side, head = self._comparison.new_side, self._comparison.head or self._comparison.base
        where = {"work-tree": [], "index": ["--cached"], "commit": [head]}[side]
        suffix = [f":({'' if among.is_wanted else 'exclude'})*{among.text}"] if among.text else []
        output = self._git.run(
            *(*_GREP, "--word-regexp" if whole_word else "--ignore-case", "-e", text),
            *(*where, "--", *(literal(self._within) or suffix)),
            ok=(0, 1),
        )
        prefix = f"{head}:" if side == "commit" else ""
        files = (each.partition("\n") for each in os.fsdecode(output).split("\n\n"))
        lines = {display_path(path.removeprefix(prefix)): rows for path, _, rows in files}
        # Use Python to search the changed files that are untracked or re-encoded, since `git grep`
        # cannot. If the search text is not ASCII, use Python for all the changed files.
        own = self._changed.keys() - (self._greppable if text.isascii() else set())
        # Skip the untracked files that were too many to diff, since there may be thousands.
        read = filter(among.admits, own - set(map(display_path, self._deferred)))
        found = {path: lines[path] for path in lines.keys() - own}
        return found | self._read_through(read, text, whole_word)

    @cached_property
    def _greppable(self) -> set[str]:
        """The tracked files whose bytes, as `git grep` reads them, are the text that is shown."""
        on_disk = self._comparison.new_side == "work-tree"
        paths = (each.path for each in self._tracked if not (on_disk and each.id))
        return {display_path(path) for path in paths if "\n" not in path} - self._converted

    @cached_property
    def _others(self) -> dict[str, _RepositoryFile]:
        """The regular files of the reviewed code that are not in the diff, by displayed path."""
        files = {display_path(each.path): each for each in self._tracked} | self._listed
        gone = {display_path(entry.path) for entry in self._entries if not entry.new_path}
        return {path: files[path] for path in files.keys() - self._diffed_paths - gone}

    @cached_property
    def _listed(self) -> dict[str, _RepositoryFile]:
        """All changed regular files, including any that were listed but not diffed."""
        on_disk = self._comparison.new_side == "work-tree"
        regular = (entry for entry in self._entries if entry.new_mode.startswith(_REGULAR))
        files = [_RepositoryFile(entry.path, "" if on_disk else entry.new_id) for entry in regular]
        files += (_RepositoryFile(path, "") for path in self._deferred)
        return {display_path(each.path): each for each in files}

    @cached_property
    def _tracked(self) -> list[_RepositoryFile]:
        side, within = self._comparison.new_side, ["--", *literal(self._within)]
        if side == "commit":
            command = ["ls-tree", "-rz", self._comparison.head or self._comparison.base]
        else:
            command = ["ls-files", "-zv", "--stage"]
        files = []
        for row in split_z(self._git.run(*command, *within)):
            fields, _, path = row.partition("\t")
            if side == "commit":
                mode, _, id = fields.split()
            else:
                tag, mode, id, _ = fields.split()
                # Read assume-unchanged and skip-worktree files from the index, since their
                # local edits often hold passwords.
                id = "" if side == "work-tree" and tag == "H" else id
            if mode.startswith(_REGULAR):
                files.append(_RepositoryFile(path, id))
        return files

    def _ignored_or_encrypted(self) -> set[str]:
        """The tracked files that are git-ignored or encrypted, cached for up to one second."""
        now = int(monotonic()), fingerprint(self._git.common_folder / "info/exclude")
        if self._excluded[0] != now:
            state, run = self._comparison, self._git.run
            tree = [f"--with-tree={state.head or state.base}"] if state.new_side == "commit" else []
            ignored = run("ls-files", "-z", "--cached", "--ignored", "--exclude-standard", *tree)
            self._excluded = now, set(split_z(ignored + run("ls-files", "-z", "--", *_ENCRYPTED)))
        return self._excluded[1]


def _ending_in(name: str, paths: Iterable[str]) -> list[str]:
    tail = f"/{name}"
    return sorted(path for path in paths if path.endswith(tail) or path == name)
