"""The tour laid over today's change. Every changed file is in one chapter, or is left out."""

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff
from reviewtool.records.tour import Chapter, TourRecord


class Chapters(Struct, frozen=True):
    chapters: list[tuple[Chapter, list[FileDiff]]]  # a chapter stays even if its files have gone
    left_out: list[FileDiff]  # by the agent, or changed only after the tour was written
    edited: list[FileDiff]  # in a chapter, but no longer as the tour describes them


def chapters_of(tour: TourRecord, change: Change) -> Chapters:
    """A tour with no chapters claims nothing, so its `left_out` is no fault to show."""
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
