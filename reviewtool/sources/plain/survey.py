"""Which files a plain review holds, found without reading any or following a link."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.secret_files import has_secret_name
from reviewtool.sources.disk import is_private
from reviewtool.sources.plain.places import Place

MOST_ENTRIES = 2_000
MOST_BYTES = 50_000_000
HIDDEN = "hidden"
SECRET = "likely to hold secrets"
_SPECIAL = "linked or not a regular file"
_UNREADABLE = "not readable"


class Found(NamedTuple):
    base: Path
    status: os.stat_result
    is_named: bool  # and not only in a folder that is


@dataclass
class Survey:
    """Its keys are names as the file system spells them."""

    files: dict[str, Found] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # with the reason
    missing: list[str] = field(default_factory=list)  # of the named paths
    entries: int = 0


def survey_of(places: Sequence[Place]) -> Survey:
    survey = Survey()
    for place in places:
        status = _status(place.path)
        if status and stat.S_ISREG(status.st_mode):
            survey.files[place.name] = Found(place.base, status, is_named=True)
        elif status and stat.S_ISDIR(status.st_mode):
            _walk(place, survey)
        else:
            survey.missing.append(place.name)
    sizes = (found.status.st_size for found in survey.files.values())
    if sum(size for size in sizes if size <= limits.IMAGE_BYTES) > MOST_BYTES:
        raise _too_much(f"These files hold over {MOST_BYTES:,} bytes")
    survey.skipped = {name: why for name, why in survey.skipped.items() if name not in survey.files}
    return survey


def _walk(place: Place, survey: Survey) -> None:
    folders = [place.name]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(place.base / folder) as entries:
                for entry in entries:
                    name = f"{folder}/{entry.name}".removeprefix("./")
                    if is_private(entry.name):
                        continue
                    survey.entries += 1
                    if survey.entries > MOST_ENTRIES:
                        raise _too_much(f"{place.path} has over {MOST_ENTRIES:,} files and folders")
                    if why := _why_skipped(entry, place):
                        survey.skipped[name] = why
                    elif entry.is_dir():
                        folders.append(name)
                    else:
                        with suppress(FileNotFoundError):
                            found = Found(place.base, entry.stat(follow_symlinks=False), False)
                            survey.files.setdefault(name, found)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            survey.skipped[folder] = _UNREADABLE


def _why_skipped(entry: os.DirEntry[str], place: Place) -> str | None:
    if entry.name.startswith("."):
        return HIDDEN
    if entry.is_dir(follow_symlinks=False):
        return None
    if not entry.is_file(follow_symlinks=False):
        return _SPECIAL
    # The named folder's own name counts, as in .ssh/config, but not those above it.
    return SECRET if has_secret_name(entry.path.removeprefix(str(place.path.parent))) else None


def _status(path: Path) -> os.stat_result | None:
    try:
        # A folder on the way may have become a link since the path was named.
        return path.lstat() if os.path.realpath(path) == str(path) else None
    except OSError:
        return None


def _too_much(cause: str) -> BadInput:
    return BadInput(f"{cause}, which is the limit for --plain. Name a smaller folder, or files.")
