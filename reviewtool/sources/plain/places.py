"""The paths named for a plain review: where each is, and what the review calls it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewtool.sources.disk import Disk
from reviewtool.sources.targets.target import Target

_MOST_PARTS = 3


class Place(NamedTuple):
    base: Path
    name: str  # from `base`, and as shown; "." if it is `base` itself

    @property
    def path(self) -> Path:
        return self.base / self.name


def places_of(root: Path, target: Target) -> list[Place]:
    """Named from the folder where the review was started, or by as few last parts as will do."""
    start = root / target.started_in
    paths = [root / path for path in target.paths]
    bases = list(paths)
    for _ in range(_MOST_PARTS):
        pairs = zip(paths, bases, strict=True)
        bases = [start if path.is_relative_to(start) else base.parent for path, base in pairs]
        if not _could_clash(places := _named(paths, bases)):
            return places
    return _named(paths, [Path(os.path.commonpath(paths))] * len(paths))


def root_spellings(root: Path, target: Target, places: Sequence[Place]) -> list[str]:
    """Whatever may stand before a name when an agent cites it: "/tmp", "..", "~/plans"."""
    spellings: list[str] = []
    for base in dict.fromkeys(place.base for place in places):
        spellings += Disk(base).roots
        spellings += (os.path.relpath(base, here) for here in (root / target.started_in, root))
        if base.is_relative_to(home := Path.home().resolve()):
            spellings.append(str("~" / base.relative_to(home)))
    # What was typed may lead through a symlink.
    for typed in map(os.path.normpath, target.typed_paths):
        tails = (f"/{place.name}".removesuffix("/.") for place in places)
        if fitting := [tail for tail in tails if typed.endswith(tail)]:
            spellings.append(typed.removesuffix(max(fitting, key=len)))
    return sorted(set(spellings) - {"."}, key=lambda each: (-len(each), each))


def _named(paths: Sequence[Path], bases: Sequence[Path]) -> list[Place]:
    pairs = zip(paths, bases, strict=True)
    return [Place(base, path.relative_to(base).as_posix()) for path, base in pairs]


def _could_clash(places: Sequence[Place]) -> bool:
    """Whether two files could come to have one name."""
    tops = {(place.base, place.name.partition("/")[0]) for place in places}
    names, bases = {name for _, name in tops}, {base for base, _ in tops}
    return len(names) < len(tops) or ("." in names and len(bases) > 1)
