"""Validates the paths given to `--plain`, and builds the `Target` that describes them."""

import os
from pathlib import Path

from msgspec.structs import replace

from reviewtool.base.errors import BadInput
from reviewtool.sources.disk import is_private
from reviewtool.sources.git import Git, display_path
from reviewtool.sources.plain.places import places_of
from reviewtool.sources.plain.survey import survey_of
from reviewtool.sources.targets.target import Target, TargetOptions

_NAMED_IN_TITLE = 3


def with_file_as_plain(root: Path | None, start: Path, options: TargetOptions) -> TargetOptions:
    """Treats `serve FILE` as `serve --plain FILE`, unless FILE is also a git revision."""
    name = options.rev
    if not name or not os.path.isfile(_located(start, name)):  # noqa: PTH113
        return options
    if root and (root / ".git").exists() and Git(root).commit(name):
        return options
    return replace(options, rev=None, plain=(name,))


def plain_target(root: Path, start: Path, typed: tuple[str, ...], branch: str | None) -> Target:
    start = start.resolve()
    paths = {_checked(start, name) for name in typed}
    target = Target(
        "plain",
        branch=branch,
        # Relative to the root where possible, so that the project can be moved.
        paths=tuple(sorted(_from(root, path) for path in paths)),
        started_in=_from(root, start),
        typed_paths=typed,
    )
    places = places_of(root, target)
    survey_of(places)  # raises BadInput for a huge folder, before the review is created
    names = [display_path(place.base.name if place.name == "." else place.name) for place in places]
    more = len(names) - _NAMED_IN_TITLE
    label = ", ".join(names[:_NAMED_IN_TITLE]) + (f" and {more} more" if more > 0 else "")
    return replace(target, label=label)


def _checked(start: Path, typed: str) -> Path:
    path = _located(start, typed)
    if not typed or not os.path.lexists(path):
        raise BadInput(
            f"There is no file or folder {typed!r:.200}. Check the spelling; "
            f"a relative path starts from {start}."
        )
    real = Path(os.path.realpath(path))
    if path.is_symlink():
        raise BadInput(f"{typed} is a link, which is not followed. To review {real}, name that.")
    if any(map(is_private, real.parts)):
        raise BadInput(f"{typed} belongs to git or to reviewtool. Copy it elsewhere to review it.")
    if not (real.is_file() or real.is_dir()):
        raise BadInput(f"{typed} is neither a file nor a folder. Save it to a file, and name that.")
    if not os.access(real, os.R_OK):
        raise BadInput(f"{typed} cannot be read. Check its permissions.")
    return real


def _located(start: Path, typed: str) -> Path:
    """Resolves a path argument against `start`, expanding "~/" since an MCP client has no shell."""
    return Path.home() / typed[2:] if typed.startswith("~/") else start / typed


def _from(root: Path, path: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
