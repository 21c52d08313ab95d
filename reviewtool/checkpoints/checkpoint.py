"""A checkpoint: both sides of a change at one moment."""

from msgspec import Struct

from reviewtool.diff.change import Content

# Maps each path to its entry, which is git's "MODE ID".
Tree = dict[str, str]
FILE_MODE = "100644"


class OmittedFile(Struct, frozen=True):
    """Why a file's content is not in a checkpoint. A stand-in blob takes its place."""

    content: Content
    notes: tuple[str, ...] = ()


UNKEPT = OmittedFile("unavailable", ("Its text at that time was not kept",))


class Details(Struct, frozen=True, omit_defaults=True):
    """A checkpoint's metadata, which is stored beside its trees as details.json."""

    base: str | None = None  # the base commit; "" if unknown, None outside git
    comparison: str = ""
    is_whole: bool = False
    generated: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()  # paths that conflicted when the checkpoint was rebased
    has_bases_edits: bool = False  # git was too old to rebase, so diffs include upstream's edits
    # Maps git's "MODE ID" of a file to the checkpoint's, where a filter or the like changed it.
    aliases: dict[str, str] = {}
    placeholders: dict[str, OmittedFile] = {}  # files not stored, by their stand-in's "MODE ID"


class Checkpoint(Struct, frozen=True):
    """The old and new entries of the changed files. Unchanged files are not stored."""

    old: Tree
    new: Tree
    details: Details = Details()

    @property
    def paths(self) -> set[str]:
        return self.old.keys() | self.new.keys()

    def has_base_of(self, other: "Checkpoint") -> bool:
        return self.details.base == other.details.base != ""

    def is_same_as(self, other: "Checkpoint") -> bool:
        return self.has_base_of(other) and (self.old, self.new) == (other.old, other.new)

    def over(self, base: Tree) -> Tree:
        """Applies this change to `base`, which may hold more files than the change touches."""
        paths = self.paths
        return {path: entry for path, entry in base.items() if path not in paths} | self.new


def differing(one: Tree, other: Tree) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def only(paths: set[str], tree: Tree) -> Tree:
    return {path: tree[path] for path in sorted(paths) if path in tree}


def trimmed(base: Tree, new: Tree, details: Details) -> Checkpoint:
    """Makes a checkpoint of only the files that differ between `base` and `new`."""
    changed = differing(base, new)
    return Checkpoint(only(changed, base), only(changed, new), details)


def side_by_side(earlier: Checkpoint, later: Checkpoint) -> tuple[Tree, Tree]:
    """The earlier and later trees of the files that differ. Both must have the same base."""
    base = earlier.old | later.old
    before, after = earlier.over(base), later.over(base)
    changed = differing(before, after)
    return only(changed, before), only(changed, after)
