"""The changed files in sections or as folders, with what each holds."""

from collections import Counter

from msgspec import Struct

from reviewtool.base.text import counted, printable
from reviewtool.diff.change import FileDiff
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import findings_at_hand
from reviewtool.web.views.leads import count_to_check

# In a longer list most files have no question, and saying so on each would hide those that do.
_FEW_FILES = 15


class FileLabel(Struct, frozen=True):
    id: str
    path: str
    folder: str
    name: str
    status: str
    generated: bool
    is_whole: bool
    added: int  # these two leave out the lines that only moved
    removed: int
    moved: int


def file_label(board: Board, file: FileDiff) -> FileLabel:
    folder, _, name = printable(file.path).rpartition("/")
    came, went, _ = findings_at_hand(board).moves.tally(file.path)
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


class Entry(Struct, frozen=True):
    file: FileLabel
    viewed: bool
    changed_since_viewed: bool
    holds: str
    leads: int


def entry(board: Board, file: FileDiff) -> Entry:
    cards = board.placement.by_file.get(file.path, ())
    kinds = Counter(
        card.item.kind
        for card in cards
        if (card.counts or card.item.kind != "question") and card.item.kind != "request"
    )
    questions = kinds.pop("question", 0)
    holds = [counted(questions, "question")] if questions else []
    holds += [counted(kinds.total(), min(kinds) if len(kinds) == 1 else "comment")] if kinds else []
    if (
        board.placement.questions
        and not (holds or board.span)
        and len(board.change.files) <= _FEW_FILES
    ):
        holds = ["no question"]
    return Entry(
        file=file_label(board, file),
        viewed=board.is_viewed(file),
        changed_since_viewed=board.changed_since_viewed(file),
        holds=" · ".join(holds),
        leads=count_to_check(board, file.path),
    )


class Folder(Struct, frozen=True):
    name: str  # a folder that holds only a folder shares its row: "src/shop"
    folders: list["Folder"]
    entries: list[Entry]

    @property
    def segments(self) -> list[str]:
        return printable(self.name).split("/")

    @property
    def rows(self) -> int:
        return 1 + len(self.entries) + sum(folder.rows for folder in self.folders)


def root_folder(board: Board) -> Folder:
    """Unless the order is by path, its folders are the page's sections."""
    if board.state.by_path:
        return _folder("", [(file.path, entry(board, file)) for file in board.placement.files])
    sections = board.placement.sections
    folders = [
        Folder(
            f"{number}. {section.title}" if section.chapter else section.title,
            [],
            [entry(board, file) for file in section.files],
        )
        for number, section in enumerate(sections, 1)
    ]
    if len(sections) == 1 and not sections[0].chapter:
        return Folder("", [], folders[0].entries)
    return Folder("", folders, [])


def _folder(name: str, contents: list[tuple[str, Entry]]) -> Folder:
    inner: dict[str, list[tuple[str, Entry]]] = {}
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
