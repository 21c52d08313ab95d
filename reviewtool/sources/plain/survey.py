"""Lists the files of a --plain review, without reading them or following symlinks."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.secret_files import has_secret_name
from reviewtool.sources.disk import is_private
from reviewtool.sources.plain.places import NamedPath

MOST_ENTRIES = 2_000
MOST_BYTES = 50_000_000
HIDDEN = "hidden"
SECRET = "likely to hold secrets"
_SPECIAL = "linked or not a regular file"
_UNREADABLE = "not readable"


class SurveyedFile(Struct, frozen=True):
    base: Path
    status: os.stat_result
    is_named: bool  # true if named on the command line, false if found inside a folder


class Survey(Struct):
    """The files that a --plain review includes or skips, keyed by their displayed paths."""

    files: dict[str, SurveyedFile] = {}
    skipped: dict[str, str] = {}  # why each skipped file was left out, by its name
    missing: list[str] = []  # paths given on the command line that do not exist
    entries: int = 0


def survey_of(places: Sequence[NamedPath]) -> Survey:
    survey = Survey()
    for place in places:
        status = _status(place.path)
        if status and stat.S_ISREG(status.st_mode):
            survey.files[place.name] = SurveyedFile(place.base, status, is_named=True)
        elif status and stat.S_ISDIR(status.st_mode):
            _walk(place, survey)
        else:
            survey.missing.append(place.name)
    sizes = (found.status.st_size for found in survey.files.values())
    if sum(size for size in sizes if size <= limits.IMAGE_BYTES) > MOST_BYTES:
        raise _too_much(f"These files hold over {MOST_BYTES:,} bytes")
    survey.skipped = {name: why for name, why in survey.skipped.items() if name not in survey.files}
    return survey


def _walk(place: NamedPath, survey: Survey) -> None:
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
                            found = SurveyedFile(
                                place.base, entry.stat(follow_symlinks=False), False
                            )
                            survey.files.setdefault(name, found)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            survey.skipped[folder] = _UNREADABLE


def _why_skipped(entry: os.DirEntry[str], place: NamedPath) -> str | None:
    if entry.name.startswith("."):
        return HIDDEN
    if entry.is_dir(follow_symlinks=False):
        return None
    if not entry.is_file(follow_symlinks=False):
        return _SPECIAL
    # Include the reviewed folder's own name in the check, so that .ssh/config counts as a secret.
    return SECRET if has_secret_name(entry.path.removeprefix(str(place.path.parent))) else None


def _status(path: Path) -> os.stat_result | None:
    try:
        # Refuse the path if one of its parents has since become a symlink.
        return path.lstat() if os.path.realpath(path) == str(path) else None
    except OSError:
        return None


def _too_much(cause: str) -> BadInput:
    return BadInput(f"{cause}, which is the limit for --plain. Name a smaller folder, or files.")
