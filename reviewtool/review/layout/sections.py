"""Groups the changed files into the page's sections: by tour chapter, or as source, docs etc."""

from collections import defaultdict
from contextlib import suppress

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff
from reviewtool.records.tour import Chapter
from reviewtool.review.layout.chapters import chapters_of
from reviewtool.review.layout.reading_order import part_of, reading_order
from reviewtool.review.state.state import State
from reviewtool.store.durable import StoreError
from reviewtool.store.store import Store

_TITLES = {
    "source": "Source and tests",
    "test": "Source and tests",
    "docs": "Docs and settings",
    "settings": "Docs and settings",
    "generated": "Generated",
}
LEFT_OUT = "Not in the tour"


class FileSection(Struct, frozen=True):
    title: str
    files: list[FileDiff]
    chapter: Chapter | None = None
    edited: tuple[str, ...] = ()  # the paths that were edited after the tour was written


def sections_of(state: State, change: Change, store: Store) -> list[FileSection]:
    if state.by_path:
        return [FileSection("", list(change.files))] if change.files else []
    files = reading_order(change, store.read_order())
    if not (state.tour and state.tour.chapters):
        grouped = defaultdict(list)
        for file in files:
            grouped[_TITLES[part_of(file)]].append(file)
        titles = dict.fromkeys(_TITLES.values())
        return [FileSection(title, grouped[title]) for title in titles if title in grouped]
    toured = chapters_of(state.tour, change)
    edited, left_out = ({file.path for file in each} for each in (toured.edited, toured.left_out))
    sections = [
        FileSection(chapter.title, held, chapter, tuple(f.path for f in held if f.path in edited))
        for chapter, held in toured.chapters
    ]
    sections.append(FileSection(LEFT_OUT, [file for file in files if file.path in left_out]))
    return [section for section in sections if section.files]


def settle_order(change: Change, store: Store) -> None:
    """Saves the order of the changed files, so that later edits do not reshuffle the page."""
    settled = store.read_order()
    paths = [file.path for file in reading_order(change, settled)]
    if len(paths) > 1 and not set(paths).issubset(settled) and store.exists():
        with suppress(StoreError):  # the review's folder may be read-only
            store.write_order(paths)
