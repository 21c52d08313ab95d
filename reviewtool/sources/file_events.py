"""Watches a repository's files, index and refs for changes."""

import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.sources.disk import is_private
from reviewtool.sources.git import Git, GitError, join_z, split_z

POLL_SECONDS = 1.0
_POLLS_BEFORE_RETRY = 30
_SETTLE_SECONDS = 2.0
_GIT_FILES = frozenset({"HEAD", "MERGE_HEAD", "index", "packed-refs", "config"})
_GIT_FOLDERS = ("refs", "reftable", "info")
# On macOS, FSEvents fails with many paths but watches a whole tree cheaply. With inotify, each
# folder needs its own watch.
_WATCHES_TREES = sys.platform == "darwin"
# A running watcher cannot be given new folders, so a second one watches them. Past this many new
# folders, both watchers are restarted.
_LATE_FOLDERS = 50
_RULE_FILES = (".gitignore", ".gitattributes", ".gitmodules")

# The paths that changed in the work tree, or None if any file may have changed.
Touched = frozenset[str] | None


def watch_repository(
    git: Git, stop: threading.Event, *, work_tree: bool, also_when: Callable[[], bool] = bool
) -> Iterator[Touched]:
    """Yields the changed paths after each change to the repository, until `stop` is set.

    `also_when` is polled, and returns True for a change that touches no file.
    """
    while not stop.is_set():
        try:
            yield from _Watch(git, work_tree).run(stop, also_when)
        except FileNotFoundError:  # a folder was deleted while the watch was being set up
            if not stop.wait(0.1):
                yield None
        # Watching failed, perhaps at the inotify limit, so poll for a while and then try again.
        except (OSError, RuntimeError, UnicodeError, ReviewError):
            for _ in range(_POLLS_BEFORE_RETRY):
                also_when()
                yield None
                if stop.wait(POLL_SECONDS):
                    return


def _batches(
    folders: Iterable[Path], stop: threading.Event, *, wait: int, step: int
) -> Generator[set[Path], None, None]:
    """Yields changed paths, debounced by `step` ms, or an empty set after `wait` ms with none."""
    from watchfiles import watch

    batches = watch(
        *folders,
        watch_filter=None,
        debounce=200,
        step=step,
        stop_event=stop,
        rust_timeout=wait,
        yield_on_timeout=True,
        recursive=_WATCHES_TREES,
        ignore_permission_denied=False,
    )
    with closing(batches):
        yield from ({Path(path) for _, path in batch} for batch in batches)


def _is_folder(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_dir() and not path.is_symlink()


class _Watch:
    """Watches a repository. On Linux it watches each folder separately, to skip ignored ones."""

    def __init__(self, git: Git, work_tree: bool) -> None:
        self._git = git
        self._root = git.root.resolve()
        self._work_tree = work_tree
        self._git_folders = {git.folder.resolve(), git.common_folder.resolve()}
        self._ignored: dict[str, bool] = {}
        # Tracked files that .gitignore matches, and their parent folders. They are watched anyway.
        self._tracked: set[str] = set()
        self._submodules: set[str] = set()
        self._late: set[str] = set()
        self._late_batches: Generator[set[Path], None, None] | None = None
        self._folders = self._trees() if _WATCHES_TREES else self._scan()

    def run(self, stop: threading.Event, also_when: Callable[[], bool]) -> Iterator[Touched]:
        """Yields each batch of changed paths. Returns when the watcher must be restarted."""
        try:
            with closing(_batches(self._folders, stop, wait=200, step=100)) as batches:
                for number, batch in enumerate(batches):
                    late = next(self._late_batches, set()) if self._late_batches else set()
                    paths = self._that_matter(batch | late)
                    # Report the first batch even if empty, to cover edits from before the watch.
                    is_unknown = also_when() or number == 0
                    if not (is_unknown or paths):
                        continue
                    self._let_git_finish(stop)
                    touched = None if is_unknown else self._touched(paths, stop)
                    yield touched
                    if _WATCHES_TREES:
                        if self._may_ignore_others(paths):
                            self._read_rules()
                    elif touched is None and self._is_outdated(paths, is_first=number == 0):
                        return
        finally:
            if self._late_batches:
                self._late_batches.close()

    def _touched(self, paths: Collection[Path], stop: threading.Event) -> Touched:
        """Starts watching any new folders, and returns the changed paths, or None if unknown."""
        # FSEvents may spell a path with other case or accents than git does, so on macOS the
        # changed paths count as unknown.
        if _WATCHES_TREES or any(self._git_folder_of(p) or p.name in _RULE_FILES for p in paths):
            return None
        if not self._watched().isdisjoint(paths):
            return None
        touched = {self._relative(path) for path in paths}
        made = [self._relative(path) for path in paths if _is_folder(path)]
        late = self._tree_of([*self._late, *made]) if made else self._late
        while late != self._late:
            if len(late) > _LATE_FOLDERS:
                return None
            if self._late_batches:
                self._late_batches.close()
            self._late_batches = _batches(
                [self._root / path for path in late], stop, wait=1, step=20
            )
            next(self._late_batches, None)  # the watcher starts on its first iteration
            self._late, late = late, self._tree_of(late)
            touched |= self._late
        return frozenset(touched)

    def _is_outdated(self, paths: Collection[Path], *, is_first: bool) -> bool:
        # If a watched folder itself changed, it may have been re-created, which ends its watch.
        if not self._watched().isdisjoint(paths):
            return True
        may_differ = is_first or self._may_ignore_others(paths) or any(map(_is_folder, paths))
        return may_differ and self._scan() != self._watched()

    def _watched(self) -> set[Path]:
        return self._folders | {self._root / path for path in self._late}

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _git_folder_of(self, path: Path) -> Path | None:
        return next((up for up in path.parents if up in self._git_folders), None)

    def _may_ignore_others(self, paths: Collection[Path]) -> bool:
        names = {path.name for path in paths}
        if not names.isdisjoint((".gitignore", ".gitmodules", "exclude", "config")):
            return True
        return "index" in names and self._work_tree and self._tracked_but_ignored() != self._tracked

    def _read_rules(self) -> None:
        if self._work_tree:
            self._ignored.clear()
            self._tracked = self._tracked_but_ignored()
            known, self._submodules = self._submodules, set(self._submodules_in(self._root))
            for path in self._submodules - known:
                # A commit in a submodule writes only to its own git folder.
                with suppress(GitError):
                    self._git_folders.add(Git(self._root / path).folder.resolve())
            self._git_folders = set(filter(Path.is_dir, self._git_folders))

    def _submodules_in(self, top: Path) -> Iterator[str]:
        """Yields the paths of the submodules that are checked out, at any depth."""
        if (top / ".gitmodules").is_file():
            listed = ("config", "-z", "-f", str(top / ".gitmodules"), "--get-regexp", r"\.path$")
            for row in split_z(self._git.run(*listed, ok=(0, 1, 128))):
                tree = top / row.partition("\n")[2]
                if top in tree.parents and tree.resolve() == tree and (tree / ".git").exists():
                    yield self._relative(tree)
                    yield from self._submodules_in(tree)

    def _trees(self) -> set[Path]:
        self._read_rules()
        tops = self._git_folders | ({self._root} if self._work_tree else set())
        return {top for top in tops if tops.isdisjoint(top.parents)}

    def _scan(self) -> set[Path]:
        self._read_rules()
        folders = set(self._git_folders)
        for top in (folder / name for folder in self._git_folders for name in _GIT_FOLDERS):
            folders.update(Path(folder) for folder, _, _ in os.walk(top))
        if not self._work_tree:
            return folders
        return folders | {self._root / path for path in self._tree_of([""])}

    def _tree_of(self, tops: Iterable[str]) -> set[str]:
        folders, level = set(), list(tops)
        while level:
            folders.update(level)
            inner = {each for path in level for each in self._inside(path)}
            level = self._not_ignored(list(inner - folders))
        return folders

    def _inside(self, folder: str) -> list[str]:
        with suppress(OSError), os.scandir(self._root / folder) as scan:
            entries = list(scan)
            if (
                not folder
                or folder in self._submodules
                or all(entry.name != ".git" for entry in entries)
            ):
                return [
                    f"{folder}/{entry.name}".removeprefix("/")
                    for entry in entries
                    if entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK)
                ]
        return []

    def _that_matter(self, paths: set[Path]) -> list[Path]:
        of_git, of_work = [], []
        for path in paths:
            if folder := self._git_folder_of(path):
                top, *below = path.relative_to(folder).parts
                if top in _GIT_FILES or (below and top in _GIT_FOLDERS and path.suffix != ".lock"):
                    of_git.append(path)
            elif self._root in path.parents:
                of_work.append(self._relative(path))
        return [*of_git, *(self._root / path for path in self._not_ignored(of_work))]

    def _not_ignored(self, paths: list[str]) -> list[str]:
        paths = [path for path in paths if not is_private(path)]
        # "./" keeps a leading colon from being read as pathspec magic.
        asked = [f"./{path}" for path in paths if path not in self._ignored]
        ignored = set()
        if asked:
            command = ("check-ignore", "-z", "--stdin", "--no-index")
            # `git check-ignore` exits 128 if a path's parent has just become a symlink. The path
            # then counts as not ignored.
            ignored = set(split_z(self._git.run(*command, stdin=join_z(asked), ok=(0, 1, 128))))
        kept = [
            path
            for path in paths
            if path in self._tracked
            or path.endswith(".gitignore")
            or not (self._ignored.get(path) or f"./{path}" in ignored)
        ]
        if len(self._ignored) > 50_000:
            self._ignored.clear()
        self._ignored.update((path[2:], path in ignored) for path in asked)
        return kept

    def _tracked_but_ignored(self) -> set[str]:
        files = split_z(self._git.run("ls-files", "-z", "-ci", "--exclude-standard"))
        return {*files, *(str(folder) for file in files for folder in Path(file).parents)}

    def _let_git_finish(self, stop: threading.Event) -> None:
        """Waits up to 2 s for git to release index.lock, so as not to diff a half-done checkout."""
        with suppress(OSError):
            lock = self._git.folder / "index.lock"
            while 0 <= time.time() - lock.stat().st_ctime < _SETTLE_SECONDS:
                if stop.wait(0.02):
                    return
