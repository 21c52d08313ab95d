"""Defines `Checkpoint`, a snapshot of the old and new versions of all the changed files."""

from msgspec import Struct

from reviewtool.diff.change import Content

# Maps each file's path to its git mode and blob id, as the string "MODE ID".
Tree = dict[str, str]
FILE_MODE = "100644"


class OmittedFile(Struct, frozen=True):
    """Why a file's content was left out of a snapshot of the code, such as being too large."""

    content: Content
    notes: tuple[str, ...] = ()


UNKEPT = OmittedFile("unavailable", ("Its text at that time was not kept",))


class Details(Struct, frozen=True, omit_defaults=True):
    """The metadata of a snapshot of the code, stored in its git tree as details.json."""

    base: str | None = None  # the commit that the diff starts from; "" if unknown, None outside git
    comparison: str = ""
    is_whole: bool = False
    generated: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()  # the files that had conflicts when the snapshot was rebased
    # True if git was too old to rebase this snapshot, so diffs from it include upstream's edits.
    has_bases_edits: bool = False
    # Maps a file's "MODE ID" in the user's repository to its "MODE ID" in this snapshot, if they
    # differ, as they do for Git LFS files.
    aliases: dict[str, str] = {}
    # The files whose content was left out, by the "MODE ID" of the dummy blob that replaces each.
    placeholders: dict[str, OmittedFile] = {}


class Checkpoint(Struct, frozen=True):
    """A snapshot of a diff: the git mode and blob id of each changed file, before and after."""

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
        """Returns the files of `base` with this snapshot's additions, edits and deletions."""
        paths = self.paths
        return {path: entry for path, entry in base.items() if path not in paths} | self.new


def differing(one: Tree, other: Tree) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def only(paths: set[str], tree: Tree) -> Tree:
    return {path: tree[path] for path in sorted(paths) if path in tree}


def trimmed(base: Tree, new: Tree, details: Details) -> Checkpoint:
    """Returns a snapshot of only the files that differ between the trees `base` and `new`."""
    changed = differing(base, new)
    return Checkpoint(only(changed, base), only(changed, new), details)


def side_by_side(earlier: Checkpoint, later: Checkpoint) -> tuple[Tree, Tree]:
    """Returns each snapshot's version of the files in which they differ. They must share a base."""
    base = earlier.old | later.old
    before, after = earlier.over(base), later.over(base)
    changed = differing(before, after)
    return only(changed, before), only(changed, after)
