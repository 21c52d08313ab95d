"""Matches the paths in a report to the repository's files."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from reviewtool.sources.disk import Disk

_GO_MODULE = re.compile(rb'(?m)^module\s+"?([^\s"]+)')


class ProjectFiles:
    def __init__(self, root: Path, folder: Path, paths: Iterable[str]) -> None:
        """`folder` is where the command ran. `paths` lists the project's files within `root`."""
        self.root = root
        self._folder = folder
        self._paths = set(paths)

    def find(self, name: str, sources: Iterable[str] = ()) -> str | None:
        """Returns the project's file that a report calls `name`, or None.

        `sources` are folders that the report says its paths may be relative to.
        """
        name = name.removeprefix("file://").replace("\\", "/").replace("\0", "")
        for module, folder in self._go_modules if name.endswith(".go") else ():
            if name.startswith(f"{module}/"):
                return self._inside(folder / name.removeprefix(f"{module}/"))
        starts = [*(self._folder / source for source in sources), self._folder, self.root]
        if found := next(filter(None, (self._inside(start / name) for start in starts)), None):
            return found
        # The file exists but is not the project's, so it is a library or an installed copy.
        if any(os.path.lexists(start / name) for start in starts):
            return None
        return self._by_ending(name)

    def _inside(self, path: Path) -> str | None:
        for spell in (os.path.normpath, os.path.realpath):
            if (relative := os.path.relpath(spell(path), self.root)) in self._paths:
                return relative
        return None

    def _by_ending(self, name: str) -> str | None:
        """Finds a project file by path suffix, as a report may omit src/ or add a prefix."""
        named = self._by_name.get(name.rpartition("/")[2], [])
        if name.startswith("/"):
            return max((path for path in named if name.endswith(f"/{path}")), key=len, default=None)
        found = [path for path in named if f"/{path}".endswith(f"/{name}")]
        found = [path for path in found if (self.root / path).is_relative_to(self._folder)] or found
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self._paths:
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index

    @cached_property
    def _go_modules(self) -> list[tuple[str, Path]]:
        """The import path and folder of each Go module, with the longest import path first."""
        paths, disk = self._by_name.get("go.mod", []), Disk(self.root)
        named = ((_GO_MODULE.search(disk.head(path, 10_000)), path) for path in paths)
        modules = [
            (os.fsdecode(name[1]), (self.root / path).parent) for name, path in named if name
        ]
        return sorted(modules, key=lambda each: -len(each[0]))
