"""Records HEAD and the edited files' hashes, to tell later which code a command ran on."""

import os
import re
import stat
import time
from collections.abc import Collection
from functools import lru_cache, partial
from pathlib import Path

from reviewtool.base import limits
from reviewtool.base.secret_files import secret_in
from reviewtool.checkpoints.checkpoint import Tree, differing
from reviewtool.diff.file_roles import is_code
from reviewtool.runs.record import CodeState
from reviewtool.sources.diffing.private_index import PrivateIndex
from reviewtool.sources.diffing.submodules import Dirty, dirty_submodules, gitlinks_in
from reviewtool.sources.diffing.withholding import withheld_version
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, display_path, join_z, split_z, status_of

_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
# Maps the first character of a `git status --porcelain=v2` row to its field count before the path.
_FIELDS = {"1": 8, "u": 10, "?": 1}
_UNTRACKED_FILES = 20_000
_UNTRACKED_BYTES = 100_000_000
_CACHE = re.compile(
    r"(?:^|/)(?:__pycache__|node_modules|htmlcov|lcov-report|\.nyc_output|\.\w+_cache"
    r"|\.hypothesis|[^/]+\.egg-info)/|(?:^|/)\.coverage(?:\.[^/]+)?$"
)
_REPORT = re.compile(r"(?:cover(?:age)?|junit|reports?|results?)\b|\.(?:log|out|info|lcov)$")
_BUILT = re.compile(r"(?:^|/)(?:_?build|dist|target|coverage)/")
_BUILT_SITE = re.compile(r"^(?:_?site|out)/")
_SCRIPT = re.compile(r"\.(?:sql|(?:ba|z)?sh|ps1|s[ac]ss|less|j2|jinja2?|erb|graphql|proto|tf)$")


def is_cache(path: str) -> bool:
    """Whether the path is a tool's cache, such as __pycache__, even if git does not ignore it."""
    return bool(_CACHE.search(path))


def is_authored(path: str) -> bool:
    """Whether the path looks like source that someone wrote, and not like a command's output."""
    is_output = _REPORT.search(path) or _BUILT_SITE.search(path)
    is_page = path.endswith((".html", ".css")) and not is_output
    return bool(is_page or is_code(path) or _SCRIPT.search(path)) and not _BUILT.search(path)


def read_code_state(git: Git) -> CodeState:
    headers: dict[str, str] = {}
    tracked, untracked = list[str](), list[str]()
    for row in split_z(git.run(*_STATUS, "--untracked-files=all", "--ignore-submodules=dirty")):
        if row[0] == "#":
            headers.update([(row.split(" ")[1], row.split(" ")[-1])])
            continue
        path = row.split(" ", _FIELDS[row[0]])[-1]
        (untracked if row[0] == "?" else tracked).append(path)
    head, branch = headers["branch.oid"], headers["branch.head"]
    head = git.object_id("tree") if head == "(initial)" else head
    untracked, withheld = _split_untracked(git, untracked)
    edits = _hashed(git, head, [*tracked, *untracked]) if tracked or untracked else {}
    submodules = gitlinks_in(git.run("ls-files", "-z", "-v", "--stage"))
    dirty, _ = dirty_submodules(git.root, submodules, untracked=True)
    edits |= {
        display_path(path): _edited_submodule(git, path, each) for path, each in dirty.items()
    }
    names = tuple(map(display_path, untracked))
    branch_name = None if branch == "(detached)" else display_path(branch)
    return CodeState(head, branch_name, edits, names, withheld)


def _changed_entries(raw: bytes) -> dict[str, tuple[str, str]]:
    """Parses `git diff --raw -z` into each path's old and new "<mode> <blob id>", "" if absent."""
    fields = split_z(raw)
    entries = {}
    for row, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = row[1:].split(" ")
        old = f"{old_mode} {old_id}" if old_mode.strip("0") else ""
        entries[display_path(path)] = old, f"{new_mode} {new_id}" if new_mode.strip("0") else ""
    return entries


def over_base(root: Path, code: CodeState, base: str) -> Tree:
    """Returns "<mode> <blob id>" for each file in which `code` differs from the commit `base`."""
    if code.head == base:
        return code.edits
    between = _between(root, base, code.head)
    entries = {path: new for path, (_, new) in between.items()} | code.edits
    return {p: new for p, new in entries.items() if p not in between or between[p][0] != new}


def staged_over(git: Git, base: str) -> Tree:
    """Returns "<mode> <blob id>" for each file in which git's index differs from `base`."""
    options = ("--cached", "-z", "--no-renames", "--ita-invisible-in-index")
    changed = _changed_entries(git.run("diff-index", *options, base, "--"))
    return {path: new for path, (_, new) in changed.items()}


def written_between(
    git: Git, before: CodeState, after: CodeState, outputs: Collection[str]
) -> tuple[Tree, list[str]]:
    """Returns the files that a command produced, such as reports, and the other paths edited.

    `before` and `after` are the code's state around the command. `outputs` are paths that are
    already known to be produced by commands.
    """
    was, now = before.edits, over_base(git.root, after, before.head)
    untracked = set(after.untracked)
    made, edited = {}, []
    for path in sorted(differing(was, now)):
        is_report = _REPORT.search(path) and not is_code(path)
        is_product = path in outputs or ((path not in was or is_report) and not is_authored(path))
        if is_product and (path in untracked or path in before.untracked):
            made[path] = now.get(path, "")
        else:
            edited.append(path)
    return made, edited


def code_written_since(git: Git, code: CodeState, started: float) -> list[str]:
    """Returns the code files with an mtime after `started`, even if their edits were undone."""
    paths, now = [*split_z(git.run("ls-files", "-z")), *code.untracked], time.time()
    statuses = ((path, status_of(git, path)) for path in paths if is_code(path))
    return [
        display_path(p) for p, status in statuses if status and started <= status.st_mtime <= now
    ]


@lru_cache(maxsize=32)
def _between(root: Path, old: str, new: str) -> dict[str, tuple[str, str]]:
    return _changed_entries(Git(root).run("diff-tree", "-r", "-z", "--no-renames", old, new, "--"))


def _split_untracked(git: Git, untracked: list[str]) -> tuple[list[str], dict[str, str]]:
    """Returns the untracked files to hash, and a short checksum for each one that holds secrets.

    A full hash would let someone confirm a guessed password. The checksum is too short for that.
    """
    to_hash, withheld = [], {}
    room = _UNTRACKED_BYTES
    for path in [path for path in untracked if not is_cache(path)][:_UNTRACKED_FILES]:
        status = status_of(git, path)
        if not status or path.endswith("/") or status.st_size > min(room, limits.IMAGE_BYTES):
            continue
        room -= status.st_size
        head = partial(Disk(git.root).head, path, limits.FILE_BYTES)
        if stat.S_ISREG(status.st_mode) and secret_in(path, head):
            withheld[display_path(path)] = withheld_version(git.root, path, status)
        else:
            to_hash.append(path)
    return to_hash, withheld


def unchanged_secrets(root: Path, code: CodeState, paths: set[str]) -> set[str]:
    """Returns the secret files in `paths`, such as .env, unedited since `code` was recorded."""
    statuses = {path: status_of(Git(root), path) for path in paths.intersection(code.withheld)}
    now = {path: each and withheld_version(root, path, each) for path, each in statuses.items()}
    return {path for path, version in now.items() if code.withheld[path] == version}


def _hashed(git: Git, head: str, paths: list[str]) -> Tree:
    """Returns git's "<mode> <blob id>" for each of `paths` that differs on disk from `head`."""
    readable = (path for path in paths if not _is_unreadable(git.root / path))
    with PrivateIndex(git).copy() as private:
        options = ("--add", "--remove", "--replace", "--info-only", "-z", "--stdin")
        private.run("update-index", *options, stdin=join_z(readable))
        return staged_over(private, head)


def _edited_submodule(git: Git, path: str, dirty: Dirty) -> str:
    """Returns "MODE COMMIT HASH" for a submodule, where HASH covers its uncommitted edits."""
    from reviewtool.diff.patch.file_diffs import version_of
    from reviewtool.sources.diffing.unseen_edits import submodule_edits

    return f"160000 {dirty.head} {version_of(submodule_edits(git, path, dirty.paths)[1])}"


def _is_unreadable(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and not os.access(path, os.R_OK)
