"""A change at one moment."""

from dataclasses import dataclass, field

from msgspec import Struct

from reviewtool.diff.change import Content

# Files by path, each as git lists it: "MODE ID".
Tree = dict[str, str]


class Placeholder(Struct, frozen=True):
    """Says why a file's bytes were not kept. Its blob holds only what identifies the file."""

    content: Content
    notes: tuple[str, ...] = ()


class Details(Struct, frozen=True, omit_defaults=True):
    """What the trees do not tell."""

    base: str | None = None  # the repository's commit; "" if unknown, None outside git
    comparison: str = ""
    is_whole: bool = False
    generated: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()  # the paths in which the base has since met the change
    has_bases_edits: bool = False  # git was too old to tell them from the change's
    # Our entry for a file that the repository calls otherwise, as it does one behind a filter.
    aliases: dict[str, str] = {}
    placeholders: dict[str, Placeholder] = {}  # by entry


@dataclass(frozen=True)
class Checkpoint:
    """Both sides of the changed files. It holds no other file, so its cost is the change's."""

    old: Tree
    new: Tree
    details: Details = field(default_factory=Details)

    @property
    def paths(self) -> set[str]:
        return self.old.keys() | self.new.keys()

    def has_base_of(self, other: "Checkpoint") -> bool:
        return self.details.base == other.details.base != ""

    def is_same_as(self, other: "Checkpoint") -> bool:
        return self.has_base_of(other) and (self.old, self.new) == (other.old, other.new)

    def over(self, base: Tree) -> Tree:
        """The files of a larger part of its base, with this change made to them."""
        paths = self.paths
        return {path: entry for path, entry in base.items() if path not in paths} | self.new


def differing(one: Tree, other: Tree) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def only(paths: set[str], tree: Tree) -> Tree:
    return {path: tree[path] for path in sorted(paths) if path in tree}


def trimmed(base: Tree, new: Tree, details: Details) -> Checkpoint:
    """Less the files that are the same in both."""
    changed = differing(base, new)
    return Checkpoint(only(changed, base), only(changed, new), details)


def side_by_side(earlier: Checkpoint, later: Checkpoint) -> tuple[Tree, Tree]:
    """The files that differ between two checkpoints on one base, as each has them."""
    base = earlier.old | later.old
    before, after = earlier.over(base), later.over(base)
    changed = differing(before, after)
    return only(changed, before), only(changed, after)
