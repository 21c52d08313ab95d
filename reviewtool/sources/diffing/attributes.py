"""Reads the .gitattributes settings that affect how a file's diff is shown."""

from collections.abc import Sequence

from msgspec import Struct

from reviewtool.sources.git import Git, join_z, split_z

_NAMES = ("linguist-generated", "filter", "diff", "encoding", "working-tree-encoding")


class GitAttributes(Struct, frozen=True):
    generated: bool | None = None
    filter: str | None = None
    driver: str | None = None  # the file's diff driver in .gitattributes
    undiffed: bool = False  # .gitattributes marks the file `binary` or `-diff`
    encoding: str | None = None


def attributes_of(git: Git, paths: Sequence[str]) -> dict[str, GitAttributes]:
    values = split_z(git.run("check-attr", "-z", "--stdin", *_NAMES, stdin=join_z(paths)))[2::3]
    rows = zip(*[iter(values)] * len(_NAMES), strict=True)
    return {
        path: GitAttributes(
            generated=None if generated == "unspecified" else generated not in ("unset", "false"),
            filter=_named(filter),
            driver=_named(diff),
            undiffed=diff == "unset",
            encoding=_named(encoding) or _named(on_disk),
        )
        for path, (generated, filter, diff, encoding, on_disk) in zip(paths, rows, strict=True)
    }


def _named(value: str) -> str | None:
    return None if value in ("unspecified", "set", "unset") else value
