"""Assigns the changed files to the chapters of the agent's guided tour."""

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff
from reviewtool.records.tour import Chapter, TourRecord


class Chapters(Struct, frozen=True):
    chapters: list[tuple[Chapter, list[FileDiff]]]  # every chapter with its changed files, if any
    left_out: list[FileDiff]  # the changed files that are in no chapter of the tour
    edited: list[FileDiff]  # files in a chapter that were edited after the tour was written


def chapters_of(tour: TourRecord, change: Change) -> Chapters:
    """Groups the changed files by tour chapter, following renames since the tour was written."""
    renamed = {file.old_path: file for file in change.files if file.status == "renamed"}
    placed: dict[str, FileDiff] = {}
    chapters, edited = [], []
    for chapter in tour.chapters:
        files = []
        for path in chapter.files:
            file = change.by_path.get(path) or renamed.get(path)
            if file and file.path not in placed:
                files.append(placed.setdefault(file.path, file))
                edited += [file] if tour.versions.get(path, file.version) != file.version else []
        chapters.append((chapter, files))
    return Chapters(chapters, [file for file in change.files if file.path not in placed], edited)
