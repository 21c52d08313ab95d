"""Diffs the files that git cannot show as text: UTF-16, Git LFS and filtered files."""

from dataclasses import replace

from msgspec import Struct, structs

from reviewtool.base import limits
from reviewtool.base.text import encoding_of, is_utf8
from reviewtool.diff.change import Side
from reviewtool.diff.patch.bodies import body_between
from reviewtool.diff.patch.encodings import (
    Encodings,
    Unicode,
    as_lines,
    choose_encodings,
    wide_notes,
)
from reviewtool.diff.patch.file_diffs import is_bitmap
from reviewtool.diff.patch.sections import Section
from reviewtool.sources.diffing.attributes import GitAttributes
from reviewtool.sources.diffing.changed_files import FileEntry
from reviewtool.sources.diffing.sides import LFS, POINTER_START, Sides, TooLarge, Unavailable


class Reading(Struct, frozen=True):
    """The git filter and text encodings that turn a file's stored bytes into the diff's lines."""

    filter: str | None = None
    declared: str | None = None
    encodings: Encodings = Encodings()
    diffed_here: bool = False  # true if reviewtool, and not git, computed the file's hunks


class Converted(Struct, frozen=True):
    section: Section
    reading: Reading = Reading()
    missing: tuple[Side, ...] = ()
    excess: int = 0  # the file's size in bytes if it is too large to show, or else 0


def convert(
    section: Section, entry: FileEntry, attributes: GitAttributes, sides: Sides
) -> Converted:
    if not all(mode.startswith("100") for mode in (entry.old_mode, entry.new_mode) if mode):
        return Converted(section)
    filter, notes = _filter_of(section, attributes, sides)
    section, reading = _noted(section, *notes), Reading(filter, attributes.encoding)
    if not (filter if is_bitmap(entry.path) else section.body or section.binary) or section.unread:
        return Converted(section, reading)
    if not (section.binary or filter):
        # If the hunks and the new file are valid UTF-8, so is the old file, which need not be read.
        is_edit = entry.old_path and entry.new_path
        rest = (is_edit and sides.find(entry, "new", limits.FILE_BYTES, None)) or b""
        if is_utf8(section.body) and is_utf8(rest):
            return Converted(section, reading)
    return _from_sides(section, entry, attributes, sides, reading)


def _filter_of(
    section: Section, attributes: GitAttributes, sides: Sides
) -> tuple[str | None, list[str]]:
    """Returns the git smudge filter to run before diffing, if any, and messages that explain it."""
    name = attributes.filter
    if name == LFS or POINTER_START in section.body[:100]:
        return LFS, []
    if name is None:
        return None, []
    smudge = sides.setting(f"filter.{name}.process") or sides.setting(f"filter.{name}.smudge")
    if not smudge and not sides.setting(f"filter.{name}.clean"):
        return None, [f"Shown as stored: its filter, {name}, is not set up in this clone"]
    # Run the smudge filter only if the blob in git is unreadable, as when it is encrypted.
    hides = section.binary or sides.setting(f"diff.{attributes.driver}.textconv")
    if hides and smudge not in (None, "", "cat"):
        return name, [f"Stored through the filter {name}, and shown as it is checked out"]
    return None, [f"Shown as the filter {name} stores it"]


def _from_sides(
    section: Section, entry: FileEntry, attributes: GitAttributes, sides: Sides, reading: Reading
) -> Converted:
    is_image = is_bitmap(entry.path)
    limit = limits.IMAGE_BYTES if is_image else limits.FILE_BYTES
    binary = replace(section, body=b"", binary=True)
    paths: dict[Side, str | None] = {"new": entry.new_path, "old": entry.old_path}
    texts: dict[Side, Unicode | None] = {}
    causes: dict[Side, str] = {}
    for side in (side for side, path in paths.items() if path):
        try:
            data = sides.read(entry, side, limit, reading.filter)
        except TooLarge as error:
            return Converted(binary, reading, excess=error.size)
        except Unavailable as error:
            causes[side] = str(error)
            continue
        # If git diffed the file as text, treat it as text too, since .gitattributes can force that.
        is_marked_wide = encoding_of(data) in ("utf-16", "utf-32")
        as_git_saw = section.body and not reading.filter and not is_marked_wide
        texts[side] = Unicode(data) if as_git_saw else as_lines(data, attributes.encoding)
        if not is_image and not _is_text(texts[side], attributes):
            return Converted(_noted(binary, *_unrun_textconv(attributes, sides)), reading)
    if is_image:
        return Converted(_noted(binary, *causes.values()), reading, missing=tuple(causes))
    if causes:
        why = ". ".join(dict.fromkeys(causes.values()))
        return Converted(replace(section, body=b"", binary=False, unread=why), reading)
    return _as_text(section, texts.get("old"), texts.get("new"), attributes, reading)


def _as_text(
    section: Section,
    old: Unicode | None,
    new: Unicode | None,
    attributes: GitAttributes,
    reading: Reading,
) -> Converted:
    before, after = (side.data if side else b"" for side in (old, new))
    encodings, notes = choose_encodings(before, after, attributes.encoding)
    was_wide = any(side and side.was for side in (old, new))
    if section.binary and not (reading.filter or was_wide):
        cause = ".gitattributes says so" if attributes.undiffed else "of a zero byte or a setting"
        notes = (*notes, f"git takes it for binary, because {cause}")
    if diffed_here := bool(section.binary or reading.filter or was_wide):
        section = replace(section, body=body_between(before, after), binary=False)
        if old and new and before == after and old.was == new.was:
            notes = (*notes, "Only the way in which it is stored changed")
    section = _noted(replace(section, encodings=encodings), *wide_notes(old, new), *notes)
    return Converted(
        section, structs.replace(reading, encodings=encodings, diffed_here=diffed_here)
    )


def _is_text(text: Unicode | None, attributes: GitAttributes) -> bool:
    """Whether to show a file as text. One marked binary in .gitattributes must be valid UTF-8."""
    if text is None or is_utf8(text.data):
        return text is not None
    return not (attributes.undiffed or (attributes.filter == LFS and b"\0" in text.data))


def _unrun_textconv(attributes: GitAttributes, sides: Sides) -> list[str]:
    if attributes.driver and sides.setting(f"diff.{attributes.driver}.textconv"):
        return [f"Binary. `git diff` shows it through the textconv of {attributes.driver}"]
    return []


def _noted(section: Section, *notes: str) -> Section:
    return replace(section, notes=(*section.notes, *notes)) if notes else section
