"""Resolves the paths given to --plain, and chooses the short names that the review shows."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from reviewtool.sources.disk import Disk
from reviewtool.sources.targets.target import Target

_MOST_PARTS = 3


class NamedPath(Struct, frozen=True):
    base: Path
    name: str  # the path relative to the `base` folder; "." for that folder itself

    @property
    def path(self) -> Path:
        return self.base / self.name


def places_of(root: Path, target: Target) -> list[NamedPath]:
    """Chooses the name that the review shows for each path that was given to --plain.

    A name is relative to the folder where the command ran, or else is a short unique ending of the
    path.
    """
    start = root / target.started_in
    paths = [root / path for path in target.paths]
    bases = list(paths)
    for _ in range(_MOST_PARTS):
        pairs = zip(paths, bases, strict=True)
        bases = [start if path.is_relative_to(start) else base.parent for path, base in pairs]
        if not _could_clash(places := _named(paths, bases)):
            return places
    return _named(paths, [Path(os.path.commonpath(paths))] * len(paths))


def paths_from_root(root: Path, target: Target, names: Sequence[str]) -> list[str]:
    """Turns files' names in the review into paths from `root`, or absolute ones outside it."""
    # Names with the same first part have the same base, since `places_of` allows no clash.
    bases = {place.name.partition("/")[0]: place.base for place in places_of(root, target)}
    found = ((bases.get(name.partition("/")[0], bases.get(".")), name) for name in names)
    return [str(base / name).removeprefix(f"{root}/") for base, name in found if base]


def root_spellings(root: Path, target: Target, places: Sequence[NamedPath]) -> list[str]:
    """Returns the prefixes, such as ".." or "~/plans", that a path to a reviewed file may have."""
    spellings: list[str] = []
    for base in dict.fromkeys(place.base for place in places):
        spellings += Disk(base).roots
        spellings += (os.path.relpath(base, here) for here in (root / target.started_in, root))
        if base.is_relative_to(home := Path.home().resolve()):
            spellings.append(str("~" / base.relative_to(home)))
    # Also accept each folder as the user typed it, since it may pass through a symlink.
    for typed in map(os.path.normpath, target.typed_paths):
        tails = (f"/{place.name}".removesuffix("/.") for place in places)
        if fitting := [tail for tail in tails if typed.endswith(tail)]:
            spellings.append(typed.removesuffix(max(fitting, key=len)))
    return sorted(set(spellings) - {"."}, key=lambda each: (-len(each), each))


def _named(paths: Sequence[Path], bases: Sequence[Path]) -> list[NamedPath]:
    pairs = zip(paths, bases, strict=True)
    return [NamedPath(base, path.relative_to(base).as_posix()) for path, base in pairs]


def _could_clash(places: Sequence[NamedPath]) -> bool:
    """Whether two different files could get the same name in the review."""
    tops = {(place.base, place.name.partition("/")[0]) for place in places}
    names, bases = {name for _, name in tops}, {base for base, _ in tops}
    return len(names) < len(tops) or ("." in names and len(bases) > 1)
