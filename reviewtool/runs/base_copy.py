"""A temporary checkout of the base commit, for running a command without the change."""

import filecmp
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewtool.base import limits
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, split_z
from reviewtool.store.folders import make_store_folder
from reviewtool.syntax.rust_tests import split_tests

_PACKAGES = "node_modules"
_PACKAGE_CACHES = (".cache", ".vite", ".vite-temp", ".tmp")
# Matches git-ignored version files, such as setuptools-scm's _version.py, which a package needs in
# order to be imported.
_VERSION_FILE = re.compile(r"(?:^|/)_*version_*\.\w+$")


class BaseCopy:
    def __init__(self, original: Path, root: Path) -> None:
        self.original = original
        self.root = root

    def copy_in(self, paths: Iterable[str]) -> None:
        """Makes `paths` in this checkout match the work tree, by copying or deleting them."""
        for path in sorted(paths, key=lambda path: os.path.lexists(self.original / path)):
            source, target = self.original / path, self._cleared(path)
            if source.is_file() or source.is_symlink():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, target, follow_symlinks=False)

    def lay_inline_tests(self, path: str) -> bool:
        """Replaces the `#[cfg(test)]` code in this checkout's Rust file with the work tree's.

        Returns False if some of the file's tests could not be copied.
        """
        old, new = (Disk(root).read(path, limits.FILE_BYTES) for root in (self.root, self.original))
        code, tests = split_tests((new or b"").decode(errors="replace"))
        if old is not None:
            old_code, _ = split_tests(old.decode(errors="replace"))
            self._cleared(path).write_bytes(f"{old_code}\n{tests}\n".encode())
        return "test]" not in (code + tests if old is None else code)

    def overwrite(self, paths: Iterable[str], content: bytes) -> None:
        for target in map(self._cleared, paths):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)

    @contextmanager
    def preserving(self, paths: Iterable[Path]) -> Iterator[None]:
        """Backs up the test reports at `paths`, and on exit restores any that were overwritten."""
        spares = {path: self.root.parents[1] / f"spare{n}" for n, path in enumerate(paths)}
        saved = {path: shutil.copy2(path, to) for path, to in spares.items() if path.is_file()}
        try:
            yield
        finally:
            for path, spare in saved.items():
                if not (path.is_file() and filecmp.cmp(spare, path)):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(spare, path)

    def moved(self, arguments: Sequence[str]) -> list[str]:
        """Rewrites the work tree's absolute paths in `arguments` to point into this checkout.

        A path into a top-level folder that only the work tree has, such as .venv, is left alone.
        """

        def move(path: re.Match[str]) -> str:
            first = (path[1] or "").lstrip("/")
            is_only_there = (self.original / first).is_dir() and not (self.root / first).exists()
            return path[0] if is_only_there else f"{self.root}{path[1] or ''}"

        pattern = re.compile(rf"{re.escape(str(self.original))}(?![\w.-])(/[\w.-]+)?")
        return [pattern.sub(move, argument) for argument in arguments]

    def link_packages(self, folder: str) -> None:
        """Symlinks the work tree's node_modules into this checkout, package by package.

        A workspace package links to this checkout's own source, and not to the changed source.
        """
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        for entry in (self.original / folder).iterdir():
            path, target = f"{folder}/{entry.name}", entry.resolve()
            if entry.name.startswith("@") and entry.is_dir() and not entry.is_symlink():
                self.link_packages(path)
            elif entry.name not in _PACKAGE_CACHES and not os.path.lexists(self.root / path):
                if target.is_relative_to(self.original) and _PACKAGES not in target.parts:
                    target = self.root / target.relative_to(self.original)
                (self.root / path).symlink_to(target)

    def _cleared(self, path: str) -> Path:
        """Unlinks `path` and its parents if they are files or symlinks. Returns its full path."""
        for part in [*reversed(Path(path).parents), Path(path)]:
            if (self.root / part).is_symlink() or (self.root / part).is_file():
                (self.root / part).unlink()
        return self.root / path


@contextmanager
def base_copy(git: Git, base: str) -> Iterator[BaseCopy]:
    # With no writable /tmp, Python puts temporary files in the work tree. Use `.reviewtool/` then,
    # which git ignores.
    is_confined = Path(tempfile.gettempdir()).resolve().is_relative_to(git.root)
    within = make_store_folder(git.root) if is_confined else None
    with tempfile.TemporaryDirectory(
        prefix="reviewtool-", dir=within, ignore_cleanup_errors=True
    ) as name:
        folder = Path(name).resolve()
        copy = BaseCopy(git.root, folder / "base" / git.root.name)
        copy.root.mkdir(parents=True)
        private = Git(git.root, index=folder / "index")
        private.run("read-tree", base)
        private.run("checkout-index", "--all", f"--prefix={copy.root}/")
        untracked = split_z(git.run("ls-files", "-z", "--others", "--directory"))
        for path in untracked:
            if Path(path).name == _PACKAGES and (git.root / path).is_dir():
                copy.link_packages(path.removesuffix("/"))
        ignored = git.run("ls-files", "-z", "-oi", "--exclude-standard", "--directory")
        copy.copy_in(filter(_VERSION_FILE.search, split_z(ignored)))
        yield copy
