"""The file tree: the changed files by chapter or folder, with counts of comments and warnings."""

from collections import Counter

from msgspec import Struct

from reviewtool.base.text import counted, printable
from reviewtool.diff.change import FileDiff
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import findings_so_far
from reviewtool.web.page_state import PageState
from reviewtool.web.views.leads import count_to_check


class FileLabel(Struct, frozen=True):
    id: str
    path: str
    folder: str
    name: str
    status: str
    generated: bool
    is_whole: bool
    added: int  # Lines that only moved are counted in `moved`, not in `added` or `removed`.
    removed: int
    moved: int


def file_label(page: PageState, file: FileDiff) -> FileLabel:
    folder, _, name = printable(file.path).rpartition("/")
    tally = findings_so_far(page).moves.tally(file.path)
    came, went = tally.moved_in, tally.moved_out
    counts = file.added - came, file.removed - went, came + went
    return FileLabel(
        file_id(file.path),
        file.path,
        folder,
        name,
        file.status,
        file.generated,
        file.is_whole,
        *counts,
    )


class TreeEntry(Struct, frozen=True):
    file: FileLabel
    viewed: bool
    changed_since_viewed: bool
    holds: str
    leads: int


def entry(page: PageState, file: FileDiff) -> TreeEntry:
    cards = page.placement.by_file.get(file.path, ())
    kinds = Counter(
        card.item.kind
        for card in cards
        if (card.counts or card.item.kind != "question") and card.item.kind != "request"
    )
    questions = kinds.pop("question", 0)
    holds = [counted(questions, "question")] if questions else []
    holds += [counted(kinds.total(), min(kinds) if len(kinds) == 1 else "comment")] if kinds else []
    return TreeEntry(
        file=file_label(page, file),
        viewed=page.is_viewed(file),
        changed_since_viewed=page.changed_since_viewed(file),
        holds=" · ".join(holds),
        leads=count_to_check(page, file.path),
    )


class Folder(Struct, frozen=True):
    name: str  # A chain of folders with one child each is joined into one name, as in "src/shop".
    folders: list["Folder"]
    entries: list[TreeEntry]

    @property
    def segments(self) -> list[str]:
        return printable(self.name).split("/")

    @property
    def rows(self) -> int:
        return 1 + len(self.entries) + sum(folder.rows for folder in self.folders)


def root_folder(page: PageState) -> Folder:
    """Build the file tree: by folder, walkthrough chapter or kind of file (such as tests)."""
    if page.state.by_path:
        return _folder("", [(file.path, entry(page, file)) for file in page.placement.files])
    sections = page.placement.sections
    folders = [
        Folder(
            f"{number}. {section.title}" if section.chapter else section.title,
            [],
            [entry(page, file) for file in section.files],
        )
        for number, section in enumerate(sections, 1)
    ]
    if len(sections) == 1 and not sections[0].chapter:
        return Folder("", [], folders[0].entries)
    return Folder("", folders, [])


def _folder(name: str, contents: list[tuple[str, TreeEntry]]) -> Folder:
    inner: dict[str, list[tuple[str, TreeEntry]]] = {}
    entries = []
    for path, each in contents:
        first, _, rest = path.partition("/")
        if rest:
            inner.setdefault(first, []).append((rest, each))
        else:
            entries.append(each)
    if name and len(inner) == 1 and not entries:
        ((only, inside),) = inner.items()
        return _folder(f"{name}/{only}", inside)
    return Folder(name, [_folder(*each) for each in inner.items()], entries)
